import { CopyCode, CopyMarkdown } from "@/app/components/copy";
import { Link, Outside } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { Section } from "@/app/components/section";
import { NextStep, VerdictNotes, VerdictSentence } from "@/app/components/verdict";
import { pageOf, titled } from "@/app/shell/page-of";
import type { MarkName } from "@/lib/render/chart/marks";
import { pullQuery, type PullReport } from "@/lib/contracts/pulls";
import type { Advice } from "@/lib/domain/pull/advice";
import { changePath, pullPath } from "@/lib/contracts/links";
import { CAUSE_CAVEAT } from "@/lib/domain/verdict/verdict-words";
import { getPull } from "@/lib/reports/pull/pull";
import { leadingVerdicts } from "@/lib/reports/pull/pull-verdicts";
import { PullJobPanel } from "./pull-job";

const ADVICE_MARKS: Record<Advice, MarkName> = { look: "failed", rerun: "flaky", wait: "inconclusive", none: "passed" };
const LEADING = 5;

export const generateMetadata = titled(({ org, repo, number }) => `${org}/${repo}#${number}`);

export default pageOf(pullQuery, async (context, query) => {
  const pull = await getPull(context, query);
  const { repo, number, title, state, url, head, asOf, jobs, change } = pull;
  const verdicts = leadingVerdicts(pull).slice(0, LEADING);
  const verdictPath = (job: string) => `${changePath(change.id, { job, asOf })}#${encodeURIComponent(job)}`;
  return (
    <>
      <PageHead
        title={title ?? `${repo}#${number}`}
        answer={(verdicts[0] ?? pull).summary}
        synthetic={pull.synthetic}
        action={<CopyMarkdown path={pullPath(repo, number)} query={{ asOf }} />}
      >
        <p className="muted">
          <Outside href={url}>{title ? `${repo}#${number}` : "The pull request"}</Outside>
          {state && `, ${state}`}
          {head && (
            <>
              , newest revision <code>{head.slice(0, 8)}</code>
            </>
          )}
          .
        </p>
        <AsOfNote asOf={asOf} current={pullPath(repo, number)} />
      </PageHead>
      {verdicts.length > 0 && (
        <Section title="What it did to the job">
          {verdicts.map((comparison, index) => (
            <div key={comparison.job} className="stack tight">
              <VerdictSentence {...comparison} className={index === 0 ? "answer" : undefined} />
              <NextStep comparison={comparison} href={`${changePath(change.id, { job: comparison.job, asOf })}#errors`}>
                <CopyCode text={jobs.find(({ job }) => job === comparison.job)?.rerunCommand ?? null} />
              </NextStep>
              <VerdictNotes notes={comparison.notes} />
              <p className="small">
                <Link href={verdictPath(comparison.job)}>{comparison.job}, before and after</Link>
              </p>
            </div>
          ))}
          <p className="small muted">{CAUSE_CAVEAT}</p>
        </Section>
      )}
      <Section title="Is it this PR?">
        <AdviceSentence {...pull} className={verdicts.length > 0 ? undefined : "answer"} />
        {jobs.map((job) => (
          <PullJobPanel key={job.job} {...job} verdictPath={verdictPath(job.job)} />
        ))}
      </Section>
    </>
  );
});

function AdviceSentence({ advice, headline, summary, jobs, className }: PullReport & { className?: string }) {
  const isRed = jobs.some(({ results }) => results.some(({ current, run }) => current && run.outcome !== "passed"));
  return (
    <p className={className} data-advice={advice}>
      <strong className="status">
        <Mark name={jobs.length === 0 || (isRed && advice === "none") ? "no-data" : ADVICE_MARKS[advice]} />
        {headline}
      </strong>
      {summary.slice(headline.length)}
    </p>
  );
}

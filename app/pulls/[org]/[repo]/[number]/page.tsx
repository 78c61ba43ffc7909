import { CopyMarkdown } from "@/app/components/copy";
import { Outside } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { Section } from "@/app/components/section";
import { pageOf, titled } from "@/app/shell/page-of";
import type { MarkName } from "@/lib/render/chart/marks";
import { pullQuery, type PullReport } from "@/lib/contracts/pulls";
import type { Advice } from "@/lib/domain/pull/advice";
import { changePath, pullPath } from "@/lib/contracts/links";
import { getPull } from "@/lib/reports/pull/pull";
import { leadingChange } from "@/lib/reports/pull/pull-verdicts";
import { PullJobPanel } from "./pull-job";
import { PullVerdict } from "./pull-verdict";

const ADVICE_MARKS: Record<Advice, MarkName> = { look: "failed", rerun: "flaky", wait: "inconclusive", none: "passed" };

export const generateMetadata = titled(({ org, repo, number }) => `${org}/${repo}#${number}`);

export default pageOf(pullQuery, async (context, query) => {
  const pull = await getPull(context, query);
  const { repo, number, title, state, url, head, asOf, jobs, change } = pull;
  const lead = leadingChange(pull);
  const verdictPath = (job: string) =>
    `${changePath(change.id, { job, asOf, frozen: query.frozen })}#${encodeURIComponent(job)}`;
  return (
    <>
      <PageHead
        title={title ?? `${repo}#${number}`}
        answer={(lead?.overall ?? pull).summary}
        synthetic={pull.synthetic}
        action={<CopyMarkdown path={pullPath(repo, number)} query={{ asOf, frozen: change.frozen }} />}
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
      {lead && <PullVerdict change={lead} jobs={jobs} verdictPath={verdictPath} />}
      <Section title="Is it this PR?">
        <AdviceSentence {...pull} className={lead ? undefined : "answer"} />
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

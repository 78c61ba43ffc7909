import { CopyMarkdown } from "@/app/components/copy";
import { Outside } from "@/app/components/link";
import { jobNamerOf } from "@/app/components/long-names";
import { Mark } from "@/app/components/marks";
import { AsOfNote, PageHead } from "@/app/components/page-head";
import { IncompleteNote, Section } from "@/app/components/section";
import { pageOf, titled } from "@/app/shell/page-of";
import { MARKS, type MarkName } from "@/lib/render/chart/marks";
import { pullQuery, type PullReport } from "@/lib/contracts/pulls";
import type { Advice } from "@/lib/domain/pull/advice";
import { changePath, pullPath } from "@/lib/contracts/links";
import { sentencesOf } from "@/lib/render/words/answer-words";
import { getChangeChart, shownJobOf } from "@/lib/reports/change/change-view";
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
  const verdictPath = (job: string, branch?: string | null) =>
    changePath(change.id, { job, branch, frozen: query.frozen });
  const charted = lead && shownJobOf(lead)?.job;
  const window = { asOf: query.asOf, frozen: query.frozen };
  const timeline = charted ? await getChangeChart(context, { id: change.id, job: charted, ...window }) : undefined;
  const named = jobNamerOf(jobs.map(({ job }) => job));
  return (
    <>
      <PageHead
        title={title ?? `${repo}#${number}`}
        answer={(lead?.overall ?? pull).summary}
        synthetic={pull.synthetic}
        isQuiet
        action={<CopyMarkdown path={pullPath(repo, number)} query={{ asOf, frozen: change.frozen }} />}
      >
        <p className="muted">
          <Outside href={url}>
            {title ? (
              <>
                <span className="wide-only">{repo}</span>#{number}
              </>
            ) : (
              "The pull request"
            )}
          </Outside>
          {state && `, ${state}`}
          {head && (
            <>
              , newest revision <code>{head.slice(0, 8)}</code>
            </>
          )}
          .
        </p>
        <AsOfNote asOf={asOf} current={pullPath(repo, number)} />
        <IncompleteNote complete={pull.complete} />
      </PageHead>
      {lead ? (
        <PullVerdict change={lead} timeline={timeline} jobs={jobs} verdictPath={verdictPath} />
      ) : (
        <AdviceSentence {...pull} className="lead" />
      )}
      {(lead || jobs.length > 0) && (
        <Section title="Is it this PR?">
          {lead && <AdviceSentence {...pull} />}
          <div className="rows">
            {jobs.map((job) => (
              <PullJobPanel key={job.job} {...job} name={named(job.job)} verdictPath={verdictPath(job.job)} />
            ))}
          </div>
        </Section>
      )}
    </>
  );
});

function AdviceSentence({ advice, headline, summary, jobs, className }: PullReport & { className?: string }) {
  const isRed = jobs.some(({ results }) => results.some(({ current, run }) => current && run.outcome !== "passed"));
  const mark = jobs.length === 0 || (isRed && advice === "none") ? "no-data" : ADVICE_MARKS[advice];
  const [sentence = "", ...rest] = sentencesOf(summary);
  return (
    <div className="stack tight" data-advice={advice}>
      <p className={className}>
        <strong className={`status ${MARKS[mark].tone}`}>
          <Mark name={mark} />
          {headline}
        </strong>
        {sentence.slice(headline.length)}
      </p>
      {rest.length > 0 && <p className="prose"> {rest.join(" ")}</p>}
    </div>
  );
}

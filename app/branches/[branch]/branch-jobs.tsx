import { BlockingTag } from "@/app/board/group-choices";
import { formatDay, formatShare } from "@/lib/base/format";
import { commitUrl, runPath } from "@/lib/contracts/links";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { keyOfSeries } from "@/lib/judge/status/series";
import { countJobs } from "@/lib/judge/status/status";
import { inARow } from "@/lib/render/words/board-row-words";
import { leftInWords, longRedInWords, NO_LOG_SAYS_WHY, presubmitInWords } from "@/lib/render/words/board-words";
import type { getBranchView } from "@/lib/reports/board/branch";
import { ErrorLink, Sign } from "../../board/error-cells";
import type { Namer } from "../../board/job-names";
import { Link, Outside } from "../../components/link";
import { OutcomeStatus } from "../../components/marks";
import { Section } from "../../components/section";
import { Strip } from "../../components/strip";

interface Props {
  report: Awaited<ReturnType<typeof getBranchView>>;
  namer: Namer;
}

export function BranchJobs({ report: { branch, jobs, errors, strips, failingPresubmits }, namer }: Props) {
  const errorsById = new Map(errors.map((error) => [error.id, error]));
  const hasSeveralRepos = new Set(jobs.map(({ latest }) => latest.repo)).size > 1;
  const isFolded = ({ longRed, blocking }: (typeof jobs)[number]) => longRed && !blocking;
  const rowsOf = (some: typeof jobs) =>
    some.map((row) => {
      const { job, labels, latest, streak, errorIds, withoutResult, stale, movedTo, ...counts } = row;
      const [error, strip] = [errorsById.get(errorIds[0] ?? ""), strips.get(keyOfSeries({ job, branch, labels }))];
      return (
        <li key={keyOfSeries({ job, branch, labels })}>
          <div className="who">
            {namer.link({ job, repo: latest.repo, branch, labels })} <BlockingTag {...counts} />{" "}
            {hasSeveralRepos && <span className="small muted">{namer.placeOf({ repo: latest.repo })}</span>}
            <p className="small muted">
              {leftInWords(row) ??
                (error ? <ErrorLink error={error} /> : errorIds.some(isUnexplained) && NO_LOG_SAYS_WHY)}
            </p>
          </div>
          {strip && <Strip name={job} runs={JSON.stringify(strip)} stale={stale || movedTo !== null} />}
          <div className="when">
            {withoutResult ? (
              <Sign>No result</Sign>
            ) : (
              <Link href={runPath(job, latest.buildId)}>
                <OutcomeStatus outcome={latest.outcome} />
              </Link>
            )}{" "}
            <p className="small muted">
              {withoutResult ? `since ${formatDay(withoutResult.since)}` : formatDay(latest.at)}
              {streak > 1 && !withoutResult && `, ${inARow(streak)}`}
            </p>
          </div>
          <p className="commit small">
            {latest.commit ? (
              <Outside href={commitUrl(latest, latest.commit)}>
                <code title={`It tested the commit ${latest.commit}`}>{latest.commit.slice(0, 7)}</code>
              </Outside>
            ) : (
              <span className="muted">No commit recorded</span>
            )}
          </p>
          <p className="issue small muted">
            {counts.passed + counts.failed > 0 ? `${formatShare(counts)} passed` : "No result in 30 days"}
          </p>
        </li>
      );
    });
  return (
    <>
      {jobs.length > 0 && (
        <Section title="Each job's latest result">
          <ul className="rows board-rows branch-rows" aria-label="Jobs">
            {rowsOf(jobs.filter((row) => !isFolded(row)))}
          </ul>
          {jobs.some(isFolded) && (
            <details>
              <summary className="small">{longRedInWords(countJobs(jobs.filter(isFolded)))}</summary>
              <ul className="rows board-rows branch-rows" aria-label="Long red">
                {rowsOf(jobs.filter(isFolded))}
              </ul>
            </details>
          )}
        </Section>
      )}
      {failingPresubmits.length > 0 && (
        <Section title="Presubmits that fail across PRs">
          <ul className="rows board-rows">
            {failingPresubmits.map((row) => (
              <li key={keyOfSeries(row)} className="more">
                {namer.link(row)} {presubmitInWords(row)}
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

import { SinceLastPass } from "@/app/components/last-pass";
import { Link, Outside } from "@/app/components/link";
import { Mark } from "@/app/components/marks";
import { NeedsServer } from "@/app/components/needs-server";
import { AsOfNote } from "@/app/components/page-head";
import { CommitLink, logsInWords, PullLinks } from "@/app/components/run-table";
import { Facts, Section, SyntheticTag } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { pageOf, titled } from "@/app/shell/page-of";
import { name } from "@/lib/contracts/common";
import type { RunDetail } from "@/lib/contracts/run-detail";
import { runQuery } from "@/lib/contracts/runs";
import { CopyCode } from "@/app/components/copy";
import { Time } from "@/app/components/time";
import { formatCount, formatDuration, plural } from "@/lib/base/format";
import { jobPath, runPath, testPath } from "@/lib/contracts/links";
import { MARKS } from "@/lib/render/chart/marks";
import { runInWords } from "@/lib/render/words/run-words";
import { getRunView } from "@/lib/reports/job/run-detail";
import { PassedTests } from "./passed-tests";
import { ERRORS_WITH_TEXT, RunErrors } from "./run-errors";

export const generateMetadata = titled(({ job, buildId }) => `${buildId} of ${job}`);

export default pageOf(runQuery.extend({ test: name.optional() }), async (context, { test: chosen, ...query }, view) => {
  const run = await getRunView(context, { ...query, errorsWithText: ERRORS_WITH_TEXT, chosen });
  const { job, buildId, duration, warnings, reports } = run;
  const { headline, summary } = runInWords(run);
  return (
    <>
      <div className="page-head quiet">
        <div className="stack tight">
          <h1>
            Build {buildId}
            <SyntheticTag synthetic={run.synthetic} />
          </h1>
          <Link href={jobPath(job)}>{job}</Link>
          <AsOfNote asOf={query.asOf} current={view.href({ asOf: null })} />
        </div>
      </div>
      <section className="stack tight">
        <p className="lead">
          <strong className={MARKS[run.outcome].tone}>
            <Mark name={run.outcome} />
            {headline}
          </strong>
          {summary.slice(headline.length)}
        </p>
        <nav className="inline" aria-label="Around this run">
          {run.url && (
            <Outside href={run.url}>{logsInWords(run) === "Prow" ? "Open it in Prow" : "Open its logs"}</Outside>
          )}
          {run.previous && <Link href={runPath(job, run.previous)}>Previous run</Link>}
          {run.next && <Link href={runPath(job, run.next)}>Next run</Link>}
          <NeedsServer>
            <Link href={jobPath(job, { at: buildId })}>Compare before and after this run</Link>
          </NeedsServer>
        </nav>
        <SinceLastPass lastPass={run.lastPass} />
        {warnings.slice(0, 20).map((warning) => (
          <p key={warning} className="flaky prose">
            {warning}
          </p>
        ))}
      </section>
      <div className="card">
        <RunFacts {...run} />
      </div>
      {duration.slowTests.length > 0 && (
        <Section title="Where the extra time went">
          <Table
            label="Tests that took longer than usual"
            rows={duration.slowTests}
            columns={[
              { head: "Test", kind: "wide", cell: ({ id, name }) => <Link href={testPath(id, { job })}>{name}</Link> },
              { head: "Took", kind: "number", cell: ({ seconds }) => formatDuration(seconds) },
              {
                head: "Usually",
                kind: "number",
                cell: ({ medianSeconds }) => (medianSeconds > 0 ? formatDuration(medianSeconds) : "not run"),
              },
            ]}
          />
        </Section>
      )}
      <RunErrors run={run} chosen={chosen} />
      <PassedTests run={run} chosen={chosen} />
      {reports.length > 0 && (
        <details className="card">
          <summary>{plural(reports.length, "JUnit file")}, with raw counts</summary>
          <Table
            label="JUnit files"
            compact
            rows={reports}
            columns={[
              {
                head: "File",
                kind: "wide",
                cell: ({ path, problem }) => (
                  <>
                    {path} <span className="flaky">{problem}</span>
                  </>
                ),
              },
              ...(["passed", "failed", "skipped"] as const).map((key) => ({
                head: key,
                kind: "number",
                cell: (report: RunDetail["reports"][number]) => formatCount(report[key]),
              })),
            ]}
          />
        </details>
      )}
    </>
  );
});

function RunFacts(run: RunDetail) {
  const { startedAt, duration, commit, head, required, context, rerunCommand, timeoutSeconds, labels } = run;
  const hasPull = run.pull !== null || run.batch.length > 0;
  return (
    <Facts
      facts={{
        Started: (
          <>
            {!startedAt && "about "}
            <Time at={run.at} />
          </>
        ),
        Took: duration.summary ?? (duration.seconds !== null && formatDuration(duration.seconds)),
        Timeout: timeoutSeconds && formatDuration(timeoutSeconds),
        [run.batch.length > 0 ? "Batch of" : "PR"]: hasPull && (
          <>
            <PullLinks run={run} />
            {head && (
              <>
                {" "}
                at <CommitLink run={run} commit={head} />
              </>
            )}
          </>
        ),
        [hasPull ? "Base" : "Commit"]: (commit || run.branch) && (
          <>
            {run.repo} {run.branch} <CommitLink run={run} commit={commit} />
          </>
        ),
        Check: [context, required !== null && (required ? "required" : "optional")].filter(Boolean).join(", "),
        Rerun: rerunCommand && <CopyCode text={rerunCommand} />,
        Labels: Object.entries(labels)
          .map((pair) => pair.join("="))
          .join(" "),
        "Its CI says": run.outcome !== "passed" && run.outcome !== "failed" && run.description,
        Source:
          (run.origin === "import" || run.origin === "upload") &&
          (run.origin === "import" ? "Imported from Kettle or Aster, which lose logs and <error> results" : "Uploaded"),
      }}
    />
  );
}

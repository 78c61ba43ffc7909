import { SameIssue } from "@/app/board/error-cells";
import type { ErrorReport } from "@/lib/contracts/errors";
import type { Cost } from "@/lib/contracts/spread";
import type { TestReport } from "@/lib/contracts/tests";
import { formatCount, formatDate, plural } from "@/lib/base/format";
import { errorPath, runPath, testPath, type Query } from "@/lib/contracts/links";
import type { TestKind } from "@/lib/domain/failure/test-history";
import type { MarkName } from "@/lib/render/chart/marks";
import { hoursInWords, sharedBreakageInWords, sightingsInWords, unfailedInWords } from "@/lib/render/words/cost-words";
import { rowsByIssue } from "@/lib/render/words/issue-rows";
import { EVIDENCE_WORDS, failuresInWords, kindInWords, KIND_WORDS } from "@/lib/render/words/test-words";
import { ErrorIssue, ErrorStatus } from "./error-state";
import { Trend } from "./error-trend";
import { Link } from "./link";
import { namerOf } from "./long-names";
import { Status } from "./marks";
import { sameRuns } from "./scope-form";
import { Table, type Column } from "./table";

export const KINDS: Record<TestKind, { word: string; mark: MarkName; meaning: string }> = {
  broken: { ...KIND_WORDS.broken, mark: "failed" },
  "broken-in-job": { ...KIND_WORDS["broken-in-job"], mark: "failed" },
  flaky: { ...KIND_WORDS.flaky, mark: "flaky" },
  recovered: { ...KIND_WORDS.recovered, mark: "passed" },
  intermittent: { ...KIND_WORDS.intermittent, mark: "error" },
  rare: { ...KIND_WORDS.rare, mark: "aborted" },
};

function costColumns<Row extends Cost>(rows: readonly Row[], runsOf: (row: Row) => string): (Column<Row> | false)[] {
  return [
    {
      head: "Failed runs",
      kind: "number",
      cell: (row) => <Link href={`${runsOf(row)}#runs`}>{formatCount(row.failedRuns)}</Link>,
    },
    rows.some(({ reruns }) => reruns > 0) && {
      head: "Reruns",
      kind: "number wide-only",
      cell: ({ reruns }) => formatCount(reruns),
    },
    {
      head: "CI hours",
      kind: "number",
      cell: hoursInWords,
    },
  ];
}

const inJobs = (jobs: string[], scope: Query) =>
  jobs.length === 1 && jobs[0] === scope.job
    ? null
    : jobs.length === 1
      ? `In ${jobs[0]}.`
      : `In ${plural(jobs.length, "job")}.`;

interface ErrorTableProps {
  errors: ErrorReport[];
  /** The job and range that the figures are for, which links keep. */
  scope?: Query;
  empty?: string;
}

export function ErrorTable({ errors, scope = {}, empty = "No failures in these runs." }: ErrorTableProps) {
  function describe(error: ErrorReport & { sameIssue: ErrorReport[] }) {
    const { id, title, state, jobs, sharedBreakage } = error;
    return (
      <>
        <Link href={errorPath(id, { ...scope, recent: null })}>{title}</Link>
        <p className="small muted">
          {inJobs(jobs, scope)} {sightingsInWords(error)} {unfailedInWords(error)}{" "}
          {sharedBreakage && <span className="flaky">{sharedBreakageInWords(sharedBreakage)}</span>}
        </p>
        <SameIssue {...error} />
        <p className="narrow-only">
          <span className="inline">
            <ErrorStatus state={state} fix={error.fix} /> <ErrorIssue error={error} />
          </span>
        </p>
      </>
    );
  }
  return (
    <Table
      label="Errors"
      rows={rowsByIssue(errors)}
      empty={empty}
      columns={[
        { head: "Error", kind: "wide", cell: describe },
        { head: "State", kind: "wide-only", cell: ({ state, fix }) => <ErrorStatus state={state} fix={fix} /> },
        errors.some(({ trend }) => trend.days.some((runs) => runs > 0)) && {
          head: "Last 30 days",
          kind: "wide-only",
          cell: ({ trend }) => <Trend {...trend} />,
        },
        ...costColumns(errors, ({ id }) => errorPath(id, sameRuns(scope))),
        errors.some(({ issues }) => issues.length > 0) && {
          head: "Issue",
          kind: "number wide-only",
          cell: (error) => <ErrorIssue error={error} />,
        },
      ]}
    />
  );
}

const statusOf = (kind: TestKind | null, jobs: readonly string[]) =>
  kind && <Status name={KINDS[kind].mark}>{kindInWords(kind, jobs)}</Status>;

export function TestTable({
  tests,
  scope = {},
  empty = "No test failed in these runs.",
}: {
  tests: TestReport[];
  scope?: Query;
  empty?: string;
}) {
  const named = namerOf(tests.map(({ name }) => name));
  const describe = ({ id, name, jobs, kind, evidence, brokenSince: since }: TestReport) => (
    <>
      <Link href={testPath(id, scope)}>{named(name)}</Link>
      <p className="small muted">
        <span className="narrow-only">{statusOf(kind, jobs)}. </span>
        {inJobs(jobs, scope)} {evidence && `${EVIDENCE_WORDS[evidence]}.`}
        {since && (
          <>
            {jobs.length > 1 ? "In at least one, failing" : "Failing"} every time since{" "}
            <Link href={runPath(since.job, since.buildId)}>{formatDate(since.at)}</Link>.
          </>
        )}
      </p>
    </>
  );
  return (
    <Table
      label="Tests"
      rows={tests}
      empty={empty}
      columns={[
        { head: "Test", kind: "wide", cell: describe },
        { head: "Kind", kind: "wide-only", cell: ({ kind, jobs }) => statusOf(kind, jobs) },
        ...costColumns(tests, ({ id }) => testPath(id, sameRuns(scope))),
        {
          head: "Failed or flaky",
          kind: "number wide-only muted",
          cell: failuresInWords,
        },
      ]}
    />
  );
}

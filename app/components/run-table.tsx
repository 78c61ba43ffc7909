import type { RunReport } from "@/lib/contracts/runs";
import { formatDuration } from "@/lib/base/format";
import { commitUrl, pullPath, pullUrl, runPath } from "@/lib/contracts/links";
import { isStatic } from "@/lib/contracts/site/site";
import { outcomeInWords } from "@/lib/render/words/run-words";
import { Link, Outside } from "./link";
import { Mark, OutcomeStatus } from "./marks";
import { QueryForm } from "./query-form";
import { Table, type Column } from "./table";
import { Time } from "./time";

export const CommitLink = ({ run, commit }: { run: RunReport; commit: string | null }) =>
  commit && (
    <Outside href={commitUrl(run, commit)}>
      <code>{commit.slice(0, 8)}</code>
    </Outside>
  );

export function PullLinks({ run }: { run: RunReport }) {
  const pulls = run.pull === null ? run.batch : [run.pull];
  return pulls.map((pull, index) => (
    <span key={pull}>
      {index > 0 && ", "}
      {run.repo && run.pull ? (
        <Link href={pullPath(run.repo, pull)}>#{pull}</Link>
      ) : (
        <Outside href={pullUrl(run, pull)}>#{pull}</Outside>
      )}
    </span>
  ));
}

export const logsInWords = ({ url }: RunReport): string => (url?.includes("/view/") ? "Prow" : "Logs");

interface Props<Run> {
  runs: readonly Run[];
  empty: string;
  withJob?: boolean;
  /** Adds a box to each run, for a surrounding form that compares the ticked ones. */
  pickable?: boolean;
  more?: Column<Run>[];
}

export function RunTable<Run extends RunReport>({
  runs,
  empty,
  withJob = false,
  pickable = false,
  more = [],
}: Props<Run>) {
  const any = (has: (run: Run) => unknown) => runs.some(has);
  return (
    <Table
      label="Runs"
      compact
      rows={runs}
      empty={empty}
      columns={[
        pickable && {
          head: <span className="visually-hidden">Pick</span>,
          cell: ({ job, buildId }) => (
            <input
              key={buildId}
              type="checkbox"
              name="run"
              value={`${job}/${buildId}`}
              aria-label={`Pick build ${buildId}`}
            />
          ),
        },
        {
          head: "Started",
          kind: "wraps time",
          cell: (run) => (
            <Link href={runPath(run.job, run.buildId)}>
              <Time at={run.at} />
            </Link>
          ),
        },
        {
          head: "Outcome",
          cell: (run) => (
            <>
              <span className="wide-only">
                <OutcomeStatus {...run} />
              </span>
              <span className="narrow-only" role="img" aria-label={outcomeInWords(run)}>
                <Mark name={run.outcome} />
              </span>
            </>
          ),
        },
        withJob && { head: "Job", kind: "wide", cell: ({ job }) => job },
        ...more,
        any(({ labels }) => Object.keys(labels).length) && {
          head: "Labels",
          kind: "wide-only",
          cell: ({ labels }) =>
            Object.entries(labels)
              .map((pair) => pair.join("="))
              .join(" "),
        },
        any(({ pull, batch }) => pull ?? batch.length) && {
          head: "PR",
          kind: "wide-only",
          cell: (run) => <PullLinks run={run} />,
        },
        any(({ commit, head }) => head ?? commit) && {
          head: "Commit",
          kind: "wide-only",
          cell: (run) => <CommitLink run={run} commit={run.head ?? run.commit} />,
        },
        any(({ seconds }) => seconds) && {
          head: "Took",
          kind: "number wide-only",
          cell: ({ seconds }) => seconds !== null && formatDuration(seconds),
        },
        { head: "Build", kind: "number wide-only muted", cell: ({ buildId }) => buildId },
        any(({ url }) => url) && {
          head: "Logs",
          kind: "number",
          cell: (run) => run.url && <Outside href={run.url}>{logsInWords(run)}</Outside>,
        },
      ]}
    />
  );
}

export function PickableRuns<Run extends RunReport>(props: Props<Run>) {
  if (isStatic()) return <RunTable {...props} />;
  return (
    <QueryForm action="/pattern" className="stack">
      <RunTable {...props} pickable={props.runs.length > 1} />
      {props.runs.length > 1 && (
        <p className="small muted">
          <button>Is it a pattern?</button> Tick two or more runs to see what they share.
        </p>
      )}
    </QueryForm>
  );
}

import { ErrorStatus } from "@/app/components/error-state";
import { Link } from "@/app/components/link";
import { jobNamerOf } from "@/app/components/long-names";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { formatShare, plural } from "@/lib/base/format";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Side } from "@/lib/contracts/common";
import {
  addNothingInWords,
  branchCountsInWords,
  claimInWords,
  hitsOfJob,
  jobsByBranch,
} from "@/lib/render/words/change-words";
import { total } from "@/lib/stats/counts";

const passesOf = (side: Side) => (total(side) > 0 ? formatShare(side) : "no runs");

/** The row of a lone job would only repeat the overall answer, unless it has a claim to set beside its rate. */
export const addsToAnswer = ({ comparisons, overall }: ChangeReport): boolean =>
  comparisons.length > 1 || overall.branches.length > 1 || comparisons.some(({ claims }) => claims.length > 0);

interface Props {
  change: ChangeReport;
  /** The job whose chart is showing. */
  shown?: ChangeComparison;
  /** `branch` is given only for a job that is judged on several. */
  hrefOf(row: { job: string; branch: string | null }): string;
}

/** The jobs that the verdict rests on, by branch, each of which opens its chart. A row gives figures and no verdict of its
 * own, since a change has one. */
export function JobRows(props: Props) {
  const { change, shown } = props;
  const { branches, others } = jobsByBranch(change);
  const hasError = change.error !== null;
  return (
    <Section id="jobs" title={hasError ? "Where the error was" : "By job"}>
      {branches.map((own) => (
        <div key={`${own.repo} ${own.branch}`} className="stack tight" data-branch={own.branch ?? ""}>
          {(branches.length > 1 || own.jobs.length === 0) && (
            <h3 className="inline small">
              {own.branch ?? "No branch recorded"}
              {own.state && <ErrorStatus state={own.state} />}
              <span className="muted plain">{branchCountsInWords(own, hasError)}</span>
            </h3>
          )}
          {own.jobs.length > 0 && (
            <Rows
              {...props}
              rows={own.jobs}
              label={`The change's jobs${branches.length > 1 ? ` on ${own.branch}` : ""}`}
            />
          )}
        </div>
      ))}
      {others.length > 0 && (
        <details open={(shown && others.includes(shown)) || branches.length === 0 || undefined}>
          <summary className="small">
            {plural(others.length, branches.length > 0 ? "other job" : "job")}, which {addNothingInWords(others.length)}
          </summary>
          <Rows {...props} rows={others} label="The change's other jobs" />
        </details>
      )}
    </Section>
  );
}

function Rows({ change, shown, hrefOf, rows, label }: Props & { rows: readonly ChangeComparison[]; label: string }) {
  const named = jobNamerOf(change.comparisons.map(({ job }) => job));
  const branchOf = ({ job, branch }: ChangeComparison) =>
    change.comparisons.filter((other) => other.job === job).length > 1 ? branch : null;
  return (
    <Table
      label={label}
      rows={rows}
      columns={[
        {
          head: "Job",
          kind: "wide",
          cell: (comparison) => (
            <>
              <Link
                href={hrefOf({ job: comparison.job, branch: branchOf(comparison) })}
                aria-current={comparison === shown || undefined}
              >
                {named(comparison.job)}
              </Link>
              {!comparison.counts && branchOf(comparison) && <span className="muted"> on {comparison.branch}</span>}
              {comparison.obstacle && <p className="small muted">Not judged: {comparison.obstacle.reason}.</p>}
              {comparison.counts && change.error !== null && (
                <p className="narrow-only small muted">With the error: {hitsOfJob(change, comparison)}</p>
              )}
            </>
          ),
        },
        change.error !== null &&
          rows.some(({ counts }) => counts) && {
            head: "Runs with the error",
            kind: "number wide-only",
            cell: (comparison) => hitsOfJob(change, comparison),
          },
        { head: "Pass rate", kind: "wide-only", cell: (comparison) => <Dumbbell {...comparison} /> },
        { head: "Passed before", kind: "number wraps", cell: (comparison) => <Before {...comparison} /> },
        { head: "After", kind: "number", cell: ({ after, obstacle }) => !obstacle && passesOf(after) },
      ]}
    />
  );
}

function Before({ before, claims: [claim], obstacle }: ChangeComparison) {
  if (obstacle) return null;
  if (total(before) === 0 && claim) return <span className="claim muted">{claimInWords(claim)}</span>;
  return (
    <>
      {before.recorded && <span className="muted">(recorded) </span>}
      <span className="unbroken">{passesOf(before)}</span>
    </>
  );
}

/** A claim stands in for a missing side, with a broken line. */
function Dumbbell({ before, after, claims: [claim], obstacle }: ChangeComparison) {
  if (obstacle) return null;
  const [from, to] = [before.rate ?? claim?.rate ?? null, after.rate].map(
    (rate) => rate !== null && `${(100 * rate).toFixed(1)}%`,
  );
  return (
    <svg className="dumbbell" strokeWidth={2} aria-hidden>
      <line x2="100%" y1={6} y2={6} stroke="var(--rule)" />
      {from && to && (
        <line
          x1={from}
          x2={to}
          y1={6}
          y2={6}
          stroke="var(--accent)"
          strokeDasharray={before.rate === null ? "3 3" : undefined}
        />
      )}
      {from && <circle cx={from} cy={6} r={4} fill="var(--bg)" stroke="var(--fg-muted)" strokeWidth={1.5} />}
      {to && <circle cx={to} cy={6} r={4.5} fill="var(--accent)" />}
    </svg>
  );
}

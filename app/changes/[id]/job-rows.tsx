import { Link } from "@/app/components/link";
import { jobNamerOf } from "@/app/components/long-names";
import { VerdictStatus } from "@/app/components/marks";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import { formatCount, formatShare } from "@/lib/base/format";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Side } from "@/lib/contracts/common";
import { claimInWords, standingInWords } from "@/lib/render/words/change-words";
import { total } from "@/lib/stats/counts";

const passesOf = (side: Side) => (total(side) > 0 ? formatShare(side) : "no runs");
const hitsOf = (side: Side) =>
  total(side) > 0 ? `${formatCount(side.failed)} of ${formatCount(total(side))}` : "no runs";

/** The row of a lone job would only repeat the overall answer, unless it has a claim to set beside its rate. */
export const addsToAnswer = ({ comparisons }: ChangeReport): boolean =>
  comparisons.length > 1 || comparisons.some(({ claims }) => claims.length > 0);

interface Props {
  change: ChangeReport;
  /** The job whose chart is showing. */
  shown?: ChangeComparison;
  /** `branch` is given only for a job that is judged on several. */
  hrefOf(row: { job: string; branch: string | null }): string;
}

/** One row for each of the change's jobs, which opens its chart. */
export function JobRows({ change, shown, hrefOf }: Props) {
  const named = jobNamerOf(change.comparisons.map(({ job }) => job));
  const branchOf = ({ job, branch }: ChangeComparison) =>
    change.comparisons.filter((other) => other.job === job).length > 1 ? branch : null;
  const standing = (one: ChangeComparison) => <VerdictStatus verdict={one.verdict} headline={standingInWords(one)} />;
  return (
    <Section id="jobs" title="By job">
      <Table
        label="The change's jobs"
        rows={change.comparisons.toSorted((a, b) => Number(a.obstacle !== null) - Number(b.obstacle !== null))}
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
                {branchOf(comparison) && <span className="muted"> on {comparison.branch}</span>}
                <p className="narrow-only muted">{standing(comparison)}</p>
              </>
            ),
          },
          { head: "Pass rate", kind: "wide-only", cell: (comparison) => <Dumbbell {...comparison} /> },
          { head: "Passed before", kind: "number wraps", cell: (comparison) => <Before {...comparison} /> },
          { head: "After", kind: "number", cell: ({ after, obstacle }) => !obstacle && passesOf(after) },
          { head: "Verdict on the pass rate", kind: "wide-only trend", cell: standing },
          change.error !== null && {
            head: "Runs with the error",
            kind: "number wide-only",
            cell: ({ error, obstacle }) => !obstacle && error && `${hitsOf(error.before)} → ${hitsOf(error.after)}`,
          },
        ]}
      />
    </Section>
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

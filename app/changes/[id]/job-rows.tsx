import { Link } from "@/app/components/link";
import { VerdictStatus } from "@/app/components/marks";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { View } from "@/app/shell/page-of";
import { formatCount, formatShare } from "@/lib/base/format";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Side } from "@/lib/contracts/common";
import { claimInWords, standingInWords } from "@/lib/render/words/change-words";
import { total } from "@/lib/stats/counts";

const passesOf = (side: Side) => (total(side) > 0 ? formatShare(side) : "no runs");
const hitsOf = (side: Side) =>
  total(side) > 0 ? `${formatCount(side.failed)} of ${formatCount(total(side))}` : "no runs";

/** One row for each of the change's jobs, which opens its detail. */
export function JobRows({ change, shown, view }: { change: ChangeReport; shown: string; view: View }) {
  return (
    <Section id="jobs" title="By job">
      <Table
        label="The change's jobs"
        rows={change.comparisons}
        columns={[
          {
            head: "Job",
            kind: "wide",
            cell: (comparison) => (
              <>
                <Link
                  href={view.href({ job: comparison.job, side: null }, "job")}
                  aria-current={comparison.job === shown || undefined}
                >
                  {comparison.job}
                </Link>
                <p className="narrow-only">
                  <VerdictStatus verdict={comparison.verdict} headline={standingInWords(comparison)} />
                </p>
              </>
            ),
          },
          { head: "Passed before", kind: "number wraps", cell: (comparison) => <Before {...comparison} /> },
          { head: "Passed after", kind: "number", cell: ({ after, obstacle }) => !obstacle && passesOf(after) },
          {
            head: "Pass rate",
            kind: "wide-only trend",
            cell: (comparison) => <VerdictStatus verdict={comparison.verdict} headline={standingInWords(comparison)} />,
          },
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
  if (total(before) === 0 && claim) return <span className="muted">{claimInWords(claim)}</span>;
  return (
    <>
      {passesOf(before)}
      {before.recorded && <span className="muted"> (recorded)</span>}
    </>
  );
}

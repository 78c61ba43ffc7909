import type { Breakdown } from "@/lib/contracts/breakdown";
import type { Page } from "@/lib/contracts/common";
import type { JobComparison, PlacedRunReport } from "@/lib/contracts/comparison";
import { formatCount } from "@/lib/base/format";
import type { Query } from "@/lib/contracts/links";
import { placingInWords } from "@/lib/render/words/doubt-words";
import { COUNTS_AS_WORDS, REASON_WORDS } from "@/lib/render/words/run-words";
import { total } from "@/lib/stats/counts";
import { Fold } from "../components/fold";
import { PickableRuns } from "../components/run-table";
import { CsvLink, Pager, Tabs } from "../components/section";
import type { View } from "../shell/view";
import { Explanation } from "./explanation";

interface Props {
  title?: string;
  comparison: JobComparison;
  breakdown: Breakdown;
  runs: Page<PlacedRunReport>;
  view: View;
  /** The API route that gives this comparison. */
  api: { path: string; query: Query };
}

/** One job's errors and runs on both sides. */
export function ComparisonDetail({
  comparison,
  breakdown,
  runs,
  view,
  api,
  title = "Errors, before and after",
}: Props) {
  const { before, after } = comparison;
  const isOfError = "error" in comparison && comparison.error !== null;
  const sides = [
    ["All", undefined],
    [`Before (${formatCount(before.recorded ? 0 : total(before))})`, "before"],
    [`After (${formatCount(total(after))})`, "after"],
    ["Not counted", "left-out"],
  ] as const;
  return (
    <>
      <Explanation
        title={title}
        breakdown={breakdown}
        download={<CsvLink path={`${api.path}/breakdown`} query={api.query} />}
      />
      <Fold
        id="runs"
        title="Every run, and why it counts or not"
        isAskedFor={Boolean(view.fields.side || view.fields.cursor)}
      >
        <p className="prose muted">{placingInWords(comparison)}</p>
        <Tabs
          label="Sides"
          tabs={sides.map(([name, side]) => ({
            name,
            href: view.href({ side }),
            current: (view.fields.side || undefined) === side,
          }))}
        />
        <PickableRuns
          runs={runs.items}
          empty="There are none."
          more={[
            {
              head: "Counts as",
              cell: ({ counted, side, countsAs }) =>
                counted ? (
                  `${side}${isOfError && countsAs ? `, ${COUNTS_AS_WORDS[countsAs]}` : ""}`
                ) : (
                  <span className="muted">nothing</span>
                ),
            },
            { head: "Why", kind: "wide", cell: ({ reason }) => REASON_WORDS[reason] },
          ]}
        />
        <Pager view={view} nextCursor={runs.nextCursor} section="runs" />
        <p className="small">
          <CsvLink path={`${api.path}/runs`} query={{ ...api.query, side: view.fields.side }} />
        </p>
      </Fold>
    </>
  );
}

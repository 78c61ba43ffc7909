import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type { PlacedRunReport, PlacedRunsFilter } from "@/lib/contracts/comparison";
import { isCounted, oldestFirst } from "@/lib/domain/run/run";
import { reportRun } from "../job/runs";
import { mapPage, paged } from "../paging";
import type { PlacedJob } from "../change/place-change";

/** Newest first. */
export function listPlacedRuns(
  context: Context,
  jobs: readonly PlacedJob[],
  { side, ...paging }: PlacedRunsFilter,
): Page<PlacedRunReport> {
  const entries = jobs
    .flatMap(({ job, runs }) =>
      runs.map(({ run, side, included, reason }) => ({ job, run, side, reason, counted: included && isCounted(run) })),
    )
    .filter((entry) => !side || side === (entry.counted ? entry.side : "left-out"))
    .sort((a, b) => oldestFirst(b.run, a.run));
  return mapPage(paged(entries, paging), ({ job, run, side, counted, reason }) => ({
    ...reportRun(context, job.name, run),
    side,
    counted,
    reason,
  }));
}

import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type { PlacedRunReport, PlacedRunsFilter } from "@/lib/contracts/comparison";
import { findRunsById } from "@/lib/db/runs";
import { oldestFirst } from "@/lib/domain/run/run";
import type { PlacedRun } from "@/lib/judge/verdict/placement";
import type { PlacedJob } from "../change/place-change";
import { reportRun } from "../job/runs";
import { paged, sliceOf } from "../paging";

/** Newest first. The hits and clean runs among them are the overall verdict's counts. */
export async function listPlacedRuns(
  context: Context,
  jobs: readonly PlacedJob[],
  { side, ...paging }: PlacedRunsFilter,
): Promise<Page<PlacedRunReport>> {
  const isCounted = ({ included, countsAs }: PlacedRun) => included && countsAs !== null;
  const { offset, limit } = sliceOf(paging);
  const entries = jobs
    .flatMap((placed) =>
      placed.runs
        .filter((entry) => !side || side === (isCounted(entry) ? entry.side : "left-out"))
        // No older run of a job can be on this page, or tell that another follows.
        .slice(-offset - limit - 1)
        .map((entry) => ({ placed, entry, counted: isCounted(entry) })),
    )
    .sort(({ entry: a }, { entry: b }) => b.run.at - a.run.at || oldestFirst(b.run, a.run));
  const { items, nextCursor } = paged(entries, paging);
  const stored = new Map(
    (
      await findRunsById(
        context,
        items.map(({ entry }) => entry.run.id),
      )
    ).map((run) => [run.id, run]),
  );
  return {
    nextCursor,
    items: items.flatMap(({ placed: { job, share }, entry: { run, side, reason, countsAs }, counted }) =>
      // A run may have been removed since its history was read.
      stored.has(run.id)
        ? {
            ...reportRun(context, job.name, stored.get(run.id)!),
            side,
            counted,
            reason,
            countsAs: counted && share ? countsAs : null,
          }
        : [],
    ),
  };
}

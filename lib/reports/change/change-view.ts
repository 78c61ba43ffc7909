import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeQuery } from "@/lib/contracts/changes";
import type { PlacedRunsFilter } from "@/lib/contracts/comparison";
import type { Chart, ChartQuery } from "@/lib/contracts/pasting";
import type { Moment, Timeline } from "@/lib/contracts/timeline";
import { Problem } from "@/lib/base/problem";
import { DAY } from "@/lib/base/time";
import { total } from "@/lib/stats/counts";
import { breakDown } from "./breakdown";
import { changePointsOfJob } from "../job/shifts";
import { placeChange, reportChange } from "./changes";
import { listPlacedRuns, type PlacedJob } from "./comparison";
import { requireChange, withJobOfPull } from "./find-change";
import { marksOfPlacement, timelineOf } from "../job/timeline";

/** All that the change page shows: every job's verdict and chart, and the detail of one job. */
export async function getChangeView(context: Context, query: ChangeQuery & PlacedRunsFilter & { job?: string }) {
  const declared = await withJobOfPull(context, await requireChange(context, query.id), query.job);
  const placed = await placeChange(context, declared, query);
  const change = await reportChange(context, declared, placed, query);
  const jobs = await Promise.all(
    change.comparisons.map(async (comparison, index) => ({
      comparison,
      timeline: await chart(context, placed[index]!, comparison, change.pull),
    })),
  );
  const chosen = Math.max(
    0,
    placed.findIndex(({ job }) => job.name === query.job),
  );
  const detail = placed[chosen] && {
    comparison: change.comparisons[chosen]!,
    breakdown: await breakDown(
      context,
      placed[chosen],
      placed.map(({ job }) => job.name),
      declared.error,
    ),
    runs: listPlacedRuns(context, [placed[chosen]], query),
  };
  return { change, jobs, detail, sampleUrl: placed[0]?.runs.at(-1)?.run.url };
}

/** One job's chart: the one named, or else the first that has runs on both sides. */
export async function getChangeChart(context: Context, { id, job, ...window }: ChartQuery): Promise<Chart> {
  const change = await requireChange(context, id);
  const placed = await placeChange(context, change, window, job);
  const { comparisons, pull } = await reportChange(context, change, placed, window);
  const comparison = comparisons.find(({ verdict }) => verdict !== "no-data") ?? comparisons[0];
  if (!comparison)
    throw new Problem("not-found", `No run of the jobs of ${id} is stored, so there is nothing to chart.`);
  return {
    summary: comparison.summary,
    ...(await chart(context, placed[comparisons.indexOf(comparison)]!, comparison, pull)),
  };
}

async function chart(
  context: Context,
  placed: PlacedJob,
  { before, after, now, claims }: ChangeComparison,
  pull: number | null,
): Promise<Timeline> {
  const label = pull === null ? "The change" : `#${pull} ${placed.merged ? "merged" : "first ran"}`;
  const focus: Moment | undefined = placed.anchor === null ? undefined : { at: placed.anchor, kind: "change", label };
  const isNowApart = now.from !== null && now.from > (after.to ?? before.to ?? "");
  const hasSides = total(before) + total(after) > 0;
  const asOf = placed.split.asOf ?? Infinity;
  // The levels on either side already show a shift that coincides with the change.
  const isAtChange = (at: string) => total(after) > 0 && Math.abs(Date.parse(at) - (placed.anchor ?? 0)) < 3 * DAY;
  return timelineOf(context, placed.job, {
    // With nothing counted, fading every run would set none apart.
    runs: marksOfPlacement(placed).map(([at, buildId, outcome, isLeftOut]) => [
      at,
      buildId,
      outcome,
      isLeftOut && hasSides,
    ]),
    levels: [
      { name: "Before", side: before },
      { name: "After", side: after },
      ...(isNowApart ? [{ name: "Now", side: now } as const] : []),
    ],
    focus,
    claims: claims.map(({ rate, note }) => ({ rate, note })),
    changePoints: (await changePointsOfJob(context, placed.job.id)).filter(
      (point) =>
        point.branch === (placed.branch ?? point.branch) &&
        Date.parse(point.after.to!) <= asOf &&
        !isAtChange(point.at),
    ),
  });
}

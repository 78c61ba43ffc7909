import { Problem } from "@/lib/base/problem";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "@/lib/contracts/changes";
import type { PlacedRunsFilter } from "@/lib/contracts/comparison";
import type { Chart, ChartQuery } from "@/lib/contracts/pasting";
import type { Timeline } from "@/lib/contracts/timeline";
import { findFailuresSaying } from "@/lib/db/failures";
import { total } from "@/lib/stats/counts";
import { breakDown } from "../comparison/breakdown";
import { reportChange } from "./changes";
import { chartOfComparison } from "../comparison/comparison-chart";
import { requireChange, withJobOfPull } from "./find-change";
import { placeChange, type PlacedJob } from "./place-change";
import { listPlacedRuns } from "../comparison/placed-runs";

/** The job whose chart is shown: the one that was asked for, or else the one with the most to tell. */
export function shownJobOf(
  { comparisons, overall }: ChangeReport,
  wanted?: string,
  onBranch?: string,
): ChangeComparison | undefined {
  const weightOf = ({ job, before, after }: ChangeComparison) => {
    const share = overall.jobs.find((counted) => counted.job === job);
    const sides = Number(total(before) > 0) + Number(total(after) > 0);
    return sides + (share ? 1 - 1 / (2 + share.before.hits + share.after.hits) : 0);
  };
  const named = comparisons.filter(({ job }) => job === wanted);
  return (
    named.find(({ branch }) => branch === onBranch) ??
    named[0] ??
    comparisons.toSorted((a, b) => weightOf(b) - weightOf(a))[0]
  );
}

/** All that the change page shows: the verdicts, and the chart and the detail of one job. */
export async function getChangeView(
  context: Context,
  query: ChangeQuery & PlacedRunsFilter & { job?: string; branch?: string },
) {
  const declared = await withJobOfPull(context, await requireChange(context, query.id), query.job);
  const placed = await placeChange(context, declared, query);
  const change = await reportChange(context, placed);
  const comparison = shownJobOf(change, query.job, query.branch);
  const job = comparison && placed.jobs[change.comparisons.indexOf(comparison)];
  const names = change.comparisons.map((one) => one.job);
  const detail = job &&
    comparison && {
      comparison,
      timeline: await chart(job, comparison, change.error),
      breakdown: await breakDown(context, job, names, declared.error),
      runs: listPlacedRuns(context, [job], query),
    };
  return { change, detail, sampleUrl: job?.runs.at(-1)?.run.url };
}

export async function getChangeChart(context: Context, { id, job, ...window }: ChartQuery): Promise<Chart> {
  const placed = await placeChange(context, await requireChange(context, id), window, job);
  const change = await reportChange(context, placed);
  const comparison = shownJobOf(change);
  if (!comparison)
    throw new Problem("not-found", `No run of the jobs of ${id} is stored, so there is nothing to chart.`);
  const shown = placed.jobs[change.comparisons.indexOf(comparison)]!;
  return { summary: comparison.summary, ...(await chart(shown, comparison, change.error)) };
}

async function buildsWithError({ job, runs }: PlacedJob, error: string): Promise<string[]> {
  const hit = new Set((await findFailuresSaying(job, error)).map(({ runId }) => runId));
  return runs.flatMap(({ run }) => (hit.has(run.id) ? run.buildId : []));
}

async function chart(placed: PlacedJob, comparison: ChangeComparison, error: string | null): Promise<Timeline> {
  const { before, after, now, claims } = comparison;
  const { pull } = placed.split;
  const label = pull === undefined ? "The change" : `#${pull} ${placed.merged ? "merged" : "first ran"}`;
  const timeline = chartOfComparison(placed, comparison, label);
  if (now.rate !== null && now.from! > (after.to ?? before.to ?? "")) timeline.levels.push({ name: "Now", side: now });
  if (error !== null) timeline.withError = await buildsWithError(placed, error);
  return { ...timeline, claims: claims.map(({ rate, note }) => ({ rate, note })) };
}

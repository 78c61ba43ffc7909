import { ownJobsOf } from "@/lib/answers/change-case";
import { Problem } from "@/lib/base/problem";
import { currentName } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "@/lib/contracts/changes";
import type { PlacedRunsFilter } from "@/lib/contracts/comparison";
import type { Chart, ChartQuery } from "@/lib/contracts/pasting";
import type { Timeline } from "@/lib/contracts/timeline";
import { findJobs } from "@/lib/db/jobs";
import { findRunsById } from "@/lib/db/runs";
import { total } from "@/lib/stats/counts";
import { landingLabel } from "@/lib/render/words/outlook-words";
import { breakDown } from "../comparison/breakdown";
import { chartOfComparison } from "../comparison/comparison-chart";
import { listPlacedRuns } from "../comparison/placed-runs";
import { reportChange } from "./changes";
import { requireChange, withJobOfPull } from "./find-change";
import { placeChange, placeJobOfChange, type PlacedJob } from "./place-change";

/** The job whose chart is shown: the one that was asked for, or else the one with the most to tell. */
export function shownJobOf(
  { comparisons, overall }: ChangeReport,
  wanted?: string,
  onBranch?: string,
): ChangeComparison | undefined {
  const weightOf = ({ job, branch, before, after }: ChangeComparison) => {
    const share = overall.jobs.find((counted) => counted.job === job && counted.branch === branch);
    const sides = Number(total(before) > 0) + Number(total(after) > 0);
    return sides + (share ? 3 - 1 / (2 + share.before.hits + share.after.hits) : 0);
  };
  const preferring = (all: ChangeComparison[], fits: (one: ChangeComparison) => boolean) =>
    all.some(fits) ? all.filter(fits) : all;
  const named = preferring(
    preferring(comparisons, ({ job }) => job === wanted),
    ({ branch }) => branch === onBranch,
  );
  return named.toSorted((a, b) => weightOf(b) - weightOf(a))[0];
}

/** All that the change page shows: the verdict, and the chart and the detail of one job. */
export async function getChangeView(
  context: Context,
  query: ChangeQuery & PlacedRunsFilter & { job?: string; branch?: string },
) {
  const declared = await withJobOfPull(context, await requireChange(context, query.id), query.job);
  const placed = await placeChange(context, declared, query);
  const change = await reportChange(context, placed);
  const comparison = shownJobOf(change, query.job && currentName(query.job, context.config), query.branch);
  const job = comparison && placed.jobs[change.comparisons.indexOf(comparison)];
  const names = ownJobsOf(declared, await findJobs(), context.config).map(({ name }) => name);
  const detail = job &&
    comparison && {
      comparison,
      timeline: chart(job, comparison),
      breakdown: await breakDown(context, job, names, placed.judgement),
      runs: await listPlacedRuns(context, [job], query),
    };
  const [newest] = await findRunsById(context, job?.runs.slice(-1).map(({ run }) => run.id) ?? []);
  return { change, detail, sampleUrl: newest?.url };
}

/** One job's chart, under the change's own verdict. */
export async function getChangeChart(context: Context, { id, job, branch, ...window }: ChartQuery): Promise<Chart> {
  const declared = await withJobOfPull(context, await requireChange(context, id), job);
  const placed = await (job === undefined
    ? placeChange(context, declared, window)
    : placeJobOfChange(context, declared, window, job, branch));
  const change = await reportChange(context, placed);
  const comparison = shownJobOf(change, job, branch);
  if (!comparison)
    throw new Problem("not-found", `No run of the jobs of ${id} is stored, so there is nothing to chart.`);
  const shown = placed.jobs[change.comparisons.indexOf(comparison)]!;
  const isOnSeveral = change.backports.length > 0;
  return {
    summary: change.overall.summary,
    branch: isOnSeveral ? comparison.branch : null,
    ...chart(shown, comparison),
  };
}

function chart(placed: PlacedJob, comparison: ChangeComparison): Timeline {
  const { before, after, now, claims } = comparison;
  const timeline = chartOfComparison(placed, comparison, landingLabel(placed.split.pull, placed.merged));
  if (now.rate !== null && now.from! > (after.to ?? before.to ?? "")) timeline.levels.push({ name: "Now", side: now });
  if (placed.subject)
    timeline.withError = placed.runs.flatMap(({ run, countsAs }) => (countsAs === "hit" ? run.buildId : []));
  return { ...timeline, claims: claims.map(({ rate, note }) => ({ rate, note })) };
}

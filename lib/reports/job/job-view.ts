import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import type { RunsQuery } from "@/lib/contracts/runs";
import type { RunMark } from "@/lib/contracts/timeline";
import { findHistory, findRuns } from "@/lib/db/runs";
import { formatDate } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { parseTime, TIME_HINT } from "@/lib/base/time";
import { breakDown } from "../change/breakdown";
import { changePointsOfJob } from "./shifts";
import { otherChangesOf } from "../change/job-at-time";
import { compareJob, listPlacedRuns, placeJob } from "../change/comparison";
import { timeRuns, withEarlierPasses } from "./durations";
import { rankErrorsIn } from "../failure/errors";
import { loadSpans } from "@/lib/history/hits";
import { getJob, requireJob, windowOf } from "./jobs";
import { listRuns } from "./runs";
import { rankTestsIn } from "../failure/tests";
import { markOf, marksOfPlacement, timelineOf } from "./timeline";
import { getVariants } from "./variants";
import { watchedConfig } from "../change/watched";

const TOP = { limit: 8 };

/** A job's page: its rate in a range, and what lies behind it. */
export async function getJobView(context: Context, query: RunsQuery & Range) {
  const stored = await requireJob(context, query.job);
  const { from, to, asOf } = query;
  const job = await getJob(context, { job: stored.name, from, to, asOf });
  const range = windowOf(stored, query);
  const runs = await findRuns(context, stored.id, range);
  const spans = await loadSpans(context, [stored], query);
  const changePoints = await changePointsOfJob(context, stored.id);
  return {
    job,
    target: context.config.target,
    timeline: await timelineOf(context, stored, {
      runs: runs.map((run) => markOf(run)),
      levels: [{ name: "Overall", side: job.window }],
      changePoints,
    }),
    changePoints,
    errors: await rankErrorsIn(context, spans, { job: stored.name, from, to, ...TOP }),
    tests: await rankTestsIn(context, spans, TOP),
    durations: timeRuns(context, await withEarlierPasses(context, runs), range),
    variants: await getVariants(context, { job: stored.name, from, to }),
    runs: await listRuns(context, { ...query, ...range }),
  };
}

/** A job's page when it is split at a time, or at the start of a run. */
export async function getJobComparisonView(
  context: Context,
  { job: name, at: typed, ...query }: { job: string; at: string } & Window & PlacedRunsFilter,
) {
  const stored = await requireJob(context, name);
  const history = await findHistory(context, stored);
  const at = history.find(({ buildId }) => buildId === typed.trim())?.at ?? parseTime(typed);
  if (at === null)
    throw new Problem("bad-input", `"${typed}" is neither one of this job's builds nor a time: ${TIME_HINT}.`);
  const config = await watchedConfig(context);
  const { from, to, asOf } = query;
  const placed = placeJob(stored, history, { at, from, to, asOf, otherChanges: otherChangesOf(stored.name, config) });
  const comparison = compareJob(context, placed, config.target);
  const isInRange = ([time]: RunMark) => time >= (from ?? 0) && time <= (to ?? Infinity);
  return {
    job: await getJob(context, { job: stored.name }),
    comparison,
    timeline: await timelineOf(context, stored, {
      runs: marksOfPlacement(placed).filter(isInRange),
      levels: [
        { name: "Before", side: comparison.before },
        { name: "After", side: comparison.after },
      ],
      focus: { at, kind: "change", label: formatDate(at) },
      changePoints: (await changePointsOfJob(context, stored.id)).filter((point) => Date.parse(point.at) !== at),
    }),
    breakdown: await breakDown(context, placed, [stored.name]),
    runs: listPlacedRuns(context, [placed], query),
  };
}

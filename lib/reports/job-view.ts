import { loadConfig } from "../config";
import type { PlacedRunsFilter, Window } from "../contracts/comparison";
import type { RunsQuery } from "../contracts/runs";
import type { RunMark } from "../contracts/timeline";
import { findRuns } from "../db/runs";
import { formatDate } from "../domain/format";
import { Problem } from "../domain/problem";
import { parseTime, TIME_HINT } from "../domain/time";
import { breakDown } from "./breakdown";
import { changePointsOfJob } from "./change-points";
import { otherChangesOf } from "./compare";
import { compareJob, listPlacedRuns, placeJob } from "./comparison";
import { timeRuns } from "./durations";
import { rankErrors } from "./errors";
import { getJob, requireJob, windowOf } from "./jobs";
import { listRuns } from "./runs";
import { loadScope } from "./scope";
import { rankTests } from "./tests";
import { markOf, marksOfPlacement, timelineOf } from "./timeline";
import { getVariants } from "./variants";

const TOP = { limit: 8 };

/** A job's page: its rate in a range, and what lies behind it. */
export async function getJobView(query: RunsQuery) {
  const stored = await requireJob(query.job);
  const { from, to } = query;
  const job = await getJob({ job: stored.name, from, to });
  const range = windowOf(stored, query);
  const history = await findRuns(stored.id);
  const scopes = await loadScope([stored], query);
  const changePoints = await changePointsOfJob(stored.id);
  return {
    job,
    target: loadConfig().target,
    timeline: await timelineOf(stored, {
      runs: scopes[0]!.runs.map((run) => markOf(run)),
      levels: [{ name: "Overall", side: job.window }],
      changePoints,
    }),
    changePoints,
    errors: await rankErrors(scopes, { job: stored.name, from, to, ...TOP }),
    tests: await rankTests(scopes, TOP),
    durations: timeRuns(history, range),
    variants: await getVariants({ job: stored.name, from, to }),
    runs: await listRuns({ ...query, ...range }),
  };
}

/** A job's page when it is split at a time, or at the start of a run. */
export async function getJobComparisonView({
  job: name,
  at: typed,
  ...query
}: { job: string; at: string } & Window & PlacedRunsFilter) {
  const stored = await requireJob(name);
  const history = await findRuns(stored.id);
  const at = history.find(({ buildId }) => buildId === typed.trim())?.at ?? parseTime(typed);
  if (at === null)
    throw new Problem("bad-input", `"${typed}" is neither one of this job's builds nor a time: ${TIME_HINT}.`);
  const config = loadConfig();
  const { from, to, asOf } = query;
  const placed = placeJob(stored, history, { at, from, to, asOf, otherChanges: otherChangesOf(stored.name, config) });
  const comparison = compareJob(placed, config.target);
  const isInRange = ([time]: RunMark) => time >= (from ?? 0) && time <= (to ?? Infinity);
  return {
    job: await getJob({ job: stored.name }),
    comparison,
    timeline: await timelineOf(stored, {
      runs: marksOfPlacement(placed).filter(isInRange),
      levels: [
        { name: "Before", side: comparison.before },
        { name: "After", side: comparison.after },
      ],
      focus: { at, kind: "change", label: formatDate(at) },
      changePoints: (await changePointsOfJob(stored.id)).filter((point) => Date.parse(point.at) !== at),
    }),
    breakdown: await breakDown(placed, [stored.name]),
    runs: listPlacedRuns([placed], query),
  };
}

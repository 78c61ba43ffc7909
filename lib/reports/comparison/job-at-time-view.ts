import { formatDate } from "@/lib/base/format";
import { Problem } from "@/lib/base/problem";
import { parseTime, TIME_HINT } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import { findRun } from "@/lib/db/runs";
import { isProwPeriodic } from "@/lib/judge/verdict/choose-series";
import { getJob, requireJob } from "../job/jobs";
import { breakDown } from "./breakdown";
import { compareJob, findStoppedInJob } from "./comparison";
import { chartOfComparison } from "./comparison-chart";
import { placeAtTime } from "./job-at-time";
import { listPlacedRuns } from "./placed-runs";

/** A job's page when it is split at a time, or at the start of a run. */
export async function getJobComparisonView(
  context: Context,
  query: { job: string; at: string; branch?: string } & Window & PlacedRunsFilter,
) {
  const { id, name } = await requireJob(context, query.job);
  const run = (await findRun(context, id, query.at.trim()))?.run;
  const at = run?.at ?? parseTime(query.at);
  if (at === null)
    throw new Problem("bad-input", `"${query.at}" is neither one of this job's builds nor a time: ${TIME_HINT}.`);
  const { from, to, asOf } = query;
  // A run is compared on its own branch. A Prow periodic is one series, wherever it has run.
  const branch = query.branch ?? (run && !isProwPeriodic(run) ? (run.branch ?? undefined) : undefined);
  const placed = await placeAtTime(context, { job: name, at, branch, from, to, asOf });
  const comparison = compareJob(context, placed, { stopped: await findStoppedInJob(placed) });
  const inRange = { ...placed, runs: placed.runs.filter(({ reason }) => reason !== "out-of-range") };
  return {
    job: await getJob(context, { job: name }),
    branch,
    comparison,
    timeline: chartOfComparison(inRange, comparison, formatDate(at)),
    breakdown: await breakDown(context, placed, [name]),
    runs: await listPlacedRuns(context, [placed], query),
  };
}

import { formatDate } from "@/lib/base/format";
import type { Context } from "@/lib/config/context";
import type { PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import { jobRangeAsOf } from "../job/as-of";
import { atBuildOrTime } from "../job/at-build";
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
  const { name } = await requireJob(context, query.job);
  const { at, branch, from, to, asOf } = await atBuildOrTime(context, query);
  const placed = await placeAtTime(context, { job: name, at, branch, from, to, asOf });
  const comparison = compareJob(context, placed, { stopped: await findStoppedInJob(placed) });
  const inRange = { ...placed, runs: placed.runs.filter(({ reason }) => reason !== "out-of-range") };
  return {
    job: await getJob(context, await jobRangeAsOf(context, { job: name, asOf })),
    branch,
    comparison,
    timeline: chartOfComparison(inRange, comparison, formatDate(at)),
    breakdown: await breakDown(context, placed, [name]),
    runs: await listPlacedRuns(context, [placed], query),
  };
}

import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findNewestRuns } from "@/lib/db/runs";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import { requireJob } from "./jobs";

/** A query's range, ended where its `asOf` is. The default window is the one that a reader had at the time. */
export async function jobRangeAsOf<Query extends Range & { job: string }>(
  context: Context,
  query: Query,
): Promise<Query> {
  const { job, from, to, asOf } = query;
  if (asOf === undefined) return query;
  if (from !== undefined || to !== undefined) return { ...query, to: Math.min(asOf, to ?? Infinity) };
  const [newest] = await findNewestRuns(context, { jobId: (await requireJob(context, job)).id, to: asOf, asOf }, 1);
  const newestAt = newest?.at ?? asOf;
  return { ...query, from: Math.max(0, newestAt - DEFAULT_WINDOW), to: newestAt };
}

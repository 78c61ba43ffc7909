import type { Range } from "../contracts/common";
import { findNewestRuns } from "../db/runs";
import { wasKnownBy } from "../domain/run";
import { DEFAULT_WINDOW } from "../domain/time";
import { requireJob } from "./jobs";

/** Enough to get past the runs that were still going at any one moment. */
const RUNNING_AT_ONCE = 200;

/** A query's range, ended where its `asOf` is. */
export function rangeAsOf<Query extends Range>(query: Query): Query {
  return query.asOf === undefined ? query : { ...query, to: Math.min(query.asOf, query.to ?? Infinity) };
}

/** The same for a job, whose default window is the one that a reader had at the time. */
export async function jobRangeAsOf<Query extends Range & { job: string }>(query: Query): Promise<Query> {
  const { job, from, to, asOf } = query;
  if (asOf === undefined || from !== undefined || to !== undefined) return rangeAsOf(query);
  const runs = await findNewestRuns({ jobId: (await requireJob(job)).id, to: asOf }, RUNNING_AT_ONCE);
  const newestAt = runs.find((run) => wasKnownBy(run, asOf))?.at ?? asOf;
  return { ...query, from: Math.max(0, newestAt - DEFAULT_WINDOW), to: newestAt };
}

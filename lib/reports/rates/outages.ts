import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import { aliasedMatcher, type Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import type { SummarisedJob } from "@/lib/db/jobs";
import { findCountedRuns } from "@/lib/db/outage-runs";
import { windowOf } from "@/lib/domain/run/job-summary";
import { countOutcomes, type Run } from "@/lib/domain/run/run";
import type { Counts } from "@/lib/stats/counts";
import { concernsJob } from "../comparison/surroundings";

export type LeftOut = JobReport["outages"];

/** By job ID, the runs that declared outages take out of a range, or out of each job's default window. A run that falls
 * in two outages counts under the first. */
export async function findLeftOut(
  { config }: Context,
  jobs: readonly SummarisedJob[],
  range: Range = {},
): Promise<Map<number, LeftOut>> {
  const leftOut = new Map<number, LeftOut>();
  const taken = new Set<number>();
  const windows = new Map(config.outages.length > 0 ? jobs.map((job) => [job.id, windowOf(job, range)]) : []);
  const meetsWindow = (jobId: number, start: number, end: number) => {
    const { from = 0, to = Infinity } = windows.get(jobId)!;
    return end >= from && start <= to;
  };
  for (const { from, to, text, jobs: patterns = ["*"] } of config.outages) {
    const matches = aliasedMatcher(patterns, config);
    const ids = jobs.flatMap(({ id, name }) => (meetsWindow(id, from, to) && matches(name) ? id : []));
    if (ids.length === 0) continue;
    const runs = (await findCountedRuns(ids, { from, to, asOf: range.asOf })).filter(
      ({ id, jobId, at }) => meetsWindow(jobId, at, at) && !taken.has(id),
    );
    for (const { id } of runs) taken.add(id);
    for (const [jobId, own] of groupBy(runs, ({ jobId }) => jobId)) {
      const { passed, failed } = countOutcomes(own);
      leftOut.set(jobId, [...(leftOut.get(jobId) ?? []), { from: toIso(from), to: toIso(to), text, passed, failed }]);
    }
  }
  return leftOut;
}

export const lessOutages = (counts: Counts, leftOut: readonly Counts[] = []): Counts =>
  leftOut.reduce((rest, { passed, failed }) => ({ passed: rest.passed - passed, failed: rest.failed - failed }), {
    passed: counts.passed,
    failed: counts.failed,
  });

export const outagesOf = (job: string, config: Config) =>
  config.outages.filter((outage) => concernsJob(outage, job, config)).map(({ from, to }) => ({ from, to }));

export const isInOutage = ({ at }: Pick<Run, "at">, outages: ReturnType<typeof outagesOf>): boolean =>
  outages.some(({ from, to }) => at >= from && at <= to);

import type { Context } from "@/lib/config/context";
import { aliasedMatcher, currentName, testgridOf } from "@/lib/config";
import type { Page, Paging, Range } from "@/lib/contracts/common";
import type { JobQuery, JobReport } from "@/lib/contracts/jobs";
import { findJobs, findSummarisedJobs, findSyncStates, type SummarisedJob } from "@/lib/db/jobs";
import { countRuns } from "@/lib/db/runs";
import { isStale, LEAST_SILENCE, windowOf } from "@/lib/domain/run/job-summary";
import { Problem } from "@/lib/base/problem";
import { countOutcomes, outcomeOf } from "@/lib/domain/run/run";
import { didYouMean } from "@/lib/base/suggest";
import { toIso } from "@/lib/base/time";
import { isReliable, passRate } from "@/lib/stats/counts";
import { mapPage, paged } from "../paging";
import { sideOfCounts } from "../side";
import { watchedConfig } from "../change/watched";

/** Finds a job by its current name or a former one. */
export async function requireJob(context: Context, name: string): Promise<SummarisedJob> {
  const job = (await findSummarisedJobs(name))[0] ?? (await findSummarisedJobs(currentName(name, context.config)))[0];
  if (job) return job;
  const names = (await findJobs()).map((known) => known.name);
  throw new Problem(
    "not-found",
    `There is no job "${name}".${didYouMean(name, names) || " Check its name, and that a source in the config covers it."}`,
  );
}

export const jobsOf = async (context: Context, job: string | undefined): Promise<SummarisedJob[]> =>
  job === undefined ? findSummarisedJobs() : [await requireJob(context, job)];

const isJobStale = ({ type, summary }: SummarisedJob, now: number) =>
  summary !== null &&
  now - summary.newestAt > LEAST_SILENCE[type] &&
  isStale(
    type,
    summary.recent.map(({ at }) => at),
    now,
  );

export function liveJobs(context: Context, jobs: readonly SummarisedJob[]): SummarisedJob[] {
  const { now } = context;
  return jobs.filter((job) => !isJobStale(job, now));
}

/** Worst first: by the pass rate, with stale jobs after those that still run. */
export function rankJobs(context: Context, jobs: readonly SummarisedJob[]) {
  const { now } = context;
  return jobs
    .map((job) => {
      const results = job.summary?.results ?? { passed: 0, failed: 0 };
      return { job, stale: isJobStale(job, now), rate: passRate(results), failed: results.failed };
    })
    .sort(
      (a, b) =>
        Number(a.stale) - Number(b.stale) ||
        (a.rate ?? 2) - (b.rate ?? 2) ||
        b.failed - a.failed ||
        (a.job.name < b.job.name ? -1 : 1),
    );
}

export async function pageOfJobs(
  context: Context,
  ranked: readonly { job: SummarisedJob }[],
  paging: Paging,
): Promise<Page<JobReport>> {
  const page = mapPage(paged(ranked, paging), ({ job }) => job);
  return mapPage(page, await jobReporter(context, page.items));
}

export async function listJobs(
  context: Context,
  { q = "", ...paging }: { q?: string } & Paging,
): Promise<Page<JobReport>> {
  const jobs = (await findSummarisedJobs()).filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()));
  return pageOfJobs(context, rankJobs(context, jobs), paging);
}

export async function getJob(context: Context, { job: name, from, to, asOf }: JobQuery & Range): Promise<JobReport> {
  const job = await requireJob(context, name);
  const report = (await jobReporter(context, [job]))(job);
  if (from === undefined && to === undefined) return report;
  const window = sideOfCounts(
    await countRuns(context, job.id, { from, to, asOf }),
    from ?? job.summary?.oldestAt,
    to ?? job.summary?.newestAt,
  );
  return { ...report, window, reliable: !report.stale && isReliable(window, context.config.target) };
}

async function jobReporter(
  context: Context,
  jobs: readonly SummarisedJob[],
): Promise<(job: SummarisedJob) => JobReport> {
  const states = await findSyncStates(jobs);
  const config = await watchedConfig(context);
  const { now } = context;
  const changes = config.changes.map((change) => ({ change, matches: aliasedMatcher(change.jobs, config) }));
  return (job) => {
    const { name, type, repo, synthetic, summary } = job;
    const { lastSyncAt = null, lastError = null } = states.get(job.id) ?? {};
    const { recent = [], unfinishedAt = [], results } = summary ?? {};
    const unfinished = countOutcomes(unfinishedAt.map((at) => ({ outcome: outcomeOf(null, at, now) })));
    const { from, to } = windowOf(job, {});
    const window = sideOfCounts({ ...unfinished, ...results }, from, to);
    const stale = isJobStale(job, now);
    return {
      name,
      type,
      repo,
      synthetic,
      runs: summary?.runs ?? 0,
      oldestAt: toIso(summary?.oldestAt),
      newestAt: toIso(summary?.newestAt),
      window,
      reliable: !stale && isReliable(window, config.target),
      stale,
      recent: recent.map(({ buildId, at, result }) => ({
        buildId,
        at: toIso(at),
        outcome: outcomeOf(result, at, now),
      })),
      testgrid: testgridOf(name, config),
      lastSyncAt: toIso(lastSyncAt),
      lastError,
      changes: changes
        .filter(({ matches }) => matches(name))
        .map(({ change: { id, title, mergedAt } }) => ({ id, title, mergedAt: toIso(mergedAt) })),
    };
  };
}

import type { Context } from "@/lib/config/context";
import { aliasedMatcher, currentName, testgridOf } from "@/lib/config";
import type { Page, Paging, Range } from "@/lib/contracts/common";
import type { JobQuery, JobReport } from "@/lib/contracts/jobs";
import { findJobs, findSummarisedJobs, findSyncStates, type SummarisedJob } from "@/lib/db/jobs";
import { countRuns } from "@/lib/db/runs";
import { isStale, LEAST_SILENCE, windowOf } from "@/lib/domain/run/job-summary";
import { isGlob, nameFilter } from "@/lib/base/name-filter";
import { Problem } from "@/lib/base/problem";
import { countOutcomes, outcomeOf, type OutcomeCounts } from "@/lib/domain/run/run";
import { needsMoreRuns } from "@/lib/domain/run/steady";
import { didYouMean } from "@/lib/base/suggest";
import { toIso } from "@/lib/base/time";
import { isReliable, passRate, total } from "@/lib/stats/counts";
import { mapPage, paged } from "../paging";
import { reportPulls } from "../rates/attempts";
import { findLeftOut, lessOutages, type LeftOut } from "../rates/outages";
import { findSteadySide } from "../rates/steady";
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

/** Every job, the one of this name, or else those that it matches as a glob. */
export async function jobsOf(context: Context, job: string | undefined): Promise<SummarisedJob[]> {
  if (job === undefined) return findSummarisedJobs();
  const isPattern = isGlob(job) && (await findSummarisedJobs(job)).length === 0;
  const matches = isPattern && aliasedMatcher([job], context.config);
  const matching = matches ? (await findSummarisedJobs()).filter(({ name }) => matches(name)) : [];
  return matching.length > 0 ? matching : [await requireJob(context, job)];
}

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
async function rankJobs(context: Context, jobs: readonly SummarisedJob[]) {
  const { now } = context;
  const leftOut = await findLeftOut(context, jobs);
  return jobs
    .map((job) => {
      const results = lessOutages(job.summary?.results ?? { passed: 0, failed: 0 }, leftOut.get(job.id));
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

async function pageOfJobs(
  context: Context,
  ranked: readonly { job: SummarisedJob }[],
  paging: Paging,
): Promise<Page<JobReport>> {
  const { items, nextCursor } = mapPage(paged(ranked, paging), ({ job }) => job);
  return { items: await reportJobs(context, items), nextCursor };
}

export async function listJobs(
  context: Context,
  { q = "", ...paging }: { q?: string } & Paging,
): Promise<Page<JobReport>> {
  const all = await findSummarisedJobs();
  const matches = nameFilter(
    q,
    all.map(({ name }) => name),
  );
  const jobs = all.filter(({ name }) => matches(name));
  return pageOfJobs(context, await rankJobs(context, jobs), paging);
}

export async function getJob(context: Context, { job: name, from, to, asOf }: JobQuery & Range): Promise<JobReport> {
  const hasDates = from !== undefined || to !== undefined;
  const [report] = await reportJobs(
    context,
    [await requireJob(context, name)],
    hasDates ? { from, to, asOf } : undefined,
  );
  return report!;
}

/** The job's runs in a range, or else in its default window, for which none need be read. */
async function countWindow(context: Context, { id, summary }: SummarisedJob, range?: Range): Promise<OutcomeCounts> {
  if (range) return countRuns(context, id, range);
  const unfinished = (summary?.unfinishedAt ?? []).map((at) => ({ outcome: outcomeOf(null, at, context.now) }));
  return { ...countOutcomes(unfinished), ...summary?.results };
}

async function reportRates(context: Context, job: SummarisedJob, outages: LeftOut, range?: Range) {
  const { target } = context.config;
  const dates = windowOf(job, range ?? {});
  const counts = await countWindow(context, job, range);
  const { oldestAt, newestAt } = job.summary ?? {};
  const window = sideOfCounts(
    { ...counts, ...lessOutages(counts, outages) },
    dates.from ?? oldestAt,
    dates.to ?? newestAt,
  );
  // Dates that were chosen are judged alone. Those of a pinned link stand for the default window at its time.
  const mayLookBack = (!range || range.asOf !== undefined) && (oldestAt ?? 0) < (dates.from ?? 0);
  const longer = mayLookBack && needsMoreRuns(window, target) ? await findSteadySide(context, job, dates) : null;
  const steady = longer && total(longer) > total(window) ? longer : null;
  const stale = isJobStale(job, context.now);
  const reliable = !stale && isReliable(steady ?? window, target);
  return { window, outages, steady, reliable, stale, pulls: await reportPulls(context, job, dates) };
}

async function reportJobs(context: Context, jobs: readonly SummarisedJob[], range?: Range): Promise<JobReport[]> {
  const states = await findSyncStates(jobs);
  const leftOut = await findLeftOut(context, jobs, range);
  const config = await watchedConfig(context);
  const changes = config.changes.map((change) => ({ change, matches: aliasedMatcher(change.jobs, config) }));
  const reports: JobReport[] = [];
  for (const job of jobs) {
    const { name, type, repo, synthetic, summary } = job;
    const { lastSyncAt = null, lastError = null } = states.get(job.id) ?? {};
    reports.push({
      name,
      type,
      repo,
      synthetic,
      runs: summary?.runs ?? 0,
      oldestAt: toIso(summary?.oldestAt),
      newestAt: toIso(summary?.newestAt),
      ...(await reportRates(context, job, leftOut.get(job.id) ?? [], range)),
      recent: (summary?.recent ?? []).map(({ buildId, at, result }) => ({
        buildId,
        at: toIso(at),
        outcome: outcomeOf(result, at, context.now),
      })),
      testgrid: testgridOf(name, config),
      lastSyncAt: toIso(lastSyncAt),
      lastError,
      changes: changes
        .filter(({ matches }) => matches(name))
        .map(({ change: { id, title, mergedAt } }) => ({ id, title, mergedAt: toIso(mergedAt) })),
    });
  }
  return reports;
}

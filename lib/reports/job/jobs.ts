import { findStatuses, findStatusesIn, type JobStatus } from "@/lib/answers/statuses";
import { outagesOf } from "@/lib/answers/surroundings";
import { watchedConfig } from "@/lib/answers/watched";
import { isGlob, nameFilter } from "@/lib/base/name-filter";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { timeOn, toIso } from "@/lib/base/time";
import { aliasedMatcher, currentName, testgridOf } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { CrossJobPage, Paging, Range } from "@/lib/contracts/common";
import type { JobQuery, JobReport } from "@/lib/contracts/jobs";
import { findJobs, findSyncStates, type Job } from "@/lib/db/jobs";
import { countOutcomes, outcomeOf } from "@/lib/domain/run/run";
import { STRIP_RUNS, windowOf } from "@/lib/domain/run/window";
import { loadHistory, loadWholeHistory, type History } from "@/lib/history";
import { judgeRate } from "@/lib/judge/status/rate";
import { isRunning, worstStatus } from "@/lib/judge/status/status";
import { passRate } from "@/lib/stats/counts";
import { paged } from "../paging";
import { countAttempts, findAttemptsIn } from "../rates/attempts";
import { sideOfCounts } from "../side";

/** Finds a job by its current name or a former one. */
export const findJob = async ({ config }: Context, name: string): Promise<Job | undefined> =>
  (await findJobs(name))[0] ?? (await findJobs(currentName(name, config)))[0];

export async function requireJob(context: Context, name: string): Promise<Job> {
  const job = await findJob(context, name);
  if (job) return job;
  const names = (await findJobs()).map((known) => known.name);
  throw new Problem(
    "not-found",
    `There is no job "${name}".${didYouMean(name, names) || " Check its name, and that a source in the config covers it."}`,
  );
}

/** Every job, the one of this name, or else those that it matches as a glob. */
export async function jobsOf(context: Context, job: string | undefined): Promise<readonly Job[]> {
  if (job === undefined) return findJobs();
  const isPattern = isGlob(job) && (await findJobs(job)).length === 0;
  const matches = isPattern && aliasedMatcher([job], context.config);
  const matching = matches ? (await findJobs()).filter(({ name }) => matches(name)) : [];
  return matching.length > 0 ? matching : [await requireJob(context, job)];
}

export async function liveJobs(context: Context, jobs: readonly Job[], asOf?: number): Promise<Job[]> {
  const statuses = await findStatuses(context, jobs, asOf);
  return jobs.filter((_, index) => !statuses[index]!.isStale);
}

interface JobWithStatus {
  job: Job;
  status: JobStatus;
}

/** By the pass rate, with stale jobs after those that still run. */
const worstFirst = ({ job: a, status: ofA }: JobWithStatus, { job: b, status: ofB }: JobWithStatus) =>
  Number(ofA.isStale) - Number(ofB.isStale) ||
  (passRate(ofA.rate.results) ?? 2) - (passRate(ofB.rate.results) ?? 2) ||
  ofB.rate.results.failed - ofA.rate.results.failed ||
  (a.name < b.name ? -1 : 1);

/** From the same histories and answers as the board. */
export async function listJobs(
  context: Context,
  { q = "", group, ...paging }: { q?: string; group?: string } & Paging,
): Promise<CrossJobPage<JobReport>> {
  const history = await loadWholeHistory(context);
  const matches = nameFilter(
    q,
    history.jobs.map(({ name }) => name),
  );
  const isInGroup = groupMatcher(group, context.config);
  const ranked = (await findStatusesIn(context, history))
    .map((status, index) => ({ job: history.jobs[index]!, status }))
    .filter(({ job: { name } }) => matches(name) && isInGroup(name))
    .sort(worstFirst);
  const { items, nextCursor } = paged(ranked, paging);
  return { items: await reportJobs(context, items, history), nextCursor, complete: history.complete };
}

export async function getJob(context: Context, { job: name, from, to, asOf }: JobQuery & Range): Promise<JobReport> {
  const hasDates = from !== undefined || to !== undefined;
  const stored = await requireJob(context, name);
  const range = hasDates ? { from, to, asOf } : undefined;
  const [status] = await findStatuses(context, [stored], range?.asOf);
  const history = await loadHistory(context, [stored], { from: 0, asOf: range?.asOf });
  const job = range?.asOf === undefined ? stored : history.withItsRuns(stored);
  const [report] = await reportJobs(context, [{ job, status: status! }], history, range);
  return report!;
}

function reportStatus({ series }: JobStatus): JobReport["status"] {
  const worst = worstStatus(series);
  if (!worst) return null;
  const { kind, branch, labels, lastAt, withoutResult } = worst;
  const failing = withoutResult ? null : worst.failing;
  const isOnSeveral = series.some((other) => isRunning(other) && other.branch !== branch);
  const since = kind === "stopped" ? lastAt : (withoutResult ?? failing)?.since;
  return {
    kind,
    labels,
    branch: isOnSeveral ? branch : null,
    runs: (withoutResult ?? failing)?.runs ?? 0,
    since: toIso(since),
    pulls: failing?.pulls ?? null,
  };
}

/** In a range, or else in the default window, for which the judgement is stored. */
async function reportRates(context: Context, job: Job, now: JobStatus, history: History, range?: Range) {
  const { config } = context;
  const dates = windowOf(job, range ?? {});
  // Dates that were chosen are judged alone. Those of a pinned link stand for the default window at its time.
  const rules = { target: config.target, outages: outagesOf(job.name, config), mayLookBack: range?.asOf !== undefined };
  const { results, unfinishedAt, outages, steady, isReliable } = range
    ? judgeRate(history.ofJob(job).runs, range, rules)
    : now.rate;
  const end = range?.asOf === undefined && (range?.to ?? Infinity) < (job.newestAt ?? 0) ? range?.to : undefined;
  const status = reportStatus(end === undefined ? now : (await findStatuses(context, [job], end))[0]!);
  const unfinished = countOutcomes(unfinishedAt.map((at) => ({ outcome: outcomeOf(null, at, timeOn(context)) })));
  return {
    window: sideOfCounts(
      { ...unfinished, ...results },
      dates.from ?? job.oldestAt ?? undefined,
      dates.to ?? job.newestAt ?? undefined,
    ),
    outages: outages.map((outage) => ({ ...outage, from: toIso(outage.from), to: toIso(outage.to) })),
    steady: steady && sideOfCounts(steady, steady.from, steady.to),
    status,
    reliable: isReliable && !now.isStale && status?.kind !== "no-result",
    stale: now.isStale,
    pulls: job.type === "presubmit" ? countAttempts(findAttemptsIn(context, history, job, dates)) : null,
  };
}

async function reportJobs(
  context: Context,
  shown: readonly JobWithStatus[],
  history: History,
  range?: Range,
): Promise<JobReport[]> {
  const states = await findSyncStates(shown.map(({ job }) => job));
  const config = await watchedConfig(context);
  const changes = config.changes.map((change) => ({ change, matches: aliasedMatcher(change.jobs, config) }));
  const reports: JobReport[] = [];
  for (const { job, status } of shown) {
    const { name, type, repo, synthetic } = job;
    const latest = history
      .ofJob(job, { moment: range?.asOf ?? Infinity, length: 0, runs: STRIP_RUNS })
      .runs.slice(-STRIP_RUNS);
    const { lastSyncAt = null, lastError = null } = states.get(job.id) ?? {};
    reports.push({
      name,
      type,
      repo,
      synthetic,
      runs: job.runCount,
      oldestAt: toIso(job.oldestAt),
      newestAt: toIso(job.newestAt),
      ...(await reportRates(context, job, status, history, range)),
      recent: latest.map(({ buildId, at, outcome }) => ({ buildId, at: toIso(at), outcome })),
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

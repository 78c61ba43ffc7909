import type { Range } from "../contracts/common";
import type { ScopeQuery } from "../contracts/errors";
import type { Cost } from "../contracts/sightings";
import { findFailures, type Failure } from "../db/failures";
import type { Job, SummarisedJob } from "../db/jobs";
import { findRuns } from "../db/runs";
import { secondsOf, type Run } from "../domain/run";
import { loadSpans, type JobSpan } from "./hits";
import { jobsOf, windowOf } from "./jobs";

export type JobRun = Run & {
  job: Job;
  /** The same job ran again on the same head of the same PR. */
  wasRerun: boolean;
};

/** What a report on errors or tests covers of one job. Both lists are oldest first. */
export interface JobScope {
  job: Job;
  runs: JobRun[];
  failures: (Failure & { run: JobRun })[];
}

export async function loadJobScope(job: Job, range: Range): Promise<JobScope> {
  const stored = await findRuns(job.id, range);
  const attemptOf = ({ pull, head }: Run) => (pull === null || head === null ? null : `${pull} ${head}`);
  const lastAttempts = new Map(stored.map((run) => [attemptOf(run), run]));
  const runs = stored.map((run) => ({
    ...run,
    job,
    wasRerun: attemptOf(run) !== null && lastAttempts.get(attemptOf(run)) !== run,
  }));
  const byId = new Map(runs.map((run) => [run.id, run]));
  // A sync may store a run between the two queries.
  const failures = (await findFailures({ jobId: job.id, ...range })).flatMap((failure) =>
    byId.has(failure.runId) ? { ...failure, run: byId.get(failure.runId)! } : [],
  );
  return { job, runs, failures };
}

export { jobsOf };

export async function spansOfScopes(scopes: readonly JobScope[]): Promise<JobSpan[]> {
  const spans = [];
  for (const { job, runs } of scopes.filter(({ runs }) => runs.length > 0))
    spans.push(await loadSpans(await jobsOf(job.name), { from: runs[0]!.at, to: runs.at(-1)!.at }));
  return spans.flat();
}

/** Each job in the range that was asked for, or else in its own default window. */
export async function loadScope(jobs: readonly SummarisedJob[], range: Range): Promise<JobScope[]> {
  const scopes = [];
  for (const job of jobs) scopes.push(await loadJobScope(job, windowOf(job, range)));
  return scopes;
}

/** The whole stored history, unless a range is given, of the jobs that an error or a test concerns. */
export async function loadSubjectScope(
  jobIds: ReadonlySet<number>,
  { job, from, to }: ScopeQuery,
): Promise<JobScope[]> {
  const jobs = (await jobsOf(job)).filter(({ id }) => jobIds.has(id));
  return loadScope(jobs, { from: from ?? 0, to });
}

/** A flaky result cost no run, since its test passed in the end. */
export function costOf(failures: JobScope["failures"]): Cost {
  const failed = [
    ...new Set(failures.filter(({ flaky, run }) => !flaky && run.outcome === "failed").map(({ run }) => run)),
  ];
  const seconds = failed.reduce((sum, run) => sum + (secondsOf(run, Date.now()) ?? 0), 0);
  return {
    failedRuns: failed.length,
    reruns: failed.filter(({ wasRerun }) => wasRerun).length,
    hours: Math.round(seconds / 360) / 10,
  };
}

export const oldestFailureFirst = (scopes: readonly JobScope[]): JobScope["failures"] =>
  scopes.flatMap(({ failures }) => failures).sort((a, b) => a.at - b.at || a.id - b.id);

import type { HistoryRun } from "../run/history";
import { isCounted } from "../run/run";
import { legOf } from "./revisions";

/** The first run of a job on one revision of a PR, and the runs that its failure led to. */
export interface Attempt {
  first: HistoryRun;
  retests: HistoryRun[];
}

/** `runs` are one job's, oldest first. A run that follows a pass of the same revision is Tide's or a whim, and is
 * neither. Where a run names no revision, one that follows a failure on its PR is taken for a retest. */
export function findAttempts(runs: readonly HistoryRun[]): Attempt[] {
  const attempts: Attempt[] = [];
  const latest = new Map<string, { attempt: Attempt; hasFailed: boolean }>();
  for (const run of runs) {
    if (!isCounted(run) || run.pull === null || run.batch.length > 0) continue;
    const key = `${run.repo} ${run.pull} ${run.head} ${legOf(run)}`;
    const earlier = latest.get(key);
    const isFirst = !earlier || (run.head === null && !earlier.hasFailed);
    const attempt = isFirst ? { first: run, retests: [] } : earlier.attempt;
    if (isFirst) attempts.push(attempt);
    else if (earlier.hasFailed) attempt.retests.push(run);
    latest.set(key, { attempt, hasFailed: run.outcome === "failed" });
  }
  return attempts;
}

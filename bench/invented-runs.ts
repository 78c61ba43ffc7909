import { LISTING } from "@/lib/domain/failure/stopped-tests";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
import { UNKNOWN_REVISION } from "@/lib/domain/run/run";
import { judgeChange, type ChangeCase } from "@/lib/judge/verdict/judge-change";
import type { Split } from "@/lib/judge/verdict/split";

const never = () => false;

/** A run in the form that the judge sees. It is a periodic's, and has passed with no report, unless `fields` say otherwise.
 * Simulations make millions, and V8 is many times slower over an object that starts with a spread and then grows. */
export const inventRun = (at: number, fields: Partial<HistoryRun> = {}): HistoryRun => ({
  id: at,
  buildId: String(at),
  at,
  finishedAt: null,
  storedAt: null,
  labels: {},
  failures: [],
  errorIds: [],
  listing: LISTING.noReport,
  isUntold: false,
  likeness: String(at),
  hasReached: never,
  hasListed: never,
  type: "periodic",
  origin: "bucket",
  outcome: "passed",
  ...UNKNOWN_REVISION,
  ...fields,
});

/** What a run has if it ran one test, which failed with this error or else passed. */
export const withTest = (errorId: string | null): Partial<HistoryRun> => ({
  outcome: errorId ? "failed" : "passed",
  failures: errorId ? [{ errorId, testId: "test", isFlaky: false }] : [],
  errorIds: errorId ? [errorId] : [],
  listing: LISTING.passes,
  hasReached: () => true,
  hasListed: () => true,
});

export const inventJob = (name: string, runs: readonly HistoryRun[]): JobHistory => ({
  ...{ name, runs, type: runs[0]?.type ?? "periodic", repo: runs[0]?.repo ?? null },
  ...{ synthetic: true, renaming: null },
});

/** Judges a change to some jobs, each given as its runs. It is meant to fix `errorId`, if there is one. `isOver` saves
 * working out how many more runs would decide it. */
export function judgeRuns(jobs: readonly (readonly HistoryRun[])[], split: Split, errorId?: string, isOver = false) {
  const { otherChanges } = split;
  const change: ChangeCase = {
    landings: [split],
    jobs: jobs.map((runs, index) => ({ history: inventJob(`job-${index}`, runs), happenings: [], otherChanges })),
    otherJobs: [],
    isOver,
    error: errorId ? { errorIds: [errorId], failures: [] } : null,
  };
  return judgeChange(change);
}

import type { JobType, Revision, Run } from "./run";

/** One test's, or one run's, failing once. */
export interface RunFailure {
  errorId: string;
  /** `null` if the run failed outside any test. A renamed test has the ID of its newest name. */
  testId: string | null;
  /** The test passed on a retry in the same run. */
  isFlaky: boolean;
}

type Facts = Pick<Run, "id" | "buildId" | "at" | "finishedAt" | "storedAt" | "type" | "origin" | "outcome" | "labels">;

/** A run as its job's condensed history has it. This is the one form of the runs that the judge sees. */
export interface HistoryRun extends Readonly<Facts & Revision> {
  readonly failures: readonly RunFailure[];
  /** What failed it, without the errors of tests that passed in the end. */
  readonly errorIds: readonly string[];
  /** A letter of `LISTING`. */
  readonly listing: string;
  /** It was imported without its tests, so nothing shows which errors it had. */
  readonly isUntold: boolean;
  /** Runs of one job that share this have the same outcome, labels and listing, and reached and failed the same tests. */
  readonly likeness: string;
  /** Whether it ran a test that has failed in this job and branch. */
  hasReached(testId: string): boolean;
  /** The same, where its own report must say so. */
  hasListed(testId: string): boolean;
}

export interface JobHistory {
  name: string;
  type: JobType;
  repo: string | null;
  synthetic: boolean;
  /** Oldest first. */
  runs: readonly HistoryRun[];
  /** Its runs are all under the new name of a branch that was renamed. `lastRunId` is the last under the former. */
  renaming: { from: string; to: string; lastRunId: number } | null;
}

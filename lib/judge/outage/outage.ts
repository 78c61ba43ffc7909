import type { HistoryRun } from "@/lib/domain/run/history";
import type { Series } from "../status/series";

/** A failed run in an outage. */
export interface OutageFailure extends Pick<Series, "job" | "branch"> {
  runId: number;
  at: number;
  errorIds: readonly string[];
}

export interface OutageJudgement {
  from: number;
  to: number;
  /** Oldest first. */
  failures: OutageFailure[];
  /** The errors that its jobs had far more often inside it than outside. */
  unusualErrorIds?: string[];
}

export const outageFailureOf = (
  { job, branch }: Pick<Series, "job" | "branch">,
  { id, at, errorIds }: HistoryRun,
): OutageFailure => ({ job, branch, runId: id, at, errorIds });

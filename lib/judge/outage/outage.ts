import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import type { Series } from "../status/series";

/** What most of its jobs go on failing with for longer than this is a breakage, which someone has to fix. */
export const LONGEST_OUTAGE = { ongoing: 3 * DAY, over: 7 * DAY };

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

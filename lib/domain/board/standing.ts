import { distinct, groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { isUnexplained } from "../failure/failure-label";
import { isCounted } from "../run/run";
import type { Track, TrackRun } from "./track";

/** One or two PRs can break a job by themselves. */
const SEVERAL_PULLS = 3;
/** A pass after a single failure is an ordinary flake, and no news. */
const LEAST_TO_RECOVER = 2;
const RECOVERY_IS_NEWS = 7 * DAY;

export interface Streak {
  runs: number;
  since: number;
  /** For a job that tests PRs, how many of them had its first error. */
  pulls: number | null;
  /** The latest run's come first, and of those the commonest. */
  errorIds: string[];
}

const hasPassed = ({ outcome }: TrackRun) => outcome === "passed";

/** The failures with which these runs end, if they count against the job. */
function endingStreak(counted: readonly TrackRun[], isOfPulls: boolean): Streak | null {
  const failures = counted.slice(counted.findLastIndex(hasPassed) + 1);
  if (failures.length === 0) return null;
  const sightings = failures.flatMap((run) => run.errorIds.map((id) => ({ id, run })));
  const errors = [...groupBy(sightings, ({ id }) => id)].map(([id, own]) => ({
    id,
    runs: own.length,
    firstAt: own[0]!.run.at,
    lastAt: own.at(-1)!.run.at,
    pulls: distinct(own.flatMap(({ run }) => run.pull ?? [])).length,
  }));
  if (!isOfPulls) {
    const errorIds = errors.sort((a, b) => b.lastAt - a.lastAt || b.runs - a.runs).map(({ id }) => id);
    return { runs: failures.length, since: failures[0]!.at, pulls: null, errorIds };
  }
  // Failures that nothing explains are filed together, but are not known to share a cause.
  const shared = errors
    .filter(({ id, pulls }) => pulls >= SEVERAL_PULLS && !isUnexplained(id))
    .sort((a, b) => b.pulls - a.pulls);
  if (shared.length === 0) return null;
  const since = Math.min(...shared.map(({ firstAt }) => firstAt));
  const runs = failures.filter(({ at }) => at >= since).length;
  return { runs, since, pulls: shared[0]!.pulls, errorIds: shared.map(({ id }) => id) };
}

/** `null` unless the job is failing now. A run that neither passed nor failed ends no streak. */
export const findFailing = ({ runs, isOfPulls }: Track): Streak | null =>
  endingStreak(runs.filter(isCounted), isOfPulls);

/** The first of the passes that lately ended a streak, if no run has failed since. */
export function findRecovery({ runs, isOfPulls }: Track, newestAt: number): { since: number; after: Streak } | null {
  const counted = runs.filter(isCounted);
  const first = counted.findLastIndex((run) => !hasPassed(run)) + 1;
  const since = counted[first]?.at ?? -Infinity;
  const after = since > newestAt - RECOVERY_IS_NEWS ? endingStreak(counted.slice(0, first), isOfPulls) : null;
  return after && after.runs >= LEAST_TO_RECOVER ? { since, after } : null;
}

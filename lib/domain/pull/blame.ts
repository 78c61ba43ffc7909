import { errorOf } from "../failure/describe-error";
import { ENDINGS, labelFailure } from "../failure/failure-label";
import type { Run } from "../run/run";
import { DAY } from "@/lib/base/time";

export const CAUSES = ["known-flake", "broken-for-everyone", "likely-this-pr", "cant-tell"] as const;
export type Cause = (typeof CAUSES)[number];

/** How far from a failure, either way, other runs still say something about it. */
export const LATELY = 30 * DAY;
/** A run of failures that chance gives more often than this is not worth a name. */
const UNLIKELY = 0.05;
/** Asked of an outage, and of repeats of an error that others meet too, since a flaky job often mimics both. */
const VERY_UNLIKELY = 0.01;
const LEAST_OUTAGE = 3;
/** However bad the job usually is, nobody gets through this many failures in a row. */
const CERTAIN_OUTAGE = 20;
const OUTAGE_REACH = 7 * DAY;

const CONFLICT = errorOf(ENDINGS.conflict).id;
/** Two runs that left no trace of why they failed share nothing. */
export const NO_TRACE = labelFailure("", null).id;

/** A passed or failed run, with the errors that failed it. */
export interface Attempt extends Pick<Run, "id" | "at" | "outcome" | "pull" | "head" | "commit"> {
  errors: readonly string[];
}

/** A run of any job, outside the PR, in which an error was seen. */
export interface Sighting {
  at: number;
  pull: number | null;
  /** The same code also passed, so the error was not its fault. */
  isCleared: boolean;
}

/** One job on one branch. Both lists are oldest first. */
export interface Surroundings {
  own: readonly Attempt[];
  others: readonly Attempt[];
  sightingsOf(errorId: string): readonly Sighting[];
}

export type Finding =
  | { cause: "broken-for-everyone"; failures: number; since: number; hasEnded: boolean }
  | { cause: "likely-this-pr"; why: "conflict" }
  | { cause: "likely-this-pr"; why: "same-error" | "streak"; times: number; othersPassed: number; othersRuns: number }
  | { cause: "known-flake"; runs: number; errors: number; passedSince: boolean }
  | {
      cause: "cant-tell";
      why: "no-trace" | "unseen" | "partly-seen" | "one-other-pr";
      passedSince: boolean;
      othersPassed: number;
      othersRuns: number;
    };

const hasFailed = ({ outcome }: Attempt) => outcome === "failed";
/** Laplace's rule, so that a few clean runs do not make a failure impossible. */
const likelyRate = (hits: number, runs: number) => (hits + 1) / (runs + 2);

export const sightingsNear = (failure: Attempt, all: readonly Sighting[]): Sighting[] =>
  all.filter(({ at }) => Math.abs(at - failure.at) <= LATELY);

/** Whose fault one of a PR's failed runs is, as far as the runs around it tell. */
export function blame(failure: Attempt, { own, others, sightingsOf }: Surroundings): Finding {
  if (failure.errors.includes(CONFLICT)) return { cause: "likely-this-pr", why: "conflict" };
  const outage = outageAround(failure, others);
  if (outage) return outage;

  const errors = failure.errors.filter((id) => id !== NO_TRACE);
  const seen = new Map(errors.map((id) => [id, sightingsNear(failure, sightingsOf(id))]));
  // An error met only on one other PR, which never got past it, may be that PR's own fault.
  const isKnown = (id: string) =>
    seen.get(id)!.some(({ pull, isCleared }, _, [first]) => pull === null || isCleared || pull !== first!.pull);
  const areAllKnown = errors.length > 0 && errors.every(isKnown);
  // An earlier pass on another base clears nothing: the two may have come to conflict since.
  const clears = (run: Attempt) => run.head === failure.head && (run.at > failure.at || run.commit === failure.commit);
  const passedSince = failure.head !== null && own.some((run) => !hasFailed(run) && clears(run));

  const nearby = others.filter(({ at }) => Math.abs(at - failure.at) <= LATELY);
  const tally = { othersPassed: nearby.filter((run) => !hasFailed(run)).length, othersRuns: nearby.length };
  if (!passedSince && tally.othersPassed > 0) {
    const streak = streakAround(failure, own).filter(
      (run) => !run.errors.includes(CONFLICT) && !outageAround(run, others),
    );
    for (const id of errors) {
      const count = (runs: readonly Attempt[]) => runs.filter((run) => run.errors.includes(id)).length;
      if (isTooOften(count(streak), likelyRate(count(nearby), nearby.length), isKnown(id)))
        return { cause: "likely-this-pr", why: "same-error", times: count(streak), ...tally };
    }
    if (isTooOften(streak.length, likelyRate(nearby.length - tally.othersPassed, nearby.length), areAllKnown))
      return { cause: "likely-this-pr", why: "streak", times: streak.length, ...tally };
  }

  if (areAllKnown) {
    const runs = errors.reduce((fewest, id) => Math.min(fewest, seen.get(id)!.length), Infinity);
    return { cause: "known-flake", runs, errors: errors.length, passedSince };
  }
  const wasSeen = errors.some((id) => seen.get(id)!.length > 0);
  const why =
    errors.length === 0 ? "no-trace" : errors.some(isKnown) ? "partly-seen" : wasSeen ? "one-other-pr" : "unseen";
  return { cause: "cant-tell", why, passedSince, ...tally };
}

/** The first failure is why we are looking, so only the repeats count as evidence. */
function isTooOften(times: number, rate: number, isKnown: boolean): boolean {
  return times >= (isKnown ? 3 : 2) && rate ** (times - 1) < (isKnown ? VERY_UNLIKELY : UNLIKELY);
}

/** The failures in a row that hold this one. */
function streakAround(failure: Attempt, runs: readonly Attempt[]): Attempt[] {
  const place = runs.indexOf(failure);
  const start = runs.findLastIndex((run, index) => index < place && !hasFailed(run)) + 1;
  const end = runs.findIndex((run, index) => index > place && !hasFailed(run));
  return runs.slice(start, end < 0 ? runs.length : end);
}

/** Other people's runs were failing too, more of them in a row than the job's earlier rate explains. */
function outageAround(failure: Attempt, others: readonly Attempt[]): Finding | null {
  const place = others.findLastIndex(({ at }) => at <= failure.at) + 1;
  const streak = streakAround(failure, others.toSpliced(place, 0, failure)).filter((run) => run !== failure);
  const [first] = streak;
  const isNear = streak.some(({ at }) => Math.abs(at - failure.at) <= OUTAGE_REACH);
  if (!first || !isNear || !streak.some(({ pull }) => pull === null || pull !== first.pull)) return null;

  const earlier = others.filter(({ at }) => at < first.at && at >= first.at - LATELY);
  const usual = likelyRate(earlier.filter(hasFailed).length, earlier.length);
  const isOutage =
    streak.length >= CERTAIN_OUTAGE || (streak.length >= LEAST_OUTAGE && usual ** streak.length < VERY_UNLIKELY);
  // A PR's failure just before the others', with errors of its own, is not part of their outage.
  const isPartOfIt =
    first.at <= failure.at || streak.some(({ errors }) => errors.some((id) => failure.errors.includes(id)));
  if (!isOutage || !isPartOfIt) return null;
  const hasEnded = others.at(-1) !== streak.at(-1);
  return { cause: "broken-for-everyone", failures: streak.length, since: first.at, hasEnded };
}

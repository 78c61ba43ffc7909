import { DAY } from "@/lib/base/time";
import { oldestFirst } from "../run/run";
import {
  BRANCH,
  countBefore,
  countStartedBefore,
  hasFailed,
  isBefore,
  isBetween,
  isOwn,
  passesAround,
  seriesIndexOf,
  type CountedRun,
  type CountedRuns,
} from "./counted-runs";
import { countIndependent, type ErrorHistory } from "./error-history";

/** How far from a failure, either way, other runs still say something about it. */
export const LATELY = 30 * DAY;
/** A job's latest runs are no news if they are further away than this. */
const STREAK_REACH = 7 * DAY;

/** The runs without this PR that had an error in a row, at the time that it failed the PR. */
export interface SharedStreak {
  runs: number;
  /** The same, counting each PR once. */
  independent: number;
  /** How often the error's usual rate gives so many in a row. */
  chance: number;
  since: number;
  /** A periodic or a postsubmit is among them, so no PR's mistake explains it. */
  isOnBranch: boolean;
  /** Some of it is on this PR's own branch. A cherry-pick may carry to its branch what has broken only another. */
  isOnBase: boolean;
  hasEnded: boolean;
  /** Jobs that had it pass again, if only by leaving out the error's tests. That is no end, but a rerun can pass. */
  isJobPassing: boolean;
}

/** The failures on both sides of a failure, up to the nearest pass on each. */
export function failuresAround(runs: CountedRuns, failure: CountedRun): CountedRuns {
  const start = runs.findLastIndex((run) => isBefore(run, failure) && !hasFailed(run)) + 1;
  const end = runs.findIndex((run) => isBefore(failure, run) && !hasFailed(run));
  return runs.slice(start, end < 0 ? runs.length : end);
}

const isOnBaseOf = (failure: CountedRun, { branch }: CountedRun) =>
  !branch || !failure.branch || branch === failure.branch;

/** What one series had of an error without this PR. Its `failures` are in the streak. */
interface Part {
  series: CountedRuns;
  hits: CountedRuns;
  failures: CountedRuns;
}

/** `home` is the series of the failure. What other jobs did while that one was passing did not break it. A job counts as
 * failing after a bad day of a common flake too, so this asks something else: whether chance explains the streak. */
export function findSharedStreak(failure: CountedRun, home: CountedRuns, history: ErrorHistory): SharedStreak | null {
  const atHome = passesAround(seriesIndexOf(home).passes, failure);
  const parts = [...history.hits].map(([series, all]) => {
    const [hits, passes] = [all.filter((run) => !isOwn(run)), seriesIndexOf(series).othersPasses];
    const around = passesAround(passes, failure);
    const inRow = hits.filter((run) => isBetween(run, atHome) && isBetween(run, around));
    const failures = inRow.some(({ at }) => Math.abs(at - failure.at) <= STREAK_REACH) ? inRow : [];
    const first = failures[0] && isBefore(failures[0], failure) ? failures[0] : failure;
    const from = first.at - LATELY;
    const earlier = hits.filter((run) => run.at >= from && isBefore(run, first) && !history.inPastOutage.has(run));
    const earlierPasses = countBefore(passes, first) - countStartedBefore(passes, from);
    return { series, hits, failures, earlierRuns: earlier.length + earlierPasses, earlierHits: earlier.length };
  });
  const struck = parts.filter((part) => part.failures.length > 0);
  const failures = struck.flatMap((part) => part.failures).sort(oldestFirst);
  if (failures.length === 0) return null;

  // A job with few earlier runs is taken to meet the error about as often as all the jobs together do.
  const total = (key: "earlierRuns" | "earlierHits") => parts.reduce((sum, part) => sum + part[key], 0);
  const overall = (total("earlierHits") + 1) / (total("earlierRuns") + 2);
  const counted = new Set<string>();
  let chance = 1;
  for (const part of parts) {
    const rate = (part.earlierHits + Math.min(1, 4 * overall)) / (part.earlierRuns + 2);
    chance *= rate ** countIndependent(part.failures.filter(({ owner }) => owner === BRANCH || !counted.has(owner)));
    for (const { owner } of part.failures) counted.add(owner);
  }
  return {
    runs: failures.length,
    independent: countIndependent(failures),
    chance,
    since: failures[0]!.at,
    isOnBranch: failures.some(({ owner }) => owner === BRANCH),
    isOnBase: failures.some((run) => isOnBaseOf(failure, run)),
    // Most streaks are put down to chance, and then no later run need be looked into.
    get hasEnded() {
      return hasEnded(failure, home, history, struck);
    },
    get isJobPassing() {
      return isJobPassing(failure, home, history, struck);
    },
  };
}

function firstAfter(runs: CountedRuns, hit: CountedRun, holds: (run: CountedRun) => boolean): CountedRun | undefined {
  for (let index = countBefore(runs, hit); index < runs.length; index++) if (holds(runs[index]!)) return runs[index];
  return undefined;
}

/** Tells the runs that can show an end. A PR may hold a fix, so its run waits for the board, and while the branch itself
 * still fails, for a second PR's. A branch's does not: another error may keep its job red. */
function trustTester(failure: CountedRun, home: CountedRuns, { errorId }: ErrorHistory, struck: readonly Part[]) {
  const lastHit = struck
    .flatMap(({ series, hits }) => {
      const hit = hits.at(-1)!;
      const isOnBase = hit.owner === BRANCH && isOnBaseOf(failure, hit);
      return isOnBase && !passesAround(seriesIndexOf(series).passes, failure).next ? hit : [];
    })
    .sort(oldestFirst)
    .at(-1);
  const isConfirmed = lastHit !== undefined && haveTwoPassed(home, lastHit);
  const isHeldBack = (run: CountedRun) =>
    lastHit !== undefined && !isOwn(run) && (isBefore(run, lastHit) || !isConfirmed);
  return (run: CountedRun) => run.owner === BRANCH || !(run.stillFailing?.includes(errorId) || isHeldBack(run));
}

function haveTwoPassed(home: CountedRuns, since: CountedRun): boolean {
  const { othersPasses } = seriesIndexOf(home);
  const first = othersPasses[countBefore(othersPasses, since)];
  return firstAfter(othersPasses, since, ({ owner }) => owner !== first!.owner) !== undefined;
}

/** The board waits for a clean run, which never comes once the error's tests are removed. So it is also enough that two
 * other PRs have passed since the last hit anywhere, or that a branch's job has begun to. */
function isJobPassing(failure: CountedRun, home: CountedRuns, history: ErrorHistory, struck: readonly Part[]): boolean {
  if (firstAfter(seriesIndexOf(home).passes, failure, trustTester(failure, home, history, struck))) return true;
  const lastHit = struck
    .map(({ hits }) => hits.at(-1)!)
    .reduce((a, b) => (isBefore(a, b) ? b : a), history.hits.get(home)!.at(-1) ?? failure);
  if (haveTwoPassed(home, lastHit)) return true;
  return struck.some(({ series, hits }) => {
    const next = firstAfter(seriesIndexOf(series).passes, hits.at(-1)!, ({ owner }) => owner === BRANCH);
    return next && isBefore(lastHit, next);
  });
}

/** Authors who were told to wait do not rerun, so a presubmit may never show the end by itself. It has ended once the
 * PR's own series has recovered, or every other that had it, or any of them with no hit anywhere since.
 * Only a clean run shows that: a pass may have skipped the error's tests, and a failed run may have passed them. */
function hasEnded(failure: CountedRun, home: CountedRuns, history: ErrorHistory, struck: readonly Part[]): boolean {
  // Outside tests, nothing shows that a failed run got as far as the error.
  const isInTests = [failure, ...struck.map(({ failures }) => failures.at(-1)!)].every((hit) =>
    hit.failures.some(({ errorId, testId }) => errorId === history.errorId && testId !== null),
  );
  const isClean = (run: CountedRun) => (isInTests || !hasFailed(run)) && run.countsAs(history.errorId) === "clean";
  const isTrusted = trustTester(failure, home, history, struck);
  const hasRecovered = (series: CountedRuns, hit: CountedRun) =>
    firstAfter(series, hit, (run) => (series === home || !isOwn(run)) && isTrusted(run) && isClean(run));
  const lastAtHome = struck.find(({ series }) => series === home)?.failures.at(-1);
  if (hasRecovered(home, lastAtHome && isBefore(failure, lastAtHome) ? lastAtHome : failure)) return true;
  if (struck.every(({ series, failures }) => hasRecovered(series, failures.at(-1)!))) return true;
  const lists = [history.hits.get(home)!, ...struck.map(({ failures }) => failures)];
  const lastHits = lists.flatMap((runs) => runs.at(-1) ?? []);
  // A series that was clean already while others still failed says nothing about them.
  return struck.some(({ series, hits }) => {
    const next = firstAfter(series, hits.at(-1)!, (run) => !isOwn(run) && isClean(run));
    return next && lastHits.every((hit) => isBefore(hit, next)) && hasRecovered(series, hits.at(-1)!);
  });
}

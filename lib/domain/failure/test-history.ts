import { groupBy } from "@/lib/base/collections";
import type { Counts } from "@/lib/stats/counts";
import { countBetween, isPresent, type Presence } from "../run/presence";
import { isListed } from "./stopped-tests";

/** What became of one test in each of a list of runs. Each takes one byte, since a grid can hold millions. */
export type Cells = Uint8Array;
export const CELL = { notRun: 0, passed: 1, failed: 2, flaky: 3 } as const;

/** Worst first. */
export const TEST_KINDS = ["broken", "broken-in-job", "flaky", "recovered", "intermittent", "rare"] as const;
export const FLAKE_EVIDENCE = ["same-run", "same-revision", "same-head"] as const;
export type TestKind = (typeof TEST_KINDS)[number];
export type FlakeEvidence = (typeof FLAKE_EVIDENCE)[number];

interface Diagnosis {
  kind: TestKind;
  evidence: FlakeEvidence | null;
  /** The place of the streak's first run, if it is broken. */
  since: number | null;
}

const LEAST_STREAK = 3;
/** A streak that the test's earlier failure rate would give more often than this is just more of the same. */
const STREAK_CHANCE = 0.05;
const RARE_RATE = 0.05;
/** An outage among stray failures: it is this long, holds this share of them all, and this many chances followed it. */
const OUTAGE = { failures: 5, share: 0.8, chancesAfter: 10 };

/** A flaky result includes a failure, so it counts as failed here. */
export function countCells(cells: ArrayLike<number>): Counts & { flaky: number } {
  const seen = new Int32Array(4);
  for (let index = 0; index < cells.length; index++) seen[cells[index]!]!++;
  return { passed: seen[CELL.passed]!, failed: seen[CELL.failed]! + seen[CELL.flaky]!, flaky: seen[CELL.flaky]! };
}

export interface TestFailure {
  /** The place of its run in the history of a job and branch. */
  place: number;
  pull: number | null;
  errorId: string;
  /** What shows that the test also passed on this code, at whatever time. */
  evidence: FlakeEvidence | null;
  /** Its run collapsed, so the failure says little about the test. */
  collapsed: boolean;
}

/** One test's results in the runs of a job and branch from `start` up to `end`. */
export interface TestResults {
  start: number;
  end: number;
  /** A letter for every run, which is `p` if it passed. */
  outcomes: string;
  /** A letter of `LISTING` for every run. */
  listings: string;
  presence: Presence;
  /** Oldest first, flaky results included. */
  failures: readonly TestFailure[];
}

/** The index of the first failure since which the test has failed every time. */
function streakStart({ end, outcomes, presence, failures }: TestResults): number {
  let first = failures.length;
  for (let place = end - 1; first > 0; place--) {
    const failure = failures[first - 1]!;
    if (failure.place === place && failure.evidence !== "same-run") first--;
    // A run that passed without the test ends a streak too: the test is not failing the job any more.
    else if (outcomes[place] === "p" || isPresent(presence, place)) break;
  }
  return first;
}

export const isStillFailing = (results: TestResults): boolean => streakStart(results) < results.failures.length;

/** The place of the run since which the test has failed every time, if it is broken. */
export function findBreakage(results: TestResults): number | null {
  const { start, presence, failures } = results;
  if (failures.length < LEAST_STREAK) return null;
  const first = streakStart(results);
  const streak = failures.slice(first);
  if (!isStreak(streak)) return null;
  const failedEarlier = failures.slice(0, first).filter(({ evidence }) => evidence !== "same-run").length;
  const earlierRate = failedEarlier / Math.max(1, countBetween(presence, start, streak[0]!.place));
  return earlierRate ** streak.length < STREAK_CHANCE ? streak[0]!.place : null;
}

/** Jobs that run every few days take a week to show a streak. A test is also broken if its jobs' latest runs together
 * make one, with an error that it never had before. Gives, for each job in that streak, the place where it began. */
export function findBreakageAcross<Results extends TestResults>(jobs: readonly Results[]) {
  const streakStarts = jobs.map(streakStart);
  if (jobs.filter(({ failures }, job) => streakStarts[job]! < failures.length).length < 2) return [];
  const ruledOut = new Set<string>();
  jobs.forEach(({ failures }, job) =>
    failures.forEach(
      ({ errorId, collapsed }, index) => (collapsed || index < streakStarts[job]!) && ruledOut.add(errorId),
    ),
  );
  const latest = jobs.flatMap((results, job) =>
    results.failures
      .slice(streakStarts[job])
      .flatMap((failure) => (ruledOut.has(failure.errorId) ? [] : { results, ...failure })),
  );
  const streak = [...groupBy(latest, ({ errorId }) => errorId).values()].find(isStreak);
  const byJob = [...groupBy(streak ?? [], ({ results }) => results)];
  return byJob.length > 1 ? byJob.map(([results, own]) => ({ results, since: own[0]!.place })) : [];
}

/** Whether nearly all of a test's failures lie in one stretch in which it mostly failed, and it has seldom failed since. */
function isOverOutage(results: TestResults): boolean {
  const { start, end, outcomes, listings, presence, failures } = results;
  if (failures.length < OUTAGE.failures || isStillFailing(results)) return false;
  // Some jobs write JUnit only when a test fails, so that a passed run without any is the only sign of a pass.
  const hasPassed = countBetween(presence, start, end) > failures.length;
  function chances(from: number, to: number): number {
    let count = countBetween(presence, from, to);
    for (let place = from; !hasPassed && place < to; place++)
      if (outcomes[place] === "p" && !isListed(listings[place]!)) count++;
    return count;
  }
  // Kadane's rule finds the stretch in which failures outnumber passes by the most.
  let best = { first: 0, last: 0, lead: 0 };
  for (let last = 0, first = 0, lead = 0; last < failures.length; last++) {
    if (last > 0) lead -= chances(failures[last - 1]!.place + 1, failures[last]!.place);
    if (lead <= 0) [first, lead] = [last, 0];
    if (++lead > best.lead) best = { first, last, lead };
  }
  const [earlier, later] = [failures.slice(0, best.first), failures.slice(best.last + 1)];
  const chancesAfter = chances(failures[best.last]!.place + 1, end);
  return (
    best.lead >= OUTAGE.failures &&
    best.last - best.first + 1 >= OUTAGE.share * failures.length &&
    isStreak(failures.slice(best.first, best.last + 1)) &&
    [...earlier, ...later].every(({ evidence }) => evidence === null) &&
    chancesAfter >= OUTAGE.chancesAfter &&
    later.length < RARE_RATE * chancesAfter
  );
}

/** What kind of trouble a test is in. */
export function diagnoseResults(results: TestResults): Diagnosis {
  const { start, end, presence, failures } = results;
  const since = findBreakage(results);
  if (since !== null) return { kind: "broken", evidence: null, since };

  const own = failures.filter(({ collapsed }) => !collapsed);
  // A test that has not passed since may have been broken by something outside the code, such as a cloud or a mirror.
  const outlived = failures.slice(0, streakStart(results)).filter(({ collapsed }) => !collapsed);
  const evidence = FLAKE_EVIDENCE.find((kind) => outlived.some((failure) => failure.evidence === kind)) ?? null;
  // An outage also gives one revision both results, so it is ruled out first.
  if (evidence !== "same-run" && isStreak(failures)) {
    const [first, next] = [failures[0]!.place, failures.at(-1)!.place + 1];
    const isUnbroken = countBetween(presence, first, next) === failures.length;
    if ((isUnbroken && countBetween(presence, next, end) > 0) || isOverOutage(results))
      return { kind: "recovered", evidence: null, since };
  }
  if (evidence) return { kind: "flaky", evidence, since };
  if (own.length < LEAST_STREAK) return { kind: "rare", evidence, since };

  // Some tests are reported only when they fail.
  const ran = countBetween(presence, start, end);
  const chances = failures.length < ran ? ran : end - start;
  return { kind: own.length < RARE_RATE * chances ? "rare" : "intermittent", evidence, since };
}

/** Failures on a single PR say something about that PR, not about the test. */
const isStreak = (failures: readonly TestFailure[]) =>
  failures.length >= LEAST_STREAK && failures.some(({ pull }) => pull === null || pull !== failures[0]!.pull);

const LETTERS = "npfk";

/** Each stretch of equal cells as a letter and its length: `p12f1n3`. */
export function encodeCells(cells: Cells): string {
  let text = "";
  for (let start = 0, end = 1; start < cells.length; end++) {
    if (cells[end] === cells[start]) continue;
    text += `${LETTERS[cells[start]!]}${end - start}`;
    start = end;
  }
  return text;
}

export function decodeCells(text: string): Cells {
  return Uint8Array.from(
    [...text.matchAll(/(\D)(\d+)/g)].flatMap(([, letter, length]) =>
      Array<number>(Number(length)).fill(LETTERS.indexOf(letter!)),
    ),
  );
}

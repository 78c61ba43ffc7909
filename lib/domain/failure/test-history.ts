import type { Counts } from "@/lib/stats/counts";
import { groupBy } from "@/lib/base/collections";
import { countBetween, isPresent, type Presence } from "../run/presence";
import { revisionKey, type Run } from "../run/run";

/** What became of one test in each of a list of runs. A byte for each, since a grid can hold millions. */
export type Cells = Uint8Array;
export const CELL = { notRun: 0, passed: 1, failed: 2, flaky: 3 } as const;

/** Worst first. */
export const TEST_KINDS = ["broken", "flaky", "recovered", "intermittent", "rare"] as const;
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

/** A flaky result is a sighting of the failure, so it counts as failed here. */
export function countCells(cells: ArrayLike<number>): Counts & { flaky: number } {
  const seen = new Int32Array(4);
  for (let index = 0; index < cells.length; index++) seen[cells[index]!]!++;
  return { passed: seen[CELL.passed]!, failed: seen[CELL.failed]! + seen[CELL.flaky]!, flaky: seen[CELL.flaky]! };
}

export interface TestFailure {
  /** Of its run, in the history of a job and branch. */
  place: number;
  pull: number | null;
  /** That the test also passed on this code, at whatever time. */
  evidence: FlakeEvidence | null;
}

/** One test's results in the runs of a job and branch from `start` up to `end`. */
export interface TestResults {
  start: number;
  end: number;
  /** Of every run: `p` if it passed. */
  outcomes: string;
  presence: Presence;
  /** Oldest first, flaky results included. */
  failures: readonly TestFailure[];
}

/** For a test that ran and failed at some places in these runs, finds the evidence for each failure. */
export function evidenceFinder(runs: readonly Run[]) {
  const kinds = [["same-revision", revisionKey] as const, ["same-head", ({ head }: Run) => head] as const].map(
    ([evidence, keyOf]) => {
      const keys = runs.map(keyOf);
      const groups = groupBy(keys.keys(), (place) => keys[place]);
      return { evidence, siblings: keys.map((key) => (key === null ? undefined : groups.get(key))) };
    },
  );
  return (presence: Presence, failed: ReadonlySet<number>) => {
    const answers = new Map<number[], boolean>();
    function passedIn(places: number[] | undefined) {
      if (places && !answers.has(places))
        answers.set(
          places,
          places.some((place) => !failed.has(place) && isPresent(presence, place)),
        );
      return places && answers.get(places);
    }
    return (place: number) => kinds.find(({ siblings }) => passedIn(siblings[place]))?.evidence ?? null;
  };
}

/** The place of the run since which the test has failed every time, if it is broken. */
export function findBreakage({ start, end, outcomes, presence, failures }: TestResults): number | null {
  if (failures.length < LEAST_STREAK) return null;
  let first = failures.length;
  for (let place = end - 1; first > 0; place--) {
    const failure = failures[first - 1]!;
    if (failure.place === place && failure.evidence !== "same-run") first--;
    // A run that passed without the test ends a streak too: the test is not failing the job any more.
    else if (outcomes[place] === "p" || isPresent(presence, place)) break;
  }
  const streak = failures.slice(first);
  if (!isStreak(streak)) return null;
  const failedEarlier = failures.slice(0, first).filter(({ evidence }) => evidence !== "same-run").length;
  const earlierRate = failedEarlier / Math.max(1, countBetween(presence, start, streak[0]!.place));
  return earlierRate ** streak.length < STREAK_CHANCE ? streak[0]!.place : null;
}

/** What kind of trouble a test is in. */
export function diagnoseResults(results: TestResults): Diagnosis {
  const { start, end, presence, failures } = results;
  const since = findBreakage(results);
  if (since !== null) return { kind: "broken", evidence: null, since };

  const evidence = FLAKE_EVIDENCE.find((kind) => failures.some((failure) => failure.evidence === kind)) ?? null;
  // An outage also gives one revision both results, so it is ruled out first.
  if (evidence !== "same-run" && isStreak(failures)) {
    const [first, next] = [failures[0]!.place, failures.at(-1)!.place + 1];
    if (countBetween(presence, first, next) === failures.length && countBetween(presence, next, end) > 0)
      return { kind: "recovered", evidence: null, since };
  }
  if (evidence) return { kind: "flaky", evidence, since };
  if (failures.length < LEAST_STREAK) return { kind: "rare", evidence, since };

  // Some tests are reported only when they fail.
  const ran = countBetween(presence, start, end);
  const chances = failures.length < ran ? ran : end - start;
  return { kind: failures.length < RARE_RATE * chances ? "rare" : "intermittent", evidence, since };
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

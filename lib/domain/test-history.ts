import type { Counts } from "../stats/counts";
import { groupBy } from "./collections";
import { revisionKey, type Run } from "./run";

/** What became of one test in each of a list of runs. A byte for each, since a grid can hold millions. */
export type Cells = Uint8Array;
export const CELL = { notRun: 0, passed: 1, failed: 2, flaky: 3 } as const;

/** Worst first. */
export const TEST_KINDS = ["broken", "flaky", "recovered", "intermittent", "rare"] as const;
export const FLAKE_EVIDENCE = ["same-run", "same-revision", "same-head"] as const;
export type TestKind = (typeof TEST_KINDS)[number];
export type FlakeEvidence = (typeof FLAKE_EVIDENCE)[number];

export interface Diagnosis {
  kind: TestKind;
  evidence: FlakeEvidence | null;
  /** The first run of the streak, if it is broken. */
  since: Run | null;
}

const LEAST_STREAK = 3;
/** A streak that the test's earlier failure rate would give more often than this is just more of the same. */
const STREAK_CHANCE = 0.05;
const RARE_RATE = 0.05;

/** A flaky result is a sighting of the failure, so it counts as failed here. */
export function countCells(cells: Iterable<number>): Counts & { flaky: number } {
  const counts = { passed: 0, failed: 0, flaky: 0 };
  for (const cell of cells) {
    if (cell !== CELL.notRun) counts[cell === CELL.passed ? "passed" : "failed"]++;
    if (cell === CELL.flaky) counts.flaky++;
  }
  return counts;
}

/** What kind of trouble a test is in, from its results in the runs of one job and branch, oldest first. */
export function diagnoseTest(runs: readonly Run[], cells: Cells): Diagnosis {
  // A run that passed without the test ends a streak: the test is not failing the job any more.
  const start =
    runs.findLastIndex(
      (run, index) => cells[index] !== CELL.failed && (cells[index] !== CELL.notRun || run.outcome === "passed"),
    ) + 1;
  const streak = runs.filter((_, index) => index >= start && cells[index] === CELL.failed);
  const earlier = countCells(cells.subarray(0, start));
  const earlierRate = (earlier.failed - earlier.flaky) / Math.max(1, earlier.passed + earlier.failed);
  if (isStreak(streak) && earlierRate ** streak.length < STREAK_CHANCE)
    return { kind: "broken", evidence: null, since: streak[0]! };
  if (cells.includes(CELL.flaky)) return { kind: "flaky", evidence: "same-run", since: null };

  const results = runs.flatMap((run, index) => (cells[index] === CELL.notRun ? [] : { run, cell: cells[index]! }));
  const failures = results.filter(({ cell }) => cell === CELL.failed);
  // An outage also gives one revision both results, so it is ruled out first.
  const wereInARow = results.indexOf(failures.at(-1)!) - results.indexOf(failures[0]!) === failures.length - 1;
  if (wereInARow && isStreak(failures.map(({ run }) => run)) && results.at(-1)!.cell === CELL.passed)
    return { kind: "recovered", evidence: null, since: null };

  const isMixedOn = (keyOf: (run: Run) => string | null) =>
    [...groupBy(results, ({ run }) => keyOf(run))].some(
      ([key, same]) => key !== null && new Set(same.map(({ cell }) => cell)).size > 1,
    );
  const evidence = isMixedOn(revisionKey) ? "same-revision" : isMixedOn(({ head }) => head) ? "same-head" : null;
  if (evidence) return { kind: "flaky", evidence, since: null };

  // Some tests are reported only when they fail.
  const chances = failures.length < results.length ? results.length : runs.length;
  const isRare = failures.length < LEAST_STREAK || failures.length < RARE_RATE * chances;
  return { kind: isRare ? "rare" : "intermittent", evidence, since: null };
}

/** Failures on a single PR say something about that PR, not about the test. */
const isStreak = (runs: readonly Run[]) =>
  runs.length >= LEAST_STREAK && runs.some(({ pull }) => pull === null || pull !== runs[0]!.pull);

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

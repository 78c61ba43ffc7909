import { shortHash } from "@/lib/base/hash";
import { rememberOfJob } from "@/lib/db/job-memory";
import type { Job } from "@/lib/db/jobs";
import { absenceFinder, keepStopped, LISTING, listingOf } from "@/lib/domain/failure/stopped-tests";
import { CELL, countCells, type Cells } from "@/lib/domain/failure/test-history";
import { presenceAt } from "@/lib/domain/run/presence";
import { countOutcomes, isCounted, type Run } from "@/lib/domain/run/run";
import { isSuiteNode } from "@/lib/domain/run/test-identity";
import { runsOn } from "@/lib/domain/verdict/placement";
import { passRate } from "@/lib/stats/counts";
import { loadTestTable, type TestTable } from "../failure/test-table";
import type { PlacedJob } from "../change/place-change";

/** So many of the last failed runs before a change show whether a whole table of tests is worth reading. */
const PROBED_RUNS = 30;

/** The counted runs of each side, oldest first. */
export interface Sides {
  before: readonly Run[];
  after: readonly Run[];
}

/** A test that ran before a change, and that the latest runs after it lack. */
export interface DroppedTest {
  id: string;
  name: string;
  since: number;
  /** It failed in some run before the change. */
  wasFailing: boolean;
  hasPassedWithout: boolean;
}

function listingsOf(runs: readonly Run[], { rows, listed }: TestTable): string {
  const [tests, failures] = [new Int32Array(runs.length), new Int32Array(runs.length)];
  for (const { test, cells } of rows.values()) {
    if (isSuiteNode(test.name)) continue;
    cells.forEach((cell, place) => {
      if (cell !== CELL.notRun) tests[place]!++;
      if (cell === CELL.failed || cell === CELL.flaky) failures[place]!++;
    });
  }
  return runs
    .map(({ id }, place) => (listed.has(id) ? listingOf(tests[place]!, failures[place]!) : LISTING.noReport))
    .join("");
}

const presenceOf = (cells: Cells) => presenceAt([...cells.keys()].filter((place) => cells[place] !== CELL.notRun));

/** `table` holds the runs of both sides. Failed runs may have been cut short, so they stop only a test that none of the
 * runs after has reached. */
export function findDroppedTests(table: TestTable, { before, after }: Sides): DroppedTest[] {
  const runs = [...before, ...after];
  const outcomes = runs.map(({ outcome }) => outcome[0]).join("");
  const findAbsence = absenceFinder({ outcomes, listings: listingsOf(runs, table), end: runs.length });
  const tests = [...table.rows].map(([id, { test, cells }]) => ({
    ...{ id, name: test.name, cells },
    first: cells.findIndex(Boolean),
  }));
  // Where the runs after list only other tests, the whole suite was renamed or replaced, and no one test was dropped.
  const listedAfter = tests.filter(({ cells }) => cells.findLastIndex(Boolean) >= before.length);
  if (listedAfter.length > 0 && listedAfter.every(({ first }) => first >= before.length)) return [];
  const absent = tests.flatMap((test) => {
    const absence = test.first < before.length && !test.cells.at(-1) && findAbsence(presenceOf(test.cells));
    if (!absence || after.length === 0) return [];
    const isMissed = absence.hasPassedWithout || absence.lastRan < before.length;
    return isMissed ? { ...test, absence, failures: countCells(test.cells).failed } : [];
  });
  return keepStopped(absent, tests).map(({ id, name, cells, absence: { since, hasPassedWithout } }) => ({
    ...{ id, name, since: runs[since]!.at, hasPassedWithout },
    wasFailing: countCells(cells.subarray(0, before.length)).failed > 0,
  }));
}

/** The dropped tests that failed before, and so make the side after look better than it is. */
export function findFlatteringTests(job: Job, sides: Sides): Promise<readonly DroppedTest[]> {
  const runIds = [sides.before, sides.after].map((side) => side.map(({ id }) => id));
  return rememberOfJob(job, `flattering tests ${shortHash(runIds)}`, async () => {
    const failed = sides.before.filter(({ outcome }) => outcome === "failed").slice(-PROBED_RUNS);
    if (failed.length === 0 || sides.after.length === 0) return [];
    const probe = await loadTestTable([...failed, sides.after.at(-1)!]);
    if (![...probe.rows.values()].some(({ cells }) => cells.includes(CELL.failed) && !cells.at(-1))) return [];
    const table = await loadTestTable([...sides.before, ...sides.after]);
    return findDroppedTests(table, sides).filter(({ wasFailing }) => wasFailing);
  });
}

/** Those of a job's comparison, if it passes more often after than before. */
export async function findStoppedInJob({ job, runs, obstacle }: PlacedJob): Promise<DroppedTest[]> {
  const [before, after] = [runsOn("before", runs).filter(isCounted), runsOn("after", runs).filter(isCounted)];
  if (obstacle || (passRate(countOutcomes(after)) ?? 0) <= (passRate(countOutcomes(before)) ?? 1)) return [];
  return (await findFlatteringTests(job, { before, after })).filter(({ hasPassedWithout }) => hasPassedWithout);
}

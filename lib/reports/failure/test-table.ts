import { statusAt } from "@/lib/db/packing";
import { findCases, findPackedTests, findSpellings, type PackedTests, type TestCase } from "@/lib/db/test-results";
import { distinct } from "@/lib/base/collections";
import type { Run } from "@/lib/domain/run/run";
import { CELL, type Cells } from "@/lib/domain/failure/test-history";

/** Looked up once, since a table can hold millions. */
const CELL_OF_CODE = Uint8Array.of(0, 1, 2).map((code, _, codes) => CELL[statusAt(codes, code)]);

export interface TestRow {
  /** Its newest spelling. */
  test: TestCase;
  cells: Cells;
}

export interface TestTable {
  /** By test ID. */
  rows: Map<string, TestRow>;
  cases: Map<number, TestCase>;
  /** The IDs of the runs that have JUnit, even if they skipped every test. */
  listed: Set<number>;
}

/** What became of each test in each of these runs. `wanted` spares the memory of the rows that are not needed. */
export async function loadTestTable(
  runs: readonly Pick<Run, "id">[],
  wanted: (test: TestCase) => boolean = () => true,
): Promise<TestTable> {
  const packed = await findPackedTests(runs.map(({ id }) => id));
  return tableOf(runs, packed, await findCases(listsIn(packed).flat()), wanted);
}

/** The same for only the tests that failed, whose names are all that it reads. `lists` hold the cases of all. */
export async function loadFailingTable(runs: readonly Pick<Run, "id">[]) {
  const packed = await findPackedTests(runs.map(({ id }) => id));
  const failed = new Set<number>();
  for (const { caseIds, statuses } of packed.values())
    for (let index = 0; index < statuses.length; index++)
      if (CELL_OF_CODE[statuses[index]!] !== CELL.passed) failed.add(caseIds[index]!);
  const spellings = await findSpellings([...(await findCases(failed)).values()].map(({ testId }) => testId));
  const { rows } = tableOf(runs, packed, new Map(spellings.map((test) => [test.id, test])), () => true);
  return { rows, lists: listsIn(packed) };
}

const listsIn = (packed: ReadonlyMap<number, PackedTests>) =>
  distinct([...packed.values()].map(({ caseIds }) => caseIds));

function tableOf(
  runs: readonly Pick<Run, "id">[],
  packed: ReadonlyMap<number, PackedTests>,
  cases: Map<number, TestCase>,
  wanted: (test: TestCase) => boolean,
): TestTable {
  const rows = new Map<string, TestRow>();
  function rowOf(caseId: number) {
    const test = cases.get(caseId);
    if (!test || !wanted(test)) return undefined;
    const row = rows.get(test.testId) ?? { test, cells: new Uint8Array(runs.length) };
    rows.set(test.testId, row);
    return { row, test };
  }
  const rowsOfList = new Map(listsIn(packed).map((caseIds) => [caseIds, caseIds.map(rowOf)]));
  runs.forEach(({ id }, column) => {
    const tests = packed.get(id);
    if (!tests) return;
    const entries = rowsOfList.get(tests.caseIds)!;
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index];
      if (!entry) continue;
      entry.row.test = entry.test;
      // A test may have a result on each of several hosts, and the worst stands.
      const { cells } = entry.row;
      if (cells[column] === CELL.failed) continue;
      const cell = CELL_OF_CODE[tests.statuses[index]!]!;
      if (cell !== CELL.passed || cells[column] === CELL.notRun) cells[column] = cell;
    }
  });
  return { rows, cases, listed: new Set(packed.keys()) };
}

import type { BreakdownRow } from "@/lib/contracts/breakdown";
import { findErrorTitles, findFailures, findFailuresSaying } from "@/lib/db/failures";
import { rememberOfJob } from "@/lib/db/job-memory";
import type { Job } from "@/lib/db/jobs";
import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Run } from "@/lib/domain/run/run";
import { CELL, countCells } from "@/lib/domain/failure/test-history";
import { TRENDS, trendOf, type Trend } from "@/lib/domain/verdict/trend";
import { total, type Counts } from "@/lib/stats/counts";
import { decideVerdict } from "@/lib/stats/verdict";
import { loadTestTable, type TestTable } from "../failure/test-table";
import { findDroppedTests, type Sides } from "./stopped-tests";

function rowOf(id: string, title: string, before: Counts, after: Counts, trend?: Trend): BreakdownRow {
  const verdict = trend === "no-longer-run" ? "no-data" : decideVerdict(before, after);
  const shareOf = (side: Counts) => ({ hit: side.failed, runs: total(side) });
  return {
    id,
    title,
    declared: false,
    before: shareOf(before),
    after: shareOf(after),
    verdict,
    trend: trend ?? trendOf({ before, after, verdict }),
  };
}

const mostTellingFirst = (rows: BreakdownRow[]) =>
  rows.sort(
    (a, b) =>
      Number(b.declared) - Number(a.declared) ||
      b.before.hit + b.after.hit - (a.before.hit + a.after.hit) ||
      TRENDS.indexOf(a.trend) - TRENDS.indexOf(b.trend) ||
      (a.title < b.title ? -1 : 1),
  );

/** What became of each error and each failing test, from one side to the other. */
export async function compareErrorsAndTests(job: Job, sides: Sides, declaredError: string | undefined) {
  const runIds = [sides.before, sides.after].map((side) => side.map(({ id }) => id));
  const rows = await rememberOfJob(job, `breakdown ${shortHash(runIds)}`, () => countErrorsAndTests(sides));
  const errors = rows.flatMap(({ error }) => error ?? []);
  const titles = await findErrorTitles(errors.map(({ id }) => id));
  const declared = new Set(
    declaredError === undefined ? [] : (await findFailuresSaying(job, declaredError)).map(({ errorId }) => errorId),
  );
  return {
    errors: mostTellingFirst(
      errors.map((row) => ({ ...row, title: titles.get(row.id)!, declared: declared.has(row.id) })),
    ),
    tests: mostTellingFirst(rows.flatMap(({ test }) => test ?? [])),
  };
}

/** Errors are left untitled, since other jobs share their titles. */
async function countErrorsAndTests(sides: Sides): Promise<{ error?: BreakdownRow; test?: BreakdownRow }[]> {
  const runs = [...sides.before, ...sides.after];
  const table = await loadTestTable(runs);
  const stopped = new Set(findDroppedTests(table, sides).map(({ id }) => id));
  const wereListed = listsTests(sides.before, table);
  const tests = [...table.rows].flatMap(([id, { test, cells }]) => {
    const [before, after] = [
      countCells(cells.subarray(0, sides.before.length)),
      countCells(cells.subarray(sides.before.length)),
    ];
    if (before.failed + after.failed === 0 && !stopped.has(id)) return [];
    if (isListedOnlyWhenFailing(cells, runs, table))
      return rowOf(id, test.name, countOn(sides.before, before.failed), countOn(sides.after, after.failed));
    return rowOf(
      id,
      test.name,
      before,
      after,
      stopped.has(id) ? "no-longer-run" : total(before) === 0 && wereListed ? "newly-run" : undefined,
    );
  });

  const byError = groupBy(await findFailures({ runIds: runs.map(({ id }) => id) }), ({ errorId }) => errorId);
  const idsBefore = new Set(sides.before.map(({ id }) => id));
  const errors = [...byError].map(([id, failures]) => {
    const hits = distinct(failures.map(({ runId }) => runId));
    const hitsBefore = hits.filter((runId) => idsBefore.has(runId)).length;
    const wentWithItsTests = failures.every(({ caseId }) => stopped.has(table.cases.get(caseId ?? 0)?.testId ?? ""));
    const [before, after] = [countOn(sides.before, hitsBefore), countOn(sides.after, hits.length - hitsBefore)];
    return rowOf(id, "", before, after, wentWithItsTests ? "no-longer-run" : undefined);
  });
  return [...errors.map((error) => ({ error })), ...tests.map((test) => ({ test }))];
}

const countOn = (side: readonly Run[], failed: number) => ({ failed, passed: side.length - failed });

/** A test that is never seen to pass could have failed in any run, if the job passes without listing it. */
function isListedOnlyWhenFailing(cells: Uint8Array, runs: readonly Run[], table: TestTable): boolean {
  if (cells.includes(CELL.passed)) return false;
  const [first, last] = [cells.findIndex(Boolean), cells.findLastIndex(Boolean)];
  const passedWithout = runs.some(
    ({ outcome }, index) => outcome === "passed" && index > first && index < last && !cells[index],
  );
  return passedWithout || !listsTests(runs, table);
}

/** A failed run may have been cut short, and some jobs list their tests only when they fail. So that a test is absent
 * from a side means something only if most of the side's passes, where it has any, list tests. */
function listsTests(side: readonly Run[], { listed }: TestTable): boolean {
  const passes = side.filter(({ outcome }) => outcome === "passed");
  const isListed = ({ id }: Run) => listed.has(id);
  return passes.length > 0 ? passes.filter(isListed).length > passes.length / 2 : side.some(isListed);
}

import type { Change } from "@/lib/config";
import { findFailures, findFailuresSaying } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findCases } from "@/lib/db/test-results";
import type { Standing } from "@/lib/domain/verdict/words/standing";
import type { Pool } from "@/lib/domain/verdict/pool";
import { loadTestTable } from "../failure/test-table";
import type { Part } from "./overall-notes";
import { findFlatteringTests, type Sides } from "../comparison/stopped-tests";

/** How far a change's overall verdict rests on tests that stopped running. `parts` are those of the jobs that count. */
export async function findFlattery(
  { error }: Change,
  { verdict }: Pool,
  parts: readonly Part[],
): Promise<Pick<Standing, "testsStopped" | "flattering">> {
  if (verdict === "regressed" || verdict === "no-data") return { testsStopped: false, flattering: [] };
  if (error === undefined) {
    const tests = parts.flatMap(({ comparison }) => comparison.stoppedTests);
    return {
      testsStopped: false,
      flattering: onceEach(tests.map((test) => ({ ...test, since: Date.parse(test.since) }))),
    };
  }
  const compared = parts.filter(({ before, runs }) => before.failed > 0 && runs.after.length > 0);
  if (verdict === "improved" && (await neverReachedTests(compared, error)))
    return { testsStopped: true, flattering: [] };
  const found = [];
  for (const { placement, runs } of compared) found.push(await findDroppedWithError(placement.job, runs, error));
  const tests = found.flatMap(({ tests }) => tests);
  // A few runs that were cut short are no news while the verdict is still open.
  const isTold = verdict === "improved" || tests.some(({ hasPassedWithout }) => hasPassedWithout);
  return {
    testsStopped: isTold && found.length > 0 && found.every(({ areAll }) => areAll),
    flattering: isTold ? onceEach(tests) : [],
  };
}

/** Every run after failed before it came to the tests that had the error, so none of them could have shown it. */
async function neverReachedTests(parts: readonly Part[], error: string): Promise<boolean> {
  if (parts.some(({ runs }) => runs.after.some(({ outcome }) => outcome === "passed"))) return false;
  for (const { placement, runs } of parts) {
    const testIds = await findTestsWithError(placement.job, runs, error);
    if (testIds.size === 0 || testIds.has(undefined)) return false;
    if ((await loadTestTable(runs.after, ({ testId }) => testIds.has(testId))).rows.size > 0) return false;
  }
  return parts.length > 0;
}

const onceEach = <Test extends { id: string }>(tests: Test[]) => [
  ...new Map(tests.map((test) => [test.id, test])).values(),
];

/** The dropped tests that had an error before the change, and whether no test that still runs had it. */
async function findDroppedWithError(job: Job, sides: Sides, error: string) {
  const dropped = await findFlatteringTests(job, sides);
  if (dropped.length === 0) return { tests: [], areAll: false };
  const testIds = await findTestsWithError(job, sides, error);
  const tests = dropped.filter(({ id }) => testIds.has(id));
  return { tests, areAll: tests.length > 0 && tests.length === testIds.size };
}

/** The IDs of the tests that had an error before the change. `undefined` stands for a failure outside any test. */
async function findTestsWithError(job: Job, sides: Sides, error: string): Promise<Set<string | undefined>> {
  const saying = new Set((await findFailuresSaying(job, error)).map(({ runId, errorId }) => `${runId} ${errorId}`));
  const failures = (await findFailures({ runIds: sides.before.map(({ id }) => id) })).filter(({ runId, errorId }) =>
    saying.has(`${runId} ${errorId}`),
  );
  const cases = await findCases(failures.flatMap(({ caseId }) => caseId ?? []));
  return new Set(failures.map(({ caseId }) => cases.get(caseId ?? 0)?.testId));
}

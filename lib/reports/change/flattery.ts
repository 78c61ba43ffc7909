import type { Change } from "@/lib/config";
import type { JobComparison } from "@/lib/contracts/comparison";
import { findFailures, findFailuresSaying } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findCases } from "@/lib/db/test-results";
import type { Standing } from "@/lib/domain/verdict/overall-words";
import type { Pool, Share } from "@/lib/domain/verdict/pool";
import { findFlatteringTests, type Sides } from "./stopped-tests";

type Part = Share & { placement: { job: Job }; comparison: JobComparison };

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
  const found = [];
  for (const { placement, runs, before } of parts)
    if (before.failed > 0 && runs.after.length > 0) found.push(await findDroppedWithError(placement.job, runs, error));
  const tests = found.flatMap(({ tests }) => tests);
  // A few runs that were cut short are no news while the verdict is still open.
  const isTold = verdict === "improved" || tests.some(({ hasPassedWithout }) => hasPassedWithout);
  return {
    testsStopped: isTold && found.length > 0 && found.every(({ areAll }) => areAll),
    flattering: isTold ? onceEach(tests) : [],
  };
}

const onceEach = <Test extends { id: string }>(tests: Test[]) => [
  ...new Map(tests.map((test) => [test.id, test])).values(),
];

/** The dropped tests that had an error before the change, and whether no test that still runs had it. */
async function findDroppedWithError(job: Job, sides: Sides, error: string) {
  const dropped = await findFlatteringTests(job, sides);
  if (dropped.length === 0) return { tests: [], areAll: false };
  const saying = new Set((await findFailuresSaying(job, error)).map(({ runId, errorId }) => `${runId} ${errorId}`));
  const failures = (await findFailures({ runIds: sides.before.map(({ id }) => id) })).filter(({ runId, errorId }) =>
    saying.has(`${runId} ${errorId}`),
  );
  const cases = await findCases(failures.flatMap(({ caseId }) => caseId ?? []));
  const testIds = new Set(failures.map(({ caseId }) => cases.get(caseId ?? 0)?.testId));
  const tests = dropped.filter(({ id }) => testIds.has(id));
  return { tests, areAll: tests.length > 0 && tests.length === testIds.size };
}

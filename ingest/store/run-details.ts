import { setImmediate as letOthersRun } from "node:timers/promises";
import { groupBy } from "@/lib/base/collections";
import type { Database } from "@/lib/db/client";
import { packResults } from "@/lib/db/packing";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { errorNamer, type NamedError } from "@/lib/domain/failure/named";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { saveErrors } from "./error-links";
import { insertRows } from "./insert-rows";
import type { CaseCatalogue } from "./test-cases";

const FAILURES_AT_ONCE = 20;

export interface SavedRun {
  runId: number;
  jobId: number;
  record: RunRecord;
}

/** An import's tests have to be joined to JUnit's by name, unless it kept their classnames. */
const needsJoining = ({ record: { origin, tests } }: SavedRun) =>
  origin === "import" && tests.every(({ classname }) => classname === "");

/** By run ID. The new tests of many runs share their queries. */
async function findCaseIds(db: Database, runs: readonly SavedRun[], catalogue: CaseCatalogue) {
  const found = new Map<number, number[]>();
  for (const [imported, alike] of groupBy(runs, needsJoining)) {
    const tests = alike.flatMap(({ record }) => record.tests);
    const ids = await catalogue.idsOf(db, tests, imported);
    let end = 0;
    for (const { runId, record } of alike) found.set(runId, ids.slice(end, (end += record.tests.length)));
  }
  return found;
}

/** Stores runs' tests: passes packed into one row for each run, and a row for each failure. */
export async function saveDetails(
  db: Database,
  runs: readonly SavedRun[],
  catalogue: CaseCatalogue,
  named: readonly NamedError[],
): Promise<void> {
  const name = errorNamer(named);
  function errorsOf(message: string, testName: string | null) {
    const own = labelFailure(message, testName);
    return { own, error: name(message, own) };
  }
  const details = [];
  const failures = [];
  const caseIdsOf = await findCaseIds(db, runs, catalogue);
  for (const { runId, jobId, record } of runs) {
    const { tests, reports, warnings, failureText, otherFailures = [] } = record;
    const caseIds = caseIdsOf.get(runId)!;
    const order = tests.map((_, index) => index).sort((a, b) => caseIds[a]! - caseIds[b]!);
    if (tests.length + reports.length + warnings.length > 0) {
      const listId = await catalogue.listIdOf(
        db,
        order.map((index) => caseIds[index]!),
      );
      details.push({ runId, listId, reports, warnings, ...packResults(order.map((index) => tests[index]!)) });
    }
    const at = new Date(record.at);
    for (const index of order) {
      const test = tests[index]!;
      if (test.status === "passed") continue;
      // A server stores uploads between its answers, and finding the errors of thousands of failures takes seconds.
      if (failures.length % FAILURES_AT_ONCE === FAILURES_AT_ONCE - 1) await letOthersRun();
      const message = test.message ?? "";
      failures.push({
        runId,
        jobId,
        at,
        caseId: caseIds[index]!,
        flaky: test.status === "flaky",
        message,
        ...errorsOf(message, test.name),
      });
    }
    const own = failureText === null ? [] : [{ message: failureText, flaky: false }];
    for (const failure of [...own, ...otherFailures])
      failures.push({ runId, jobId, at, caseId: null, ...failure, ...errorsOf(failure.message, null) });
  }
  await saveErrors(db, failures);
  await insertRows(db, "RunDetail", details);
  await insertRows(
    db,
    "Failure",
    failures.map(({ own, error, ...failure }) => ({ errorId: error.id, ...failure })),
  );
}

import { LIMITS } from "@/lib/base/limits";
import type { Context } from "@/lib/config/context";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RunTest } from "@/lib/contracts/runs";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findCases, findSuites } from "@/lib/db/test-results";
import { paged, toCursor } from "../paging";
import { getRunDetail } from "./run-detail";
import { sourceOf } from "./run-errors";
import { requireRun } from "./runs";

const MESSAGES_AT_ONCE = 200;

/** Only its suite tells apart the results of a test that has several in one run. */
const keyOf = (...parts: [id: string, name: string, classname: string, suite: string | null]) => JSON.stringify(parts);

/** A run for the API, with as many of its tests as one answer may hold. That is all of them, unless the run is huge. */
export async function getRunAnswer(
  context: Context,
  { cursor, ...query }: { job: string; buildId: string; asOf?: number; cursor?: string },
): Promise<RunDetail> {
  const run = await getRunDetail(context, query, () => false);
  const { items } = paged(run.tests, { cursor, limit: LIMITS.testsPerAnswer });
  const tests = await withText(run, items, (await requireRun(context, query.job, query.buildId)).run.id);
  const end = tests.length > 0 ? run.tests.indexOf(items[0]!) + tests.length : Infinity;
  const errorIds = new Set([run.failure, ...run.otherFailures, ...tests].map((failure) => failure?.errorId));
  return {
    ...run,
    tests,
    errors: run.errors.filter(({ id }) => errorIds.has(id)),
    nextCursor: end < run.tests.length ? toCursor(end) : null,
  };
}

/** The first of these tests, with their failure text, up to the limit for an answer. */
async function withText(run: RunDetail, tests: readonly RunTest[], runId: number): Promise<RunTest[]> {
  const failures = (await findFailures({ runIds: [runId] })).filter(({ caseId }) => caseId !== null);
  const cases = await findCases(failures.map(({ caseId }) => caseId!));
  const suites = await findSuites([...cases.keys()]);
  const failureIds = new Map(
    failures.flatMap(({ id, caseId }) => {
      const { testId, name, classname } = cases.get(caseId!)!;
      return [null, suites.get(caseId!)!].map((suite) => [keyOf(testId, name, classname, suite), id] as const);
    }),
  );
  const failureOf = ({ id, name, classname, suite }: RunTest) => failureIds.get(keyOf(id, name, classname, suite));
  const taken: RunTest[] = [];
  let size = 0;
  for (let start = 0; start < tests.length; start += MESSAGES_AT_ONCE) {
    const some = tests.slice(start, start + MESSAGES_AT_ONCE);
    const messages = await findMessages(some.flatMap((test) => failureOf(test) ?? []));
    for (const test of some) {
      const message = messages.get(failureOf(test)!) ?? null;
      size += test.name.length + test.classname.length + (message?.length ?? 0);
      if (size > LIMITS.textPerAnswer) return taken;
      taken.push({ ...test, message, ...sourceOf(run, test.classname, message) });
    }
  }
  return taken;
}

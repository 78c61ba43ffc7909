import type { Context } from "@/lib/config/context";
import type { Pattern } from "@/lib/contracts/explore";
import { findErrorTitles, findFailures, type Failure } from "@/lib/db/failures";
import { findCases } from "@/lib/db/test-results";
import { NO_TRACE } from "@/lib/domain/pull/blame";
import { distinct, groupBy } from "@/lib/base/collections";
import { oldestFirst } from "@/lib/domain/run/run";
import { patternInWords, sharedBy } from "@/lib/render/words/pattern-words";
import { reportRun, requireRun } from "../job/runs";

const MAX_ROWS = 200;

/** The errors and failed tests that some runs share, and those that they don't. */
export async function getPattern(context: Context, query: { run: readonly string[] }): Promise<Pattern> {
  const found = await Promise.all(
    distinct(query.run).map((name) =>
      requireRun(context, name.slice(0, name.lastIndexOf("/")), name.slice(name.lastIndexOf("/") + 1)),
    ),
  );
  found.sort((a, b) => oldestFirst(a.run, b.run));
  const failures = await findFailures({ runIds: found.map(({ run }) => run.id) });
  const cases = await findCases(failures.flatMap(({ caseId }) => caseId ?? []));
  const titles = await findErrorTitles(failures.map(({ errorId }) => errorId));
  const rowsOf = (groups: Map<string, Failure[]>, titleOf: (failure: Failure) => string) =>
    [...groups]
      .map(([id, hits]) => ({
        id,
        title: titleOf(hits.at(-1)!),
        inRuns: found.map(({ run }) => hits.some(({ runId }) => runId === run.id)),
      }))
      .sort((a, b) => sharedBy(b) - sharedBy(a) || (a.title < b.title ? -1 : 1));
  const errors = rowsOf(
    groupBy(failures, ({ errorId }) => errorId),
    ({ errorId }) => titles.get(errorId)!,
  );
  const ofTests = groupBy(
    failures.filter(({ caseId }) => caseId !== null),
    ({ caseId }) => cases.get(caseId!)!.testId,
  );
  const tests = rowsOf(ofTests, ({ caseId }) => cases.get(caseId!)!.name);
  return {
    summary: patternInWords(
      found.length,
      errors.filter(({ id }) => id !== NO_TRACE),
      tests,
    ),
    runs: found.map(({ job, run }) => reportRun(context, job.name, run)),
    errors: errors.slice(0, MAX_ROWS),
    tests: tests.slice(0, MAX_ROWS),
  };
}

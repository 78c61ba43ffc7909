import type { Context } from "@/lib/config/context";
import type { Pattern } from "@/lib/contracts/explore";
import { findErrorTitles, findFailures, type Failure } from "@/lib/db/failures";
import { findCases } from "@/lib/db/test-results";
import { NO_TRACE } from "@/lib/domain/pull/blame";
import { distinct, groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { oldestFirst } from "@/lib/domain/run/run";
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
    summary: summarise(
      found.length,
      errors.filter(({ id }) => id !== NO_TRACE),
      tests,
    ),
    runs: found.map(({ job, run }) => reportRun(context, job.name, run)),
    errors: errors.slice(0, MAX_ROWS),
    tests: tests.slice(0, MAX_ROWS),
  };
}

type Rows = Pattern["errors"];

const sharedBy = ({ inRuns }: Rows[number]) => inRuns.filter(Boolean).length;

function summarise(runs: number, errors: Rows, tests: Rows): string {
  const inAll = (rows: Rows) => rows.filter((row) => sharedBy(row) === runs).length;
  const all = runs === 2 ? "both runs" : `all ${runs} runs`;
  const sharedTests = inAll(tests) > 0 ? plural(inAll(tests), "failed test") : "no failed test";
  if (errors.length === 0) return "Nothing to compare: these runs record no failed test, and no log says why.";
  if (inAll(errors) > 0) return `A pattern: ${all} share ${plural(inAll(errors), "error")} and ${sharedTests}.`;
  if (sharedBy(errors[0]!) > 1)
    return `Partly: ${sharedBy(errors[0]!)} of the ${runs} runs share an error, but none is in all of them.`;
  return inAll(tests) > 0
    ? `Perhaps: ${all} share ${sharedTests}, but with different errors.`
    : "No pattern: no two of these runs share an error.";
}

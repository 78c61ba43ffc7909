import type { Context } from "@/lib/config/context";
import type { RunDetail, RunTest } from "@/lib/contracts/runs";
import { findErrorTitles, findFailures, findMessages } from "@/lib/db/failures";
import { statusAt } from "@/lib/db/packing";
import { findNeighbours } from "@/lib/db/runs";
import { findCases, findPackedTests, findReports } from "@/lib/db/test-results";
import { distinct } from "@/lib/base/collections";
import { issueOf } from "@/lib/domain/failure/named";
import { describeDuration } from "./durations";
import { loadSubjectHistory } from "../failure/spread";
import { reportRun, requireRun } from "./runs";

const WORST_FIRST = ["failed", "flaky", "passed"];

/** `withText` picks the tests whose failure text is wanted, by their place in the list. A page cannot show it all. */
export async function getRunDetail(
  context: Context,
  query: { job: string; buildId: string },
  withText: (test: RunTest, place: number) => boolean = () => true,
): Promise<RunDetail> {
  const { job, run, extras } = await requireRun(context, query.job, query.buildId);
  const failures = await findFailures({ runIds: [run.id] });
  const failureOf = new Map(failures.map((failure) => [failure.caseId, failure]));
  const packed = (await findPackedTests([run.id], true)).get(run.id);
  // A run whose tests were dropped still has its failures.
  const caseIds = packed?.caseIds ?? failures.flatMap(({ caseId }) => caseId ?? []);
  const cases = await findCases(caseIds);
  const results = caseIds
    .map((caseId, index) => {
      const { testId: id, name, classname } = cases.get(caseId)!;
      const failure = failureOf.get(caseId);
      const result = packed
        ? { status: statusAt(packed.statuses, index), seconds: packed.seconds[index] ?? null }
        : { status: failure?.flaky ? ("flaky" as const) : ("failed" as const), seconds: null };
      return { failure, test: { id, name, classname, ...result, errorId: failure?.errorId ?? null, message: null } };
    })
    .sort(
      ({ test: a }, { test: b }) =>
        WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) || (a.name + a.id < b.name + b.id ? -1 : 1),
    );
  const outside = failureOf.get(null);
  const wanted = [outside, ...results.filter(({ test }, place) => withText(test, place)).map(({ failure }) => failure)];
  const messages = await findMessages(wanted.flatMap((failure) => failure?.id ?? []));
  const tests = results.map(({ test, failure }) => ({
    ...test,
    message: (failure && messages.get(failure.id)) ?? null,
  }));
  return {
    ...reportRun(context, job.name, run),
    ...extras,
    timeoutSeconds: run.timeoutSeconds,
    failure: outside ? { errorId: outside.errorId, message: messages.get(outside.id) ?? "" } : null,
    errors: await describeErrors(
      context,
      distinct([outside, ...tests].flatMap((failure) => failure?.errorId ?? [])),
      job.id,
    ),
    ...(await findReports(run.id)),
    tests,
    duration: await describeDuration(context, run, tests),
    ...(await findNeighbours(run)),
  };
}

async function describeErrors(context: Context, errorIds: string[], jobId: number): Promise<RunDetail["errors"]> {
  if (errorIds.length === 0) return [];
  const titles = await findErrorTitles(errorIds);
  const runs = (await loadSubjectHistory(context, {}, jobId)).countRunsWithErrors(errorIds);
  return errorIds.map((id, index) => ({
    id,
    title: titles.get(id)!,
    issue: issueOf(titles.get(id)!, context.config.errors),
    otherRuns: Math.max(0, runs[index]! - 1),
  }));
}

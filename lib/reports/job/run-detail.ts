import { pastOffThread } from "@/lib/answers/off-thread";
import { Problem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RunTest } from "@/lib/contracts/runs";
import { findFailures, findMessages } from "@/lib/db/failures";
import { statusAt } from "@/lib/db/packing";
import type { Job } from "@/lib/db/jobs";
import { findNeighbours, type StoredRun } from "@/lib/db/runs";
import { findCases, findPackedTests, findReports, findSuites } from "@/lib/db/test-results";
import { groupBy } from "@/lib/base/collections";
import { loadHistory } from "@/lib/history";
import { reportLastPass } from "../life/last-pass";
import { describeDuration } from "./durations";
import { reportRunErrors, sourceOf } from "./run-errors";
import { reportRun, requireRun } from "./runs";

const WORST_FIRST = ["failed", "flaky", "passed"];

type RunQuery = { job: string; buildId: string; asOf?: number };

/** `withText` picks the tests whose failure text is wanted, since a page cannot show it all. For each error's first
 * test it is told the error's place among the run's, and for the others `Infinity`. */
export async function getRunDetail(
  context: Context,
  { asOf, ...query }: RunQuery,
  withText: (test: Pick<RunTest, "id">, errorPlace: number) => boolean = () => true,
): Promise<RunDetail> {
  const { job, run, extras } = await requireRun(context, query.job, query.buildId);
  const neighbours = await (asOf === undefined ? findNeighbours(run) : findPastNeighbours(context, job, run, asOf));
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
      return { caseId, failure, test: { id, name, classname, ...result, errorId: failure?.errorId ?? null } };
    })
    .sort(
      ({ test: a }, { test: b }) =>
        WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) || (a.name + a.id < b.name + b.id ? -1 : 1),
    );
  const outside = failures.filter(({ caseId }) => caseId === null);
  const errors = await reportRunErrors(
    context,
    job,
    run,
    results.map(({ test }) => test),
    outside.map(({ errorId }) => errorId),
    asOf,
  );
  const unmetErrors = new Map<string | null, number>(errors.map(({ id }, place) => [id, place]));
  const wanted = results.filter(({ test }) => {
    const errorPlace = unmetErrors.get(test.errorId) ?? Infinity;
    unmetErrors.delete(test.errorId);
    return withText(test, errorPlace);
  });
  const messages = await findMessages(
    [...outside, ...wanted.map(({ failure }) => failure)].flatMap((failure) => failure?.id ?? []),
  );
  const repeated = [...groupBy(results, ({ test }) => test.id).values()].filter((own) => own.length > 1).flat();
  const suites = await findSuites(repeated.map(({ caseId }) => caseId));
  const report = reportRun(context, job.name, run);
  const tests = results.map(({ caseId, test, failure }) => {
    const message = (failure && messages.get(failure.id)) ?? null;
    return { ...test, message, suite: suites.get(caseId) ?? null, ...sourceOf(report, test.classname, message) };
  });
  const told = outside.map(({ id, errorId, flaky }) => ({ errorId, flaky, message: messages.get(id) ?? "" }));
  const failure = told.find(({ flaky }) => !flaky);
  return {
    ...report,
    ...extras,
    timeoutSeconds: run.timeoutSeconds,
    failure: failure ? { errorId: failure.errorId, message: failure.message } : null,
    otherFailures: told.filter((other) => other !== failure),
    errors,
    ...(await findReports(run.id)),
    tests,
    lastPass: run.outcome === "failed" ? await reportLastPass(context, job.name, run.buildId, asOf) : null,
    duration: await describeDuration(context, job, run, tests, asOf),
    ...neighbours,
  };
}

/** A run's page has the text of one test for each of its first errors, and of the test that was chosen. */
export const getRunView = pastOffThread(
  "run",
  (context, query: RunQuery & { errorsWithText: number; chosen?: string }) =>
    getRunDetail(context, query, ({ id }, errorPlace) => errorPlace < query.errorsWithText || id === query.chosen),
);

async function findPastNeighbours(context: Context, job: Job, run: StoredRun, asOf: number) {
  const { runs } = (await loadHistory(context, [job], { from: 0, asOf })).ofJob(job);
  const place = runs.findIndex(({ id }) => id === run.id);
  if (place < 0)
    throw new Problem(
      "not-found",
      `Build ${run.buildId} of ${job.name} had not finished by ${toIso(asOf)}. Leave out asOf.`,
    );
  return { previous: runs[place - 1]?.buildId ?? null, next: runs[place + 1]?.buildId ?? null };
}

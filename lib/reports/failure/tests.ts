import { pastOffThread } from "@/lib/answers/off-thread";
import { distinct, groupBy } from "@/lib/base/collections";
import { Problem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { ownerOfTest } from "@/lib/config/groups";
import type { CrossJobPage } from "@/lib/contracts/common";
import type { SubjectQuery, SubjectRunsQuery } from "@/lib/contracts/errors";
import type { RunReport } from "@/lib/contracts/runs";
import type { TestDetail, TestReport, TestsQuery, Tests } from "@/lib/contracts/tests";
import { findErrorTitles, findLastJobHit } from "@/lib/db/failures";
import { findRunsById } from "@/lib/db/runs";
import { findSpellingsOfLink } from "@/lib/db/test-results";
import { holdsTerms, termsOf } from "@/lib/domain/failure/matching";
import { testgridTestUrl, triageTestUrl } from "@/lib/domain/failure/outside-links";
import { isWrapper } from "@/lib/domain/run/steps";
import { loadHistory, type History, type TestSummary } from "@/lib/history";
import { pageOfRuns } from "../job/runs";
import { cursorAfter, sliceOf } from "../paging";
import { jobsInScope, withoutOutages } from "./figures";
import { loadSubjectHistory, reportSpread } from "./spread";
import { listStoppedTests } from "./stopped-tests";

async function reportTests(context: Context, tests: readonly TestSummary[]): Promise<TestReport[]> {
  const ids = tests.flatMap(({ brokenSince }) => brokenSince?.runId ?? []);
  const runs = new Map((await findRunsById(context, ids)).map((run) => [run.id, run]));
  return tests.map(({ test, brokenSince, failures, firstAt, lastAt, runs: runsWithIt, ...summary }) => {
    const since = brokenSince && runs.get(brokenSince.runId);
    return {
      id: test.testId,
      name: test.name,
      classname: test.classname,
      owner: ownerOfTest(test.name, context.config),
      ...summary,
      brokenSince: since ? { job: brokenSince.job, buildId: since.buildId, at: toIso(since.at) } : null,
      failed: failures - summary.flaky,
      firstSeen: runsWithIt > 0 ? toIso(firstAt) : null,
      lastSeen: runsWithIt > 0 ? toIso(lastAt) : null,
    };
  });
}

/** The tests that failed: broken ones first, then by the runs that they cost. A wrapper is found only by its name. */
export const listTests = pastOffThread("tests", async (context, query: TestsQuery): Promise<Tests> => {
  const history = withoutOutages(context, await loadHistory(context, await jobsInScope(context, query), query));
  const terms = termsOf(query.q ?? "");
  const named = [...(await history.findFailingTests())].filter(([, test]) =>
    query.q ? holdsTerms(test.name, terms) : !isWrapper(test),
  );
  const byOwner = [...groupBy(named, ([, { name }]) => ownerOfTest(name, context.config))].map(([owner, tests]) => ({
    owner,
    ids: tests.map(([id]) => id),
  }));
  const typed = query.owner?.replace(/^\[(.*)\]$/, "$1").toLowerCase();
  const wanted = new Set(byOwner.flatMap(({ owner, ids }) => (!typed || owner?.toLowerCase() === typed ? ids : [])));
  const owned = byOwner.filter(({ owner }) => owner !== null);
  const owners = history
    .sumTests(owned.map(({ ids }) => ids))
    .map((sums, index) => ({ owner: owned[index]!.owner!, ...sums }))
    .filter(({ tests }) => tests > 0)
    .sort((a, b) => b.failedRuns - a.failedRuns || b.failures - a.failures);
  return {
    ...(await rankTestsIn(context, history, query, (id) => wanted.has(id))),
    owners,
    synthetic: history.synthetic,
  };
});

export async function rankTestsIn(
  context: Context,
  history: History,
  query: Pick<TestsQuery, "kind" | "limit" | "cursor">,
  isWanted?: (id: string) => boolean,
): Promise<CrossJobPage<TestReport>> {
  const { items, hasMore } = await history.rankTests(sliceOf(query), query.kind, isWanted);
  return {
    items: await reportTests(context, items),
    nextCursor: cursorAfter(query, hasMore),
    complete: history.complete,
  };
}

async function loadTest(context: Context, { id, ...query }: SubjectQuery) {
  const spellings = await findSpellingsOfLink(id);
  const newest = spellings.at(-1);
  if (!newest) throw new Problem("not-found", `No stored run has the test ${id}. Search for its name instead.`);
  const whole = await loadSubjectHistory(context, query, await findLastJobHit({ caseId: newest.id }));
  const counted = withoutOutages(context, whole);
  return { id: newest.testId, spellings, counted, history: counted.showing(newest.testId, "test") };
}

/** Over all stored runs, unless a job or a range is given. */
export const getTest = pastOffThread("test", async (context, query: SubjectQuery): Promise<TestDetail> => {
  const { id, spellings, counted, history } = await loadTest(context, query);
  const { summary, errors, ...found } = history.describeTest(spellings);
  const { name } = summary.test;
  const [report] = await reportTests(context, [summary]);
  const spread = await reportSpread(context, found.spread, () => triageTestUrl(name));
  const titles = await findErrorTitles(errors.map(({ id }) => id));
  return {
    ...report!,
    ...spread,
    byJob: spread.byJob.map((row) => ({ ...row, testgrid: row.testgrid && testgridTestUrl(row.testgrid, name) })),
    stopped: await listStoppedTests(history, spellings),
    otherNames: distinct(spellings.map((spelling) => spelling.name)).filter((other) => other !== name),
    errors: errors.map(({ id, hit }) => ({ id, title: titles.get(id) ?? id, hit })),
    outageRuns: counted.outageRunsOf(id, "test"),
    complete: history.complete,
  };
});

/** The runs in which it failed or was flaky. */
export const listTestRuns = pastOffThread(
  "test runs",
  async (context, query: SubjectRunsQuery): Promise<CrossJobPage<RunReport>> => {
    const { id, history } = await loadTest(context, query);
    const runs = history.runsWith("test", id, sliceOf(query), query.only);
    return { ...(await pageOfRuns(context, runs, query)), complete: history.complete };
  },
);

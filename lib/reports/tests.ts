import type { Page, Paging } from "../contracts/common";
import type { SubjectQuery } from "../contracts/errors";
import type { RunReport } from "../contracts/runs";
import type { TestDetail, TestReport, TestsQuery } from "../contracts/tests";
import { findErrorTitles } from "../db/failures";
import { findCases, findJobsOfCases, findSpellings, type TestCase } from "../db/test-results";
import { distinct, groupBy } from "../domain/collections";
import { testgridTestUrl, triageTestUrl } from "../domain/outside-links";
import { Problem } from "../domain/problem";
import { byBranch } from "../domain/stretches";
import {
  CELL,
  countCells,
  diagnoseTest,
  FLAKE_EVIDENCE,
  TEST_KINDS,
  type Cells,
  type Diagnosis,
} from "../domain/test-history";
import { toIso } from "../domain/time";
import { paged } from "./paging";
import { costOf, jobsOf, loadScope, loadSubjectScope, oldestFailureFirst, type JobRun, type JobScope } from "./scope";
import { describeSightings, mostHitFirst, pageOfRuns, runsOf } from "./sightings";
import { loadTestTable } from "./test-table";

const MAX_ERRORS = 100;

/** One test's results in one job and branch. */
interface History {
  test: TestCase;
  runs: JobRun[];
  cells: Cells;
}

async function loadHistories(
  scopes: readonly JobScope[],
  testIds: ReadonlySet<string>,
): Promise<Map<string, History[]>> {
  const histories: History[][] = [];
  for (const runs of scopes.flatMap((scope) => [...byBranch(scope.runs).values()])) {
    const { rows } = await loadTestTable(runs, ({ testId }) => testIds.has(testId));
    histories.push([...rows.values()].map((row) => ({ ...row, runs })));
  }
  return groupBy(histories.flat(), ({ test }) => test.testId);
}

const severity = ({ kind, evidence }: Diagnosis) =>
  TEST_KINDS.indexOf(kind) + (evidence ? FLAKE_EVIDENCE.indexOf(evidence) / FLAKE_EVIDENCE.length : 0);

function reportTest(
  { testId, name, classname }: TestCase,
  histories: readonly History[],
  failures: JobScope["failures"],
): TestReport {
  const tallies = histories.map((history) => ({ ...history, ...countCells(history.cells) }));
  const sum = (key: "passed" | "failed" | "flaky") => tallies.reduce((total, tally) => total + tally[key], 0);
  const [worst] = tallies
    .filter(({ failed }) => failed > 0)
    .map(({ runs, cells }) => ({ job: runs[0]!.job.name, ...diagnoseTest(runs, cells) }))
    .sort((a, b) => severity(a) - severity(b));
  return {
    id: testId,
    name,
    classname,
    kind: worst?.kind ?? null,
    evidence: worst?.evidence ?? null,
    brokenSince: worst?.since ? { job: worst.job, buildId: worst.since.buildId, at: toIso(worst.since.at) } : null,
    passed: sum("passed"),
    failed: sum("failed") - sum("flaky"),
    flaky: sum("flaky"),
    firstSeen: toIso(failures[0]?.at),
    lastSeen: toIso(failures.at(-1)?.at),
    jobs: distinct(failures.map(({ run }) => run.job.name)).sort(),
    ...costOf(failures),
  };
}

/** The tests that failed: broken ones first, then by the runs that they cost. */
export async function listTests(query: TestsQuery): Promise<Page<TestReport>> {
  return rankTests(await loadScope(await jobsOf(query.job), query), query);
}

export async function rankTests(
  scopes: readonly JobScope[],
  query: Pick<TestsQuery, "kind" | "limit" | "cursor">,
): Promise<Page<TestReport>> {
  const failures = oldestFailureFirst(scopes).filter(({ caseId }) => caseId !== null);
  const cases = await findCases(failures.map(({ caseId }) => caseId!));
  const byTest = groupBy(failures, ({ caseId }) => cases.get(caseId!)!.testId);
  const histories = await loadHistories(scopes, new Set(byTest.keys()));
  const tests = [...byTest]
    .map(([id, hits]) => reportTest(cases.get(hits.at(-1)!.caseId!)!, histories.get(id) ?? [], hits))
    .filter(({ kind }) => kind === (query.kind ?? kind))
    .sort(
      (a, b) =>
        Number(b.kind === "broken") - Number(a.kind === "broken") ||
        b.failedRuns - a.failedRuns ||
        b.failed + b.flaky - a.failed - a.flaky ||
        (a.id < b.id ? -1 : 1),
    );
  return paged(tests, query);
}

async function loadTest({ id, ...query }: SubjectQuery) {
  const spellings = await findSpellings(id);
  if (spellings.length === 0)
    throw new Problem("not-found", `No stored run has the test ${id}. Search for its name instead.`);
  const cases = new Map(spellings.map((spelling) => [spelling.id, spelling]));
  const scopes = await loadSubjectScope(await findJobsOfCases([...cases.keys()]), query);
  return {
    spellings,
    cases,
    scopes,
    failures: oldestFailureFirst(scopes).filter(({ caseId }) => caseId !== null && cases.has(caseId)),
  };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getTest(query: SubjectQuery): Promise<TestDetail> {
  const { spellings, cases, scopes, failures } = await loadTest(query);
  const histories = (await loadHistories(scopes, new Set([query.id]))).get(query.id) ?? [];
  const test = histories.toSorted((a, b) => a.runs.at(-1)!.at - b.runs.at(-1)!.at).at(-1)?.test ?? spellings.at(-1)!;
  const chances = histories.flatMap(({ runs, cells }) => runs.filter((_, index) => cells[index] !== CELL.notRun));
  const sightings = await describeSightings(failures, chances, cases, () => triageTestUrl(test.name));
  const errors = mostHitFirst(
    [...groupBy(failures, ({ errorId }) => errorId)].map(([id, hits]) => ({ id, hit: runsOf(hits).length })),
  ).slice(0, MAX_ERRORS);
  const titles = await findErrorTitles(errors.map(({ id }) => id));
  return {
    ...reportTest(test, histories, failures),
    ...sightings,
    byJob: sightings.byJob.map((row) => ({
      ...row,
      testgrid: row.testgrid && testgridTestUrl(row.testgrid, test.name),
    })),
    otherNames: distinct(spellings.map(({ name }) => name)).filter((name) => name !== test.name),
    errors: errors.map((error) => ({ ...error, title: titles.get(error.id)! })),
  };
}

/** The runs in which it failed or was flaky. */
export async function listTestRuns(query: SubjectQuery & Paging): Promise<Page<RunReport>> {
  return pageOfRuns(runsOf((await loadTest(query)).failures), query);
}

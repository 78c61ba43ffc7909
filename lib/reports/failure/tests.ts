import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type { SubjectQuery, SubjectRunsQuery } from "@/lib/contracts/errors";
import type { RunReport } from "@/lib/contracts/runs";
import type { TestDetail, TestReport, TestsQuery } from "@/lib/contracts/tests";
import { findErrorTitles, findLastJobHit } from "@/lib/db/failures";
import { findRunsById } from "@/lib/db/runs";
import { findSpellings, type TestCase } from "@/lib/db/test-results";
import { distinct, groupBy } from "@/lib/base/collections";
import { failureFrom, NONE, sightingAt, type Sighting } from "@/lib/history/ledger";
import { testgridTestUrl, triageTestUrl } from "@/lib/domain/failure/outside-links";
import { countBetween } from "@/lib/domain/run/presence";
import { Problem } from "@/lib/base/problem";
import {
  diagnoseResults,
  findBreakage,
  FLAKE_EVIDENCE,
  TEST_KINDS,
  type TestKind,
  type TestResults,
} from "@/lib/domain/failure/test-history";
import { toIso } from "@/lib/base/time";
import {
  findHits,
  hitsOf,
  jobNamesOf,
  keysOf,
  loadSpans,
  loadSubjectSpans,
  pageByCost,
  tally,
  type Hit,
  type JobSpan,
} from "@/lib/history/hits";
import { jobsOf } from "../job/jobs";
import { pageOfHits } from "@/lib/history/places";
import { describeWhereabouts, RunCounter, type Chances } from "./spread";

const MAX_ERRORS = 100;

type Ranking = Pick<TestsQuery, "kind" | "limit" | "cursor">;
/** Where a test ran, and under which spelling. */
type Appearance = Chances & { test: TestCase };

function resultsOf({ span: { start, end, ledger }, failures }: Hit): TestResults {
  return { start, end, outcomes: ledger.outcomes, presence: failures[0]!.test!.presence, failures };
}

/** A test is judged on each job and branch alone, and then stands as badly as on its worst. */
function diagnoseWorst(hits: readonly Hit[]) {
  let worst;
  for (const hit of hits) {
    const { kind, evidence, since } = diagnoseResults(resultsOf(hit));
    const severity =
      TEST_KINDS.indexOf(kind) + (evidence ? FLAKE_EVIDENCE.indexOf(evidence) / FLAKE_EVIDENCE.length : 0);
    if (severity < (worst?.severity ?? Infinity)) worst = { span: hit.span, kind, evidence, since, severity };
  }
  return worst;
}

/** By key, the index of each test's worst kind. It is exact only where that is `wanted` or worse. */
function findKinds(spans: readonly JobSpan[], wanted: TestKind): Int8Array {
  const kinds = new Int8Array(keysOf(spans).values.length).fill(TEST_KINDS.length);
  for (const span of spans) {
    const { ledger } = span;
    const own = new Map<number, Sighting[]>();
    for (let index = failureFrom(ledger, span.start), end = failureFrom(ledger, span.end); index < end; index++) {
      const key = ledger.failures.test[index]!;
      // Nothing is worse than broken.
      if (key === NONE || kinds[key] === 0) continue;
      const failures = own.get(key);
      if (failures) failures.push(sightingAt(ledger, index));
      else own.set(key, [sightingAt(ledger, index)]);
    }
    for (const [key, failures] of own) {
      const results = resultsOf({ span, failures });
      if (wanted !== "broken") kinds[key] = Math.min(kinds[key]!, TEST_KINDS.indexOf(diagnoseResults(results).kind));
      else if (findBreakage(results) !== null) kinds[key] = 0;
    }
  }
  return kinds;
}

/** By test ID. */
function findAppearances(spans: readonly JobSpan[], spellings: readonly TestCase[]): Map<string, Appearance[]> {
  // An array, since it is asked about every test of every job.
  const indexOfCase = new Int32Array((spellings.at(-1)?.id ?? 0) + 1).fill(-1);
  spellings.forEach(({ id }, index) => (indexOfCase[id] = index));
  const found: Appearance[] = [];
  for (const span of spans) {
    const { caseIds, presences, presenceOf } = span.ledger;
    for (let index = 0; index < caseIds.length; index++) {
      const caseId = caseIds[index]!;
      if (caseId < indexOfCase.length && indexOfCase[caseId]! >= 0)
        found.push({ span, presence: presences[presenceOf[index]!]!, test: spellings[indexOfCase[caseId]!]! });
    }
  }
  return groupBy(found, ({ test }) => test.testId);
}

const newestSpelling = (appearances: readonly Appearance[]) =>
  appearances.reduce((a, b) => (b.span.ledger.at.at(-1)! > a.span.ledger.at.at(-1)! ? b : a)).test;

async function reportTests(
  context: Context,
  tests: { test: TestCase; hits: readonly Hit[]; appearances: readonly Appearance[] }[],
) {
  const diagnosed = tests.map((test) => {
    const worst = diagnoseWorst(test.hits);
    return { ...test, worst, sinceId: worst?.span.ledger.runIds[worst.since ?? -1] };
  });
  const runs = new Map(
    (
      await findRunsById(
        context,
        diagnosed.flatMap(({ sinceId }) => sinceId ?? []),
      )
    ).map((run) => [run.id, run]),
  );
  return diagnosed.map(({ test: { testId, name, classname }, hits, appearances, worst, sinceId }): TestReport => {
    const { failures, flaky, firstAt, lastAt, failedRuns, reruns, hours } = tally(hits);
    const ran = appearances.reduce((sum, { span, presence }) => sum + countBetween(presence, span.start, span.end), 0);
    const since = runs.get(sinceId ?? 0);
    return {
      id: testId,
      name,
      classname,
      kind: worst?.kind ?? null,
      evidence: worst?.evidence ?? null,
      brokenSince: worst && since ? { job: worst.span.job.name, buildId: since.buildId, at: toIso(since.at) } : null,
      passed: Math.max(0, ran - failures),
      failed: failures - flaky,
      flaky,
      jobRuns: appearances.reduce((sum, { span }) => sum + countBetween(span.ledger.counted, span.start, span.end), 0),
      firstSeen: worst ? toIso(firstAt) : null,
      lastSeen: worst ? toIso(lastAt) : null,
      jobs: jobNamesOf(hits),
      failedRuns,
      reruns,
      hours,
    };
  });
}

/** The tests that failed: broken ones first, then by the runs that they cost. */
export async function listTests(context: Context, query: TestsQuery): Promise<Page<TestReport>> {
  return rankTestsIn(context, await loadSpans(context, await jobsOf(context, query.job), query), query);
}

export async function rankTestsIn(
  context: Context,
  spans: readonly JobSpan[],
  query: Ranking,
): Promise<Page<TestReport>> {
  const kinds = findKinds(spans, query.kind ?? "broken");
  const isOfKind = (key: number) => TEST_KINDS[kinds[key]!] === (query.kind ?? "broken");
  const { items: ids, nextCursor } = pageByCost(spans, "test", query, (key) =>
    isOfKind(key) ? 1 : query.kind ? NONE : 0,
  );
  const appearancesOf = findAppearances(spans, await findSpellings(ids));
  const tests = findHits(spans, "test", ids).flatMap((hits, index) => {
    const appearances = appearancesOf.get(ids[index]!);
    return appearances ? { test: newestSpelling(appearances), hits, appearances } : [];
  });
  return { items: await reportTests(context, tests), nextCursor };
}

async function loadTest(context: Context, { id, ...query }: SubjectQuery) {
  const spellings = await findSpellings(id);
  if (spellings.length === 0)
    throw new Problem("not-found", `No stored run has the test ${id}. Search for its name instead.`);
  const spans = await loadSubjectSpans(context, query, await findLastJobHit({ caseId: spellings.at(-1)!.id }));
  return { spellings, spans, hits: hitsOf(spans, "test", id) };
}

/** Over all stored runs, unless a job or a range is given. */
export async function getTest(context: Context, query: SubjectQuery): Promise<TestDetail> {
  const { spellings, spans, hits } = await loadTest(context, query);
  const appearances = findAppearances(spans, spellings).get(query.id) ?? [];
  const test = appearances.length > 0 ? newestSpelling(appearances) : spellings.at(-1)!;
  const [report] = await reportTests(context, [{ test, hits, appearances }]);
  // A test with no recorded pass may be reported only when it fails, so every run was a chance.
  const chances =
    report!.passed > 0 ? appearances : appearances.map(({ span }) => ({ span, presence: span.ledger.counted }));
  const sightings = await describeWhereabouts(context, hits, chances, () => triageTestUrl(test.name));
  return {
    ...report!,
    ...sightings,
    byJob: sightings.byJob.map((row) => ({
      ...row,
      testgrid: row.testgrid && testgridTestUrl(row.testgrid, test.name),
    })),
    otherNames: distinct(spellings.map(({ name }) => name)).filter((name) => name !== test.name),
    errors: await countErrors(hits),
  };
}

async function countErrors(hits: readonly Hit[]): Promise<TestDetail["errors"]> {
  const counter = new RunCounter<string>();
  for (const { span, failures } of hits)
    for (const { place, errorId } of failures) counter.add(errorId, span.ledger.runIds[place]!);
  const top = counter.top(MAX_ERRORS);
  const titles = await findErrorTitles(top.map(({ key }) => key));
  return top.map(({ key: id, hit }) => ({ id, title: titles.get(id) ?? id, hit }));
}

/** The runs in which it failed or was flaky. */
export async function listTestRuns(context: Context, query: SubjectRunsQuery): Promise<Page<RunReport>> {
  return pageOfHits(context, (await loadTest(context, query)).hits, query);
}

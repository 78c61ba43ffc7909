import { groupBy } from "@/lib/base/collections";
import { findCases, findSpellings, type TestCase } from "@/lib/db/test-results";
import {
  diagnoseResults,
  findBreakage,
  findBreakageAcross,
  isStillFailing,
  FLAKE_EVIDENCE,
  TEST_KINDS,
  type FlakeEvidence,
  type TestKind,
  type TestResults,
} from "@/lib/domain/failure/test-history";
import { countBetween } from "@/lib/domain/run/presence";
import type { VariantRule } from "@/lib/domain/run/variants";
import { failureFrom, NONE, type Series, type Span } from "./columns";
import { onlyCostly, tally, type Ranked, type Tally } from "./costs";
import { failureFinder, failuresOf, failuresOfEach, jobNamesOf, RunCounter, type SpanFailures } from "./failures";
import type { RunOfJob } from "./run-lists";
import { spreadOf, type Chances } from "./spread";

const MAX_ERRORS = 100;
/** Tests are diagnosed in the order of their cost, so many at a time, until a page is full. */
const TESTS_AT_ONCE = 400;

export interface TestSummary extends Tally {
  /** Its newest spelling. */
  test: TestCase;
  /** `null` if it never failed. */
  kind: TestKind | null;
  evidence: FlakeEvidence | null;
  brokenSince: RunOfJob | null;
  passed: number;
  /** Its failures in runs that collapsed. */
  collapsed: number;
  /** The counted runs of the jobs that have it. */
  jobRuns: number;
  /** Those in which it failed. */
  jobs: string[];
}

/** Where a test ran, and under which spelling. */
type Appearance = Chances & { test: TestCase };

function resultsOf({ span, failures }: SpanFailures): TestResults & { span: Span } {
  const { start, end, series } = span;
  return {
    span,
    start,
    end,
    outcomes: series.outcomes,
    listings: series.listings,
    presence: failures[0]!.test!.presence,
    failures,
  };
}

/** A test is broken too if it fails with one new error in the latest runs of several jobs, though no job alone has a
 * long enough streak. This gives the first of those failures. */
function brokenAcross(found: readonly SpanFailures[]) {
  const starts = findBreakageAcross(found.map(resultsOf));
  return starts
    .map(({ results: { span }, since }) => ({ span, kind: "broken" as const, evidence: null, since }))
    .sort((a, b) => a.span.series.at[a.since]! - b.span.series.at[b.since]!)[0];
}

/** A test is judged on each job and branch alone, and then stands as badly as on its worst. */
function diagnoseWorst(found: readonly SpanFailures[]) {
  let worst;
  for (const hit of found) {
    const { kind, evidence, since } = diagnoseResults(resultsOf(hit));
    const severity =
      TEST_KINDS.indexOf(kind) + (evidence ? FLAKE_EVIDENCE.indexOf(evidence) / FLAKE_EVIDENCE.length : 0);
    if (severity < (worst?.severity ?? Infinity)) worst = { span: hit.span, kind, evidence, since, severity };
  }
  return worst?.kind === "broken" ? worst : (brokenAcross(found) ?? worst);
}

/** The IDs of the tests that are broken in any job. Only one that has failed since a job's last pass can be. */
function findBroken(spans: readonly Span[]): string[] {
  const [broken, jobsFailing] = [new Set<string>(), new Map<string, number>()];
  for (const span of spans.filter(({ start, end }) => start < end)) {
    const { series, start, end } = span;
    const since = Math.max(start, series.outcomes.lastIndexOf("p", end - 1));
    const latest = new Set<number>();
    for (let index = failureFrom(series, since), stop = failureFrom(series, end); index < stop; index++)
      if (series.failures.test[index] !== NONE) latest.add(series.failures.test[index]!);
    const failuresOfOwn = failureFinder(span, "test");
    for (const own of latest) {
      const [{ id }, results] = [series.tests[own]!, resultsOf(failuresOfOwn(own)!)];
      if (isStillFailing(results)) jobsFailing.set(id, (jobsFailing.get(id) ?? 0) + 1);
      if (findBreakage(results) !== null) broken.add(id);
    }
  }
  const suspects = [...jobsFailing].flatMap(([id, jobs]) => (jobs > 1 && !broken.has(id) ? id : []));
  const found = failuresOfEach(spans, "test", suspects);
  return [...broken, ...suspects.filter((_, index) => brokenAcross(found[index]!))];
}

/** Those of these tests whose worst kind in any job is this one. None of them may be broken. */
function* testsOfKind(spans: readonly Span[], ids: readonly string[], kind: TestKind): Generator<string> {
  const wanted = TEST_KINDS.indexOf(kind);
  for (let start = 0; start < ids.length; start += TESTS_AT_ONCE) {
    for (const [index, found] of failuresOfEach(spans, "test", ids.slice(start, start + TESTS_AT_ONCE)).entries()) {
      let worst: number = TEST_KINDS.length;
      for (let next = 0; next < found.length && worst >= wanted; next++)
        worst = Math.min(worst, TEST_KINDS.indexOf(diagnoseResults(resultsOf(found[next]!)).kind));
      if (worst === wanted) yield ids[start + index]!;
    }
  }
}

/** By test ID. */
function findAppearances(spans: readonly Span[], spellings: readonly TestCase[]): Map<string, Appearance[]> {
  // An array, since it is asked about every test of every job.
  const indexOfCase = new Int32Array((spellings.at(-1)?.id ?? 0) + 1).fill(-1);
  spellings.forEach(({ id }, index) => (indexOfCase[id] = index));
  const found: Appearance[] = [];
  for (const span of spans) {
    const { caseIds, presences, presenceOf } = span.series;
    for (let index = 0; index < caseIds.length; index++) {
      const caseId = caseIds[index]!;
      if (caseId < indexOfCase.length && indexOfCase[caseId]! >= 0)
        found.push({ span, presence: presences[presenceOf[index]!]!, test: spellings[indexOfCase[caseId]!]! });
    }
  }
  return groupBy(found, ({ test }) => test.testId);
}

const lastStartOf = ({ span: { series } }: Appearance) => series.at[series.at.length - 1]!;
const newestSpelling = (appearances: readonly Appearance[]) =>
  appearances.reduce((a, b) => (lastStartOf(b) > lastStartOf(a) ? b : a)).test;

/** Whether a test that is broken somewhere is not failing in half or more of the jobs that run it. */
function isLocal(found: readonly SpanFailures[], appearances: readonly Appearance[]): boolean {
  const failing = new Set(found.flatMap((own) => (isStillFailing(resultsOf(own)) ? own.span.job : [])));
  const running = new Set(
    appearances.flatMap(({ span, presence }) => (countBetween(presence, span.start, span.end) > 0 ? span.job : [])),
  );
  return 2 * failing.size <= running.size;
}

function summarise(test: TestCase, found: readonly SpanFailures[], appearances: readonly Appearance[]): TestSummary {
  const [worst, counts] = [diagnoseWorst(found), tally(found)];
  const ran = appearances.reduce((sum, { span, presence }) => sum + countBetween(presence, span.start, span.end), 0);
  const runId = worst?.span.series.runIds[worst.since ?? NONE];
  return {
    ...counts,
    test,
    kind: worst?.kind === "broken" && isLocal(found, appearances) ? "broken-in-job" : (worst?.kind ?? null),
    evidence: worst?.evidence ?? null,
    brokenSince: worst && runId !== undefined ? { job: worst.span.job.name, runId } : null,
    passed: Math.max(0, ran - counts.failures),
    collapsed: found.reduce((sum, { failures }) => sum + failures.filter(({ collapsed }) => collapsed).length, 0),
    jobRuns: appearances.reduce((sum, { span }) => sum + countBetween(span.series.counted, span.start, span.end), 0),
    jobs: jobNamesOf(found),
  };
}

/** A series stands for one version of its job, so its tests' spellings are read once. */
const spellingsOf = new WeakMap<Series, TestCase[]>();

export async function findFailingTests(spans: readonly Span[]): Promise<Map<string, TestCase>> {
  const unread = spans.map(({ series }) => series).filter((series) => !spellingsOf.has(series));
  const cases = await findCases(unread.flatMap(({ tests }) => tests.map(({ caseId }) => caseId)));
  for (const series of unread)
    spellingsOf.set(
      series,
      series.tests.flatMap(({ caseId }) => cases.get(caseId) ?? []),
    );
  const found = new Map<string, TestCase>();
  for (const { series } of spans) for (const test of spellingsOf.get(series)!) found.set(test.testId, test);
  return found;
}

export function sumTests(spans: readonly Span[], lists: readonly (readonly string[])[]) {
  const found = failuresOfEach(spans, "test", lists.flat());
  return lists.map(({ length }) => {
    const tests = found.splice(0, length).filter((own) => own.length > 0);
    const runIds = tests
      .flatMap(onlyCostly)
      .flatMap(({ span, places }) => places.map((place) => span.series.runIds[place]!));
    const failures = tests.flat().reduce((sum, own) => sum + own.count, 0);
    return { tests: tests.length, failures, failedRuns: new Set(runIds).size };
  });
}

/** By ID, the kind of each test that is broken, everywhere or only in some jobs. */
export async function findBrokenKinds(spans: readonly Span[]): Promise<Map<string, TestKind>> {
  const ids = findBroken(spans);
  const appearancesOf = findAppearances(spans, await findSpellings(ids));
  return new Map(
    failuresOfEach(spans, "test", ids).map((found, index) => [
      ids[index]!,
      isLocal(found, appearancesOf.get(ids[index]!) ?? []) ? "broken-in-job" : "broken",
    ]),
  );
}

/** The IDs of the tests of one kind, or else of all with the broken ones first. */
export function orderTests(
  spans: readonly Span[],
  ranked: readonly Ranked[],
  broken: ReadonlyMap<string, TestKind>,
  kind: TestKind | undefined,
): Iterable<string> {
  const idsOf = (isWanted: (test: Ranked) => boolean) => ranked.filter(isWanted).map(({ id }) => id);
  if (kind === "broken" || kind === "broken-in-job") return idsOf(({ id }) => broken.get(id) === kind);
  if (kind)
    return testsOfKind(
      spans,
      idsOf(({ id }) => !broken.has(id)),
      kind,
    );
  // A broken test that its jobs pass with is not urgent.
  const isUrgent = ({ id, failedRuns }: Ranked) => broken.get(id) === "broken" && failedRuns > 0;
  return [...idsOf(isUrgent), ...idsOf((test) => !isUrgent(test))];
}

/** `null` for a test that no run lists. */
export async function summariseTests(spans: readonly Span[], ids: readonly string[]): Promise<(TestSummary | null)[]> {
  const failures = failuresOfEach(spans, "test", ids);
  const appearancesOf = findAppearances(spans, await findSpellings(ids));
  return failures.map((found, index) => {
    const appearances = appearancesOf.get(ids[index]!);
    return appearances ? summarise(newestSpelling(appearances), found, appearances) : null;
  });
}

/** `spellings` are all those of one test, newest last. */
export function describeTest(rules: readonly VariantRule[], spans: readonly Span[], spellings: readonly TestCase[]) {
  const newest = spellings.at(-1)!;
  const found = failuresOf(spans, "test", newest.testId);
  const appearances = findAppearances(spans, spellings).get(newest.testId) ?? [];
  const summary = summarise(appearances.length > 0 ? newestSpelling(appearances) : newest, found, appearances);
  // A test with no recorded pass may be reported only when it fails, so every run was a chance.
  const chances =
    summary.passed > 0 ? appearances : appearances.map(({ span }) => ({ span, presence: span.series.counted }));
  const errors = new RunCounter<string>();
  for (const { span, failures } of [...found, ...failuresOf(spans, "droppedTest", newest.testId)])
    for (const { place, errorId } of failures) errors.add(errorId, span.series.runIds[place]!);
  return {
    summary,
    spread: spreadOf(rules, found, chances),
    errors: errors.top(MAX_ERRORS).map(({ key: id, hit }) => ({ id, hit })),
  };
}

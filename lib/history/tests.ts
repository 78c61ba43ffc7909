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
import { failureAt, failureFrom, NONE, type PlacedFailure, type Span } from "./columns";
import {
  failuresOf,
  failuresOfEach,
  findCosts,
  jobNamesOf,
  keysOf,
  onlyCostly,
  rankByCost,
  RunCounter,
  tally,
} from "./failures";
import type { SpanFailures, Tally } from "./failures";
import type { RunOfJob } from "./run-lists";
import type { Slice, Sliced } from "./slice";
import { spreadOf, type Chances } from "./spread";

const MAX_ERRORS = 100;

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

function resultsOf({ span: { start, end, series }, failures }: SpanFailures): TestResults {
  return {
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
  const starts = findBreakageAcross(found.map((own) => ({ ...resultsOf(own), span: own.span })));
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

/** For each test's key, the place in TEST_KINDS of its worst kind in any job. To save time, kinds that are milder than
 * `wanted` may not be told apart. */
function findKinds(spans: readonly Span[], wanted: TestKind): Int8Array {
  const kinds = new Int8Array(keysOf(spans).values.length).fill(TEST_KINDS.length);
  const jobsFailing = new Int32Array(kinds.length);
  for (const span of spans) {
    const { series } = span;
    const own = new Map<number, PlacedFailure[]>();
    for (let index = failureFrom(series, span.start), end = failureFrom(series, span.end); index < end; index++) {
      const key = series.failures.test[index]!;
      // Nothing is worse than broken.
      if (key === NONE || kinds[key] === 0) continue;
      const failures = own.get(key);
      if (failures) failures.push(failureAt(series, index));
      else own.set(key, [failureAt(series, index)]);
    }
    for (const [key, failures] of own) {
      const results = resultsOf({ span, failures });
      if (isStillFailing(results)) jobsFailing[key]!++;
      if (wanted !== "broken") kinds[key] = Math.min(kinds[key]!, TEST_KINDS.indexOf(diagnoseResults(results).kind));
      else if (findBreakage(results) !== null) kinds[key] = 0;
    }
  }
  const suspects = [...kinds.keys()].filter((key) => kinds[key] !== 0 && jobsFailing[key]! > 1);
  const ids = suspects.map((key) => keysOf(spans).values[key]!);
  if (ids.length > 0)
    failuresOfEach(spans, "test", ids).forEach((found, index) => brokenAcross(found) && (kinds[suspects[index]!] = 0));
  return kinds;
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

const newestSpelling = (appearances: readonly Appearance[]) =>
  appearances.reduce((a, b) => (b.span.series.at.at(-1)! > a.span.series.at.at(-1)! ? b : a)).test;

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

export async function findFailingTests(
  spans: readonly Span[],
  ids?: readonly string[],
): Promise<Map<string, TestCase>> {
  const wanted = ids && new Set(ids);
  const caseIds = new Map<string, number>();
  for (const { series } of spans)
    for (const { id, caseId } of series.tests.values()) if (wanted?.has(id) ?? true) caseIds.set(id, caseId);
  const cases = await findCases(caseIds.values());
  return new Map([...caseIds].flatMap(([id, caseId]) => (cases.has(caseId) ? [[id, cases.get(caseId)!]] : [])));
}

export function sumTests(spans: readonly Span[], lists: readonly (readonly string[])[]) {
  const found = failuresOfEach(spans, "test", lists.flat());
  return lists.map(({ length }) => {
    const tests = found.splice(0, length).filter((own) => own.length > 0);
    const runIds = tests
      .flatMap(onlyCostly)
      .flatMap(({ span, failures }) => failures.map(({ place }) => span.series.runIds[place]!));
    const failures = tests.flat().reduce((sum, own) => sum + own.failures.length, 0);
    return { tests: tests.length, failures, failedRuns: new Set(runIds).size };
  });
}

/** Marks, among `kinds`, the broken tests that are so only in some jobs. */
async function markLocal(spans: readonly Span[], kinds: Int8Array): Promise<void> {
  const keys = [...kinds.keys()].filter((key) => TEST_KINDS[kinds[key]!] === "broken");
  const ids = keys.map((key) => keysOf(spans).values[key]!);
  const appearancesOf = findAppearances(spans, await findSpellings(ids));
  failuresOfEach(spans, "test", ids).forEach((found, index) => {
    if (isLocal(found, appearancesOf.get(ids[index]!) ?? [])) kinds[keys[index]!] = TEST_KINDS.indexOf("broken-in-job");
  });
}

export async function rankTests(
  spans: readonly Span[],
  slice: Slice,
  kind?: TestKind,
  isWanted: (id: string) => boolean = () => true,
): Promise<Sliced<TestSummary>> {
  const kinds = findKinds(spans, kind ?? "broken");
  await markLocal(spans, kinds);
  const costs = findCosts(spans, "test");
  function tierOf(key: number): number {
    if (!isWanted(costs.ids[key]!)) return NONE;
    if (kind) return TEST_KINDS[kinds[key]!] === kind ? 0 : NONE;
    // A broken test that its jobs pass with is not urgent.
    return Number(TEST_KINDS[kinds[key]!] === "broken" && costs.failedRuns[key]! > 0);
  }
  const { items: ids, hasMore } = rankByCost(costs, slice, tierOf);
  const failures = failuresOfEach(spans, "test", ids);
  const appearancesOf = findAppearances(spans, await findSpellings(ids));
  const items = failures.flatMap((found, index) => {
    const appearances = appearancesOf.get(ids[index]!);
    return appearances ? summarise(newestSpelling(appearances), found, appearances) : [];
  });
  return { items, hasMore };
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

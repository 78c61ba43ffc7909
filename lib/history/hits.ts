import type { Context } from "@/lib/config/context";
import { wholeNumber, type Page, type Paging, type Range } from "@/lib/contracts/common";
import type { SubjectQuery } from "@/lib/contracts/errors";
import type { Cost } from "@/lib/contracts/sightings";
import type { SummarisedJob } from "@/lib/db/jobs";
import { distinct } from "@/lib/base/collections";
import { failureFrom, finishedBy, NONE, placesIn, SAME_RUN, sightingAt, type Sighting, type Span } from "./ledger";
import { Numbering } from "@/lib/base/numbering";
import { HOUR } from "@/lib/base/time";
import { jobsOf, liveJobs, windowOf } from "@/lib/reports/job/jobs";
import { loadLedgers } from "./ledgers";
import { fromCursor, mapPage, paged } from "@/lib/reports/paging";

export type JobSpan = Span & { job: SummarisedJob };

/** The failures of one error or test in one span, oldest first. There is at least one. */
export interface Hit {
  span: JobSpan;
  failures: Sighting[];
}

/** Each branch of each job, in the range that was asked for, or else in the job's own default window. */
export async function loadSpans(
  context: Context,
  jobs: readonly SummarisedJob[],
  range: Range,
  exactJobId?: number,
): Promise<JobSpan[]> {
  const spans: JobSpan[] = [];
  (await loadLedgers(context, jobs, exactJobId)).forEach((ledgers, index) => {
    const job = jobs[index]!;
    const { from, to } = windowOf(job, range);
    for (const ledger of ledgers) {
      for (const { start, end } of finishedBy(ledger, placesIn(ledger, from, to), range.asOf))
        spans.push({ job, ledger, start, end });
    }
  });
  return spans;
}

/** The page of an error or a test covers all stored runs, unless a range is given. */
export async function loadSubjectSpans(
  context: Context,
  query: Omit<SubjectQuery, "id"> & Range,
  exactJobId?: number,
): Promise<JobSpan[]> {
  const { job, recent, from = recent ? undefined : 0, to, asOf } = query;
  const jobs = await jobsOf(context, job);
  return loadSpans(context, recent === "live" ? liveJobs(context, jobs) : jobs, { from, to, asOf }, exactJobId);
}

export type Subject = "error" | "test";

export const keysOf = (spans: readonly Span[]) => spans[0]?.ledger.keys ?? new Numbering<string>();

/** For each key, its index among these IDs, or NONE. */
export function indexOfKeys(spans: readonly Span[], ids: readonly string[]): Int32Array {
  const keys = keysOf(spans);
  const indexes = new Int32Array(keys.values.length).fill(NONE);
  ids.forEach((id, index) => (indexes[keys.find(id) ?? NONE] = index));
  return indexes;
}

/** The hits of each of these errors or tests. */
export function findHits(spans: readonly JobSpan[], subject: Subject, ids: readonly string[]): Hit[][] {
  const indexOf = indexOfKeys(spans, ids);
  const found = ids.map((): Hit[] => []);
  for (const span of spans) {
    const { ledger } = span;
    const column = ledger.failures[subject];
    for (let index = failureFrom(ledger, span.start), end = failureFrom(ledger, span.end); index < end; index++) {
      const key = column[index]!;
      if (key === NONE || indexOf[key] === NONE) continue;
      const hits = found[indexOf[key]!]!;
      const last = hits.at(-1);
      if (last?.span === span) last.failures.push(sightingAt(ledger, index));
      else hits.push({ span, failures: [sightingAt(ledger, index)] });
    }
  }
  return found;
}

/** How many runs met each of these errors. */
export function countRunsHit(spans: readonly Span[], errorIds: readonly string[]): Int32Array {
  const indexOf = indexOfKeys(spans, errorIds);
  const [runs, lastRun] = [new Int32Array(errorIds.length), new Int32Array(errorIds.length)];
  for (const { ledger, start, end } of spans) {
    const { error, place } = ledger.failures;
    for (let failure = failureFrom(ledger, start), stop = failureFrom(ledger, end); failure < stop; failure++) {
      const index = indexOf[error[failure]!]!;
      if (index === NONE || lastRun[index] === ledger.runIds[place[failure]!]) continue;
      lastRun[index] = ledger.runIds[place[failure]!]!;
      runs[index]!++;
    }
  }
  return runs;
}

export const hitsOf = (spans: readonly JobSpan[], subject: Subject, id: string): Hit[] =>
  findHits(spans, subject, [id])[0]!;

/** A page of the IDs of the errors or tests that were seen: by their tier, highest first, and then by what they cost.
 * One whose tier is NONE is left out. */
export function pageByCost(
  spans: readonly Span[],
  subject: Subject,
  paging: Paging,
  tierOf: (key: number) => number = () => 0,
): Page<string> {
  const ids = keysOf(spans).values;
  const [failures, failedRuns] = [new Int32Array(ids.length), new Int32Array(ids.length)];
  const [lastFailedRun, time] = [new Int32Array(ids.length), new Float64Array(ids.length)];
  for (const { ledger, start, end } of spans) {
    const { [subject]: column, place: places, evidence } = ledger.failures;
    for (let index = failureFrom(ledger, start), stop = failureFrom(ledger, end); index < stop; index++) {
      const key = column[index]!;
      const place = places[index]!;
      if (key === NONE) continue;
      failures[key]!++;
      const runId = ledger.runIds[place]!;
      if (evidence[index] === SAME_RUN || lastFailedRun[key] === runId || ledger.outcomes[place] !== "f") continue;
      lastFailedRun[key] = runId;
      failedRuns[key]!++;
      time[key]! += ledger.milliseconds[place]!;
    }
  }
  const seen: number[] = [];
  failures.forEach((count, key) => count > 0 && tierOf(key) !== NONE && seen.push(key));
  const scoreOf = (key: number) => tierOf(key) * 2 ** 31 + failedRuns[key]!;
  // Most of them cannot reach this page, and need no order.
  const cutOff = new Float64Array(seen.map(scoreOf)).sort().at(-offsetOf(paging) - paging.limit - 1) ?? 0;
  const ranked = seen
    .filter((key) => scoreOf(key) >= cutOff)
    .sort(
      (a, b) =>
        scoreOf(b) - scoreOf(a) || failures[b]! - failures[a]! || time[b]! - time[a]! || (ids[a]! < ids[b]! ? -1 : 1),
    );
  return mapPage(paged(ranked, paging), (key) => ids[key]!);
}

export interface Tally extends Cost {
  failures: number;
  flaky: number;
  runs: number;
  firstAt: number;
  lastAt: number;
}

/** A flaky result cost no run, since its test passed in the end. */
export function tally(hits: readonly Hit[]): Tally {
  const sum = { failures: 0, flaky: 0, runs: 0, failedRuns: 0, reruns: 0, hours: 0, firstAt: Infinity, lastAt: 0 };
  let milliseconds = 0;
  for (const { span, failures } of hits) {
    const { ledger } = span;
    let lastRun = -1;
    let lastFailedRun = -1;
    for (const { place, evidence, wasRerun } of failures) {
      if (place !== lastRun) sum.runs++;
      lastRun = place;
      if (evidence === "same-run") sum.flaky++;
      if (evidence === "same-run" || place === lastFailedRun || ledger.outcomes[place] !== "f") continue;
      lastFailedRun = place;
      sum.failedRuns++;
      if (wasRerun) sum.reruns++;
      milliseconds += ledger.milliseconds[place]!;
    }
    sum.failures += failures.length;
    sum.firstAt = Math.min(sum.firstAt, ledger.at[failures[0]!.place]!);
    sum.lastAt = Math.max(sum.lastAt, ledger.at[lastRun]!);
  }
  sum.hours = Math.round(milliseconds / (HOUR / 10)) / 10;
  return sum;
}

/** In the order of the spans, which is by name. */
export const jobNamesOf = (hits: readonly Hit[]): string[] => distinct(hits.map(({ span }) => span.job.name));

export const offsetOf = ({ cursor }: Paging): number =>
  cursor === undefined ? 0 : fromCursor(cursor, wholeNumber(0, Number.MAX_SAFE_INTEGER));

import type { Cost } from "@/lib/contracts/spread";
import { distinct, groupBy } from "@/lib/base/collections";
import { Numbering } from "@/lib/base/numbering";
import { HOUR } from "@/lib/base/time";
import { failureAt, failureFrom, NONE, SAME_RUN, type PlacedFailure, type Span } from "./columns";
import type { Slice, Sliced } from "./slice";

/** The failures of one error or test in one span, oldest first. There is at least one. */
export interface SpanFailures {
  span: Span;
  failures: PlacedFailure[];
}

export type Subject = "error" | "test" | "droppedTest";

export const keysOf = (spans: readonly Span[]) => spans[0]?.series.keys ?? new Numbering<string>();

/** For each key, its index among these IDs, or NONE. */
export function indexOfKeys(spans: readonly Span[], ids: readonly string[]): Int32Array {
  const keys = keysOf(spans);
  const indexes = new Int32Array(keys.values.length).fill(NONE);
  ids.forEach((id, index) => (indexes[keys.find(id) ?? NONE] = index));
  return indexes;
}

/** The failures of one error or test in one span, as indexes into its columns, which take far less to make. */
export interface SpanIndexes {
  span: Span;
  indexes: number[];
}

/** Where the failures of each of these errors or tests are. */
export function indexesOfEach(spans: readonly Span[], subject: Subject, ids: readonly string[]): SpanIndexes[][] {
  const indexOf = indexOfKeys(spans, ids);
  const found = ids.map((): SpanIndexes[] => []);
  for (const span of spans) {
    const { series } = span;
    const column = series.failures[subject];
    for (let index = failureFrom(series, span.start), end = failureFrom(series, span.end); index < end; index++) {
      const key = column[index]!;
      if (key === NONE || indexOf[key] === NONE) continue;
      const own = found[indexOf[key]!]!;
      const last = own.at(-1);
      if (last?.span === span) last.indexes.push(index);
      else own.push({ span, indexes: [index] });
    }
  }
  return found;
}

/** The failures of each of these errors or tests. */
export const failuresOfEach = (spans: readonly Span[], subject: Subject, ids: readonly string[]): SpanFailures[][] =>
  indexesOfEach(spans, subject, ids).map((found) =>
    found.map(({ span, indexes }) => ({ span, failures: indexes.map((index) => failureAt(span.series, index)) })),
  );

/** How many runs met each of these errors. */
export function countRunsWithErrors(spans: readonly Span[], errorIds: readonly string[]): Int32Array {
  const indexOf = indexOfKeys(spans, errorIds);
  const [runs, lastRun] = [new Int32Array(errorIds.length), new Int32Array(errorIds.length)];
  for (const { series, start, end } of spans) {
    const { error, place } = series.failures;
    for (let failure = failureFrom(series, start), stop = failureFrom(series, end); failure < stop; failure++) {
      const index = indexOf[error[failure]!]!;
      if (index === NONE || lastRun[index] === series.runIds[place[failure]!]) continue;
      lastRun[index] = series.runIds[place[failure]!]!;
      runs[index]!++;
    }
  }
  return runs;
}

/** The jobs of these spans that have ever had one of these errors. */
export function findJobsWithErrors(spans: readonly Span[], errorIds: readonly string[]): Span["job"][] {
  const keys = new Set(errorIds.map((id) => keysOf(spans).find(id)));
  const hasOne = ({ series: { firstFailures, failures } }: Span) =>
    firstFailures.some((index) => keys.has(failures.error[index]));
  return distinct(spans.filter(hasOne).map(({ job }) => job));
}

export const failuresOf = (spans: readonly Span[], subject: Subject, id: string): SpanFailures[] =>
  failuresOfEach(spans, subject, [id])[0]!;

/** By key: how often each error or test failed, how many runs that failed, and how long those took. */
export function findCosts(spans: readonly Span[], subject: Subject) {
  const ids = keysOf(spans).values;
  const [failures, failedRuns] = [new Int32Array(ids.length), new Int32Array(ids.length)];
  const [lastFailedRun, time] = [new Int32Array(ids.length), new Float64Array(ids.length)];
  const passedWith = new Set<number>();
  for (const { series, start, end } of spans) {
    const { [subject]: column, place: places, evidence } = series.failures;
    for (let index = failureFrom(series, start), stop = failureFrom(series, end); index < stop; index++) {
      const key = column[index]!;
      const place = places[index]!;
      if (key === NONE) continue;
      failures[key]!++;
      const runId = series.runIds[place]!;
      if (evidence[index] !== SAME_RUN && series.outcomes[place] === "p") passedWith.add(key);
      if (evidence[index] === SAME_RUN || lastFailedRun[key] === runId || series.outcomes[place] !== "f") continue;
      lastFailedRun[key] = runId;
      failedRuns[key]!++;
      time[key]! += series.milliseconds[place]!;
    }
  }
  // These few may cost less than it seems.
  const keys = [...passedWith].filter((key) => failedRuns[key]! > 0);
  const doubtful = keys.map((key) => ids[key]!);
  (keys.length > 0 ? failuresOfEach(spans, subject, doubtful) : []).forEach((found, index) => {
    const cost = tally(found);
    [failedRuns[keys[index]!], time[keys[index]!]] = [cost.failedRuns, cost.hours * HOUR];
  });
  return { ids, failures, failedRuns, time };
}

/** The IDs of the errors or tests that failed: by their tier, highest first, and then by what they cost. One whose tier
 * is NONE is left out. */
export function rankByCost(
  { ids, failures, failedRuns, time }: ReturnType<typeof findCosts>,
  { offset, limit }: Slice,
  tierOf: (key: number) => number,
): Sliced<string> {
  const seen: number[] = [];
  failures.forEach((count, key) => count > 0 && tierOf(key) !== NONE && seen.push(key));
  const scoreOf = (key: number) => tierOf(key) * 2 ** 31 + failedRuns[key]!;
  // Most of them cannot reach this page, and need no order.
  const cutOff = new Float64Array(seen.map(scoreOf)).sort().at(-offset - limit - 1) ?? 0;
  const ranked = seen
    .filter((key) => scoreOf(key) >= cutOff)
    .sort(
      (a, b) =>
        scoreOf(b) - scoreOf(a) || time[b]! - time[a]! || failures[b]! - failures[a]! || (ids[a]! < ids[b]! ? -1 : 1),
    );
  return { items: ranked.slice(offset, offset + limit).map((key) => ids[key]!), hasMore: seen.length > offset + limit };
}

export interface Tally extends Cost {
  failures: number;
  flaky: number;
  runs: number;
  firstAt: number;
  lastAt: number;
}

/** For each span, one failure from each run that an error or a test cost. A flaky result cost none, since its test passed
 * in the end. Nor did what a job usually passes with. A job that never passes is taken to be like the others. */
export function onlyCostly(found: readonly SpanFailures[]): SpanFailures[] {
  const sides = found.map(({ span, failures }) => {
    const runsThat = (outcome: string) =>
      failures
        .filter(({ place, evidence }) => evidence !== "same-run" && span.series.outcomes[place] === outcome)
        .filter(({ place }, index, all) => place !== all[index - 1]?.place);
    return { span, passed: runsThat("p").length, failures: runsThat("f") };
  });
  const usuallyPass = (some: typeof sides) =>
    some.reduce((lead, { passed, failures }) => lead + passed - failures.length, 0) > 0;
  const isUsual = usuallyPass(sides);
  const ofJob = groupBy(sides, ({ span }) => span.job);
  const neverPasses = ({ series, start, end }: Span) => !series.outcomes.slice(start, end).includes("p");
  return sides.map(({ span, passed, failures }) => {
    const isHarmless = usuallyPass(ofJob.get(span.job)!) || (isUsual && (passed > 0 || neverPasses(span)));
    return { span, failures: isHarmless ? [] : failures };
  });
}

export function tally(found: readonly SpanFailures[]): Tally {
  const sum = { failures: 0, flaky: 0, runs: 0, failedRuns: 0, reruns: 0, hours: 0, firstAt: Infinity, lastAt: 0 };
  for (const { span, failures } of found) {
    let lastRun = -1;
    for (const { place, evidence } of failures) {
      if (place !== lastRun) sum.runs++;
      lastRun = place;
      if (evidence === "same-run") sum.flaky++;
    }
    sum.failures += failures.length;
    sum.firstAt = Math.min(sum.firstAt, span.series.at[failures[0]!.place]!);
    sum.lastAt = Math.max(sum.lastAt, span.series.at[lastRun]!);
  }
  let milliseconds = 0;
  for (const { span, failures } of onlyCostly(found)) {
    for (const { place, wasRerun } of failures) {
      sum.failedRuns++;
      if (wasRerun) sum.reruns++;
      milliseconds += span.series.milliseconds[place]!;
    }
  }
  sum.hours = Math.round(milliseconds / (HOUR / 10)) / 10;
  return sum;
}

/** Counts the runs in which each thing was seen. A run's failures must come one after another. */
export class RunCounter<Key> {
  private readonly counts = new Map<Key, { key: Key; hit: number; runId: number }>();

  add(key: Key, runId: number): void {
    const count = this.counts.get(key);
    if (!count) return void this.counts.set(key, { key, hit: 1, runId });
    if (count.runId !== runId) count.hit++;
    count.runId = runId;
  }

  /** Each with the last run that was added for it. */
  top(limit = Infinity) {
    return [...this.counts.values()].sort((a, b) => b.hit - a.hit || (a.key < b.key ? -1 : 1)).slice(0, limit);
  }
}

/** In the order of the spans, which is by name. */
export const jobNamesOf = (found: readonly SpanFailures[]): string[] =>
  distinct(found.map(({ span }) => span.job.name));

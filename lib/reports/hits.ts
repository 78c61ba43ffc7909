import { wholeNumber, type Page, type Paging, type Range } from "../contracts/common";
import type { ScopeQuery } from "../contracts/errors";
import type { RunReport } from "../contracts/runs";
import type { Cost } from "../contracts/sightings";
import type { SummarisedJob } from "../db/jobs";
import { findRunsById } from "../db/runs";
import { distinct } from "../domain/collections";
import { failuresIn, placesIn, type Sighting, type Span } from "../domain/ledger";
import { bisect } from "../domain/presence";
import { HOUR } from "../domain/time";
import { jobsOf, windowOf } from "./jobs";
import { loadLedgers } from "./ledgers";
import { fromCursor, toCursor } from "./paging";
import { reportRun } from "./runs";

export type JobSpan = Span & { job: SummarisedJob };

/** The failures of one error or test in one span, oldest first. There is at least one. */
export interface Hit {
  span: JobSpan;
  failures: Sighting[];
}

/** Each branch of each job, in the range that was asked for, or else in the job's own default window. */
export async function loadSpans(jobs: readonly SummarisedJob[], range: Range, exactJobId?: number): Promise<JobSpan[]> {
  const spans: JobSpan[] = [];
  (await loadLedgers(jobs, exactJobId)).forEach((ledgers, index) => {
    const job = jobs[index]!;
    const { from, to } = windowOf(job, range);
    for (const ledger of ledgers) {
      const { start, end } = placesIn(ledger, from, to);
      spans.push({ job, ledger, start, end });
    }
  });
  return spans;
}

/** The page of an error or a test covers all stored runs, unless a range is given. */
export const loadSubjectSpans = async ({ job, from = 0, to }: ScopeQuery, exactJobId?: number): Promise<JobSpan[]> =>
  loadSpans(await jobsOf(job), { from, to }, exactJobId);

/** By the ID of each error or test that was seen. */
export function groupHits(spans: readonly JobSpan[], kind: "errors" | "tests"): Map<string, Hit[]> {
  const groups = new Map<string, Hit[]>();
  for (const span of spans) {
    for (const trail of span.ledger[kind].values()) {
      if (trail.failures[trail.failures.length - 1]!.place < span.start) break;
      const failures = failuresIn(span, trail);
      if (failures.length === 0) continue;
      const hits = groups.get(trail.id);
      if (hits) hits.push({ span, failures });
      else groups.set(trail.id, [{ span, failures }]);
    }
  }
  return groups;
}

export function hitsOf(spans: readonly JobSpan[], kind: "errors" | "tests", id: string): Hit[] {
  const hits: Hit[] = [];
  for (const span of spans) {
    const trail = span.ledger[kind].get(id);
    const failures = trail && failuresIn(span, trail);
    if (failures?.length) hits.push({ span, failures });
  }
  return hits;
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

/** Some of a span's runs, by their places, oldest first. */
export interface Places {
  span: JobSpan;
  places: number[];
}

export function placesOf({ span, failures }: Hit): Places {
  const places: number[] = [];
  for (const { place } of failures) if (place !== places[places.length - 1]) places.push(place);
  return { span, places };
}

/** Newest first. Only the runs around the page are put in order, and only those on it are read. */
export async function pageOfPlaces(lists: readonly Places[], { limit, cursor }: Paging): Promise<Page<RunReport>> {
  const offset = cursor === undefined ? 0 : fromCursor(cursor, wholeNumber(0, Number.MAX_SAFE_INTEGER));
  const needed = offset + limit + 1;
  const firstSince = ({ span, places }: Places, time: number) =>
    bisect(places.length, (index) => span.ledger.at[places[index]!]! >= time);
  const newestTimes = (count: number, floor: number) => {
    const times: number[] = [];
    for (const list of lists) {
      const first = Math.max(firstSince(list, floor), list.places.length - count);
      for (const place of list.places.slice(first)) times.push(list.span.ledger.at[place]!);
    }
    return Float64Array.from(times).sort();
  };
  // A few runs of each list give a time that the page cannot go back beyond.
  const floor = newestTimes(Math.ceil((4 * needed) / lists.length), 0).at(-needed) ?? 0;
  const times = newestTimes(needed, floor);
  const [oldest, newest] = [times.at(-needed) ?? 0, times.at(-offset - 1) ?? -1];

  const nearby: { job: string; id: number; at: number; place: number }[] = [];
  let newer = 0;
  for (const list of lists) {
    const { job, ledger } = list.span;
    const end = firstSince(list, newest + 1);
    newer += list.places.length - end;
    for (const place of list.places.slice(firstSince(list, oldest), end))
      nearby.push({ job: job.name, id: ledger.runIds[place]!, at: ledger.at[place]!, place });
  }
  nearby.sort((a, b) => b.at - a.at || (a.job === b.job ? b.place - a.place : a.job < b.job ? -1 : 1));
  const items = nearby.slice(offset - newer, offset - newer + limit);
  const runs = new Map((await findRunsById(items.map(({ id }) => id))).map((run) => [run.id, run]));
  return {
    items: items.flatMap(({ job, id }) => (runs.has(id) ? reportRun(job, runs.get(id)!) : [])),
    nextCursor: times.length >= needed ? toCursor(offset + limit) : null,
  };
}

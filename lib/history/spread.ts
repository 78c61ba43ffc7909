import { DAY } from "@/lib/base/time";
import { countBetween, forEachPresent, isPresent, type Presence } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import { labelsFromName, type VariantRule } from "@/lib/domain/run/variants";
import { isCountedAt, NONE, type Span } from "./columns";
import { RunCounter, type SpanFailures } from "./failures";
import { placesOf, type Places, type RunOfJob } from "./run-lists";

const SAMPLES = 3;
const MAX_PULLS = 100;
const MAX_BARS = 60;
const RUNS_PER_BAR = 4;

/** The runs of a span in which a failure could have happened. */
export interface Chances {
  span: Span;
  presence: Presence;
}

/** Of the `runs` that could have had the failure, `hit` did. */
interface Share {
  hit: number;
  runs: number;
}

/** Where and when an error, or a test, failed. */
export interface Spread {
  timeline: (Share & { from: number; to: number })[];
  byJob: (Share & { job: string })[];
  /** Each with its newest run that had the failure. */
  pulls: { pull: number; hit: number; runId: number }[];
  /** Every value of the labels that its runs had, whether or not it was hit. */
  variants: (Share & { label: string; value: string })[];
  /** One failure from each of the newest runs. */
  samples: (RunOfJob & { errorId: string; testId: string | undefined })[];
  /** The newest runs of a few of the jobs, failed or not. */
  recentRunIds: number[];
  synthetic: boolean;
}

const mostHitFirst = <Row extends { hit: number }>(rows: Row[]): Row[] => rows.sort((a, b) => b.hit - a.hit);

export function spreadOf(
  rules: readonly VariantRule[],
  found: readonly SpanFailures[],
  chances: readonly Chances[],
  /** The chances of other jobs too, which may be another variant of these. */
  everyChance = () => chances,
): Spread {
  const failedIn = found.map(placesOf);
  const presenceOf = new Map(chances.map(({ span, presence }) => [span, presence]));
  // An aborted run is no chance to see an error, unless it was seen there.
  const alsoRan = failedIn.map(({ span, places }) => ({
    span,
    places: places.filter((place) => !isCountedAt(span.series, place) && !isPresent(presenceOf.get(span)!, place)),
  }));
  const byJob = shareByJob(failedIn, chances, alsoRan);
  const runs = byJob.reduce((sum, job) => sum + job.runs, 0);
  return {
    timeline: runs > 0 ? shareByTime(failedIn, chances, alsoRan, runs) : [],
    byJob,
    pulls: countPulls(found),
    variants: shareByVariant(rules, found, everyChance),
    samples: findSamples(found),
    recentRunIds: chances.slice(0, SAMPLES).map(({ span }) => span.series.runIds.at(-1)!),
    synthetic: chances.some(({ span }) => span.job.synthetic),
  };
}

function shareByJob(failedIn: readonly Places[], chances: readonly Chances[], alsoRan: readonly Places[]) {
  const rows = new Map<string, Spread["byJob"][number]>();
  for (const { span, presence } of chances) {
    const job = span.job.name;
    if (!rows.has(job)) rows.set(job, { job, hit: 0, runs: 0 });
    rows.get(job)!.runs += countBetween(presence, span.start, span.end);
  }
  for (const { span, places } of alsoRan) rows.get(span.job.name)!.runs += places.length;
  for (const { span, places } of failedIn) rows.get(span.job.name)!.hit += places.length;
  return mostHitFirst([...rows.values()].filter(({ runs }) => runs > 0));
}

/** Periods of whole days, long enough for a rate to mean something. */
function shareByTime(
  failedIn: readonly Places[],
  chances: readonly Chances[],
  alsoRan: readonly Places[],
  runs: number,
) {
  const spans = chances.map(({ span }) => span).filter(({ start, end }) => start < end);
  const first = spans.reduce((day, { series, start }) => Math.min(day, Math.floor(series.at[start]! / DAY)), Infinity);
  const last = spans.reduce((day, { series, end }) => Math.max(day, Math.floor(series.at[end - 1]! / DAY)), 0);
  const [hitOn, ranOn] = [new Int32Array(last - first + 1), new Int32Array(last - first + 1)];
  const count =
    (days: Int32Array, { series }: Span) =>
    (place: number) =>
      void days[Math.floor(series.at[place]! / DAY) - first]!++;
  for (const { span, presence } of chances) forEachPresent(presence, span.start, span.end, count(ranOn, span));
  for (const { span, places } of alsoRan) places.forEach(count(ranOn, span));
  for (const { span, places } of failedIn) places.forEach(count(hitOn, span));

  const start = ranOn.findIndex(Boolean);
  const days = ranOn.findLastIndex(Boolean) + 1 - start;
  const step = Math.ceil(days / Math.min(MAX_BARS, Math.ceil(runs / RUNS_PER_BAR)));
  return Array.from({ length: Math.ceil(days / step) }, (_, index) => {
    const day = start + index * step;
    const sumOf = (counts: Int32Array) => counts.subarray(day, day + step).reduce((sum, one) => sum + one, 0);
    const from = (first + day) * DAY;
    return { from, to: from + step * DAY - 1, hit: sumOf(hitOn), runs: sumOf(ranOn) };
  });
}

function countPulls(found: readonly SpanFailures[]): Spread["pulls"] {
  const repos = new Map<string | null, RunCounter<number>>();
  for (const { span, failures } of found) {
    const { contexts, contextOf, runIds } = span.series;
    for (const { place, pull } of failures) {
      if (pull === null) continue;
      const { repo } = contexts[contextOf[place]!]!;
      if (!repos.has(repo)) repos.set(repo, new RunCounter());
      repos.get(repo)!.add(pull, runIds[place]!);
    }
  }
  const top = mostHitFirst([...repos.values()].flatMap((pulls) => pulls.top(MAX_PULLS))).slice(0, MAX_PULLS);
  return top.map(({ key: pull, ...count }) => ({ pull, ...count }));
}

function shareByVariant(
  rules: readonly VariantRule[],
  found: readonly SpanFailures[],
  findChances: () => readonly Chances[],
): Spread["variants"] {
  const hits = countVariants(rules, found);
  if (hits.length === 0) return [];
  const labels = new Set(hits.map(({ label }) => label));
  const rows = new Map(hits.map((row) => [JSON.stringify([row.label, row.value]), { ...row, runs: 0 }]));
  for (const { span, presence } of findChances()) {
    const { contexts, contextOf, labelled, presences } = span.series;
    const ofJob = labelsFromName(rules, "job", span.job.name);
    const placesOfPair = new Map<string, Set<number>>();
    for (const group of [{ labels: {}, presence: NONE }, ...labelled]) {
      const lists = contexts.map((context) =>
        Object.entries<string>({ ...ofJob, ...group.labels, ...context.labels }).flatMap(([label, value]) => {
          if (!labels.has(label)) return [];
          const key = JSON.stringify([label, value]);
          if (!rows.has(key)) rows.set(key, { label, value, hit: 0, runs: 0 });
          if (!placesOfPair.has(key)) placesOfPair.set(key, new Set());
          return [placesOfPair.get(key)!];
        }),
      );
      forEachPresent(presences[group.presence] ?? presence, span.start, span.end, (place) => {
        for (const places of lists[contextOf[place]!]!) places.add(place);
      });
    }
    for (const [key, { size }] of placesOfPair) rows.get(key)!.runs += size;
  }
  return [...rows.values()]
    .map((row) => ({ ...row, runs: Math.max(row.runs, row.hit) }))
    .filter(({ runs }) => runs > 0)
    .sort((a, b) => a.label.localeCompare(b.label));
}

function countVariants(rules: readonly VariantRule[], found: readonly SpanFailures[]) {
  const counter = new RunCounter<string>();
  for (const { span, failures } of found) {
    const { contexts, contextOf, runIds } = span.series;
    const ofJob = labelsFromName(rules, "job", span.job.name);
    const known = new Map<Labels | undefined, string[][]>();
    for (const { place, test } of failures) {
      const [context, ofTest] = [contextOf[place]!, test?.labelled?.labels];
      if (!known.has(ofTest)) known.set(ofTest, []);
      const pairs = (known.get(ofTest)![context] ??= Object.entries({
        ...ofJob,
        ...ofTest,
        ...contexts[context]!.labels,
      }).map((pair) => JSON.stringify(pair)));
      for (const pair of pairs) counter.add(pair, runIds[place]!);
    }
  }
  return counter.top().map(({ key, hit }) => {
    const [label, value] = JSON.parse(key) as [string, string];
    return { label, value, hit };
  });
}

function findSamples(found: readonly SpanFailures[]) {
  const newest: { job: string; runId: number; at: number; failure: SpanFailures["failures"][number] }[] = [];
  for (const { span, failures } of found) {
    for (let index = failures.length - 1; index >= 0; index--) {
      const failure = failures[index]!;
      const at = span.series.at[failure.place]!;
      if (at <= (newest[SAMPLES - 1]?.at ?? -1)) break;
      if (failure.place === failures[index - 1]?.place) continue;
      newest.push({ job: span.job.name, runId: span.series.runIds[failure.place]!, at, failure });
      newest.sort((a, b) => b.at - a.at).splice(SAMPLES);
    }
  }
  return newest.map(({ job, runId, failure }) => ({ job, runId, errorId: failure.errorId, testId: failure.test?.id }));
}

import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import {
  countBefore,
  countBetween,
  firstAtLeast,
  forEachPresent,
  isPresent,
  placeAfter,
} from "@/lib/domain/run/presence";
import type { Presence } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import type { VariantRule } from "@/lib/domain/run/variants";
import { failureAt, isCountedAt, pullAt, testAt, type PlacedFailure, type Span } from "./columns";
import { RunCounter, type SpanFailures } from "./failures";
import type { Places, RunOfJob } from "./run-lists";
import { labelsOfJob } from "./variants";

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
  const failedIn = found.map(({ span, places }) => ({ span, places }));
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
    pulls: countPulls(failedIn),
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
  const dayAt = ({ series }: Span, place: number) => Math.floor(series.at[place]! / DAY);
  const ends = [
    ...chances.flatMap(({ span, presence }) => {
      const [earlier, upTo] = [countBefore(presence, span.start), countBefore(presence, span.end)];
      return upTo > earlier ? [earlier, upTo - 1].map((count) => dayAt(span, placeAfter(presence, count))) : [];
    }),
    ...alsoRan.flatMap(({ span, places }) => places.map((place) => dayAt(span, place))),
  ];
  const first = ends.reduce((a, b) => Math.min(a, b));
  const days = ends.reduce((a, b) => Math.max(a, b)) + 1 - first;
  const step = Math.ceil(days / Math.min(MAX_BARS, Math.ceil(runs / RUNS_PER_BAR)));
  const bars = Array.from({ length: Math.ceil(days / step) }, (_, index) => {
    const from = (first + index * step) * DAY;
    return { from, to: from + step * DAY - 1, hit: 0, runs: 0 };
  });

  for (const { span, presence } of chances) {
    let [place, counted] = [span.start, countBefore(presence, span.start)];
    for (const bar of bars) {
      place = firstAtLeast(span.series.at, bar.to + 1, place, span.end);
      bar.runs -= counted;
      bar.runs += counted = countBefore(presence, place);
    }
  }
  function add(lists: readonly Places[], share: keyof Share) {
    for (const { span, places } of lists) {
      for (const place of places) {
        const bar = bars[Math.floor((dayAt(span, place) - first) / step)];
        if (bar) bar[share]++;
      }
    }
  }
  add(alsoRan, "runs");
  add(failedIn, "hit");
  return bars;
}

function countPulls(failedIn: readonly Places[]): Spread["pulls"] {
  const repos = new Map<string | null, RunCounter<number>>();
  for (const { span, places } of failedIn) {
    const { contexts, contextOf, runIds } = span.series;
    for (const place of places) {
      const pull = pullAt(span.series, place);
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
  const rows = new Map(hits.map((row) => [keyOfPair(row.label, row.value), { ...row, runs: 0 }]));
  for (const chances of findChances()) {
    for (const { key, label, value, runs } of countByPair(rules, chances)) {
      if (!labels.has(label)) continue;
      if (!rows.has(key)) rows.set(key, { label, value, hit: 0, runs: 0 });
      rows.get(key)!.runs += runs;
    }
  }
  return [...rows.values()]
    .map((row) => ({ ...row, runs: Math.max(row.runs, row.hit) }))
    .filter(({ runs }) => runs > 0)
    .sort((a, b) => a.label.localeCompare(b.label));
}

type PairCounts = { key: string; label: string; value: string; runs: number }[];

/** Most errors' pages ask the same of every job. */
const lastCounted = new WeakMap<Presence, { asked: unknown[]; counts: PairCounts }>();

/** In how many of these chances each label had each value. */
function countByPair(rules: readonly VariantRule[], { span, presence }: Chances): PairCounts {
  const asked = [rules, span.start, span.end];
  const last = lastCounted.get(presence);
  if (last?.asked.every((part, index) => part === asked[index])) return last.counts;
  const { contexts, labelled, presences } = span.series;
  // A test's label counts the runs of the tests that have it, unless the run has that label itself.
  const parts = contexts.flatMap(({ labels: ofRun }, context) =>
    [
      { own: { ...labelsOfJob(rules, span.job), ...ofRun }, presence },
      ...labelled.map((group) => ({ own: without(group.labels, ofRun), presence: presences[group.presence]! })),
    ].flatMap(({ own, presence }) =>
      Object.entries(own).map(([label, value]) => ({ label, value, context, presence })),
    ),
  );
  const counts = [...groupBy(parts, ({ label, value }) => keyOfPair(label, value))].map(([key, own]) => ({
    key,
    label: own[0]!.label,
    value: own[0]!.value,
    runs: countRunsIn(span, own),
  }));
  lastCounted.set(presence, { asked, counts });
  return counts;
}

const keyOfPair = (label: string, value: string) => JSON.stringify([label, value]);
const without = (labels: Labels, others: Labels) =>
  Object.fromEntries(Object.entries(labels).filter(([label]) => !Object.hasOwn(others, label)));

/** How many runs of a span are present in any of these parts, each of which holds for one context. */
function countRunsIn({ series, start, end }: Span, parts: readonly { context: number; presence: Presence }[]): number {
  const { presence } = parts[0]!;
  const contexts = new Set(parts.map(({ context }) => context));
  if (contexts.size === series.contexts.length && parts.every((part) => part.presence === presence))
    return countBetween(presence, start, end);
  const isIn = new Uint8Array(end - start);
  let count = 0;
  for (const [own, alike] of groupBy(parts, (part) => part.presence)) {
    const fits = series.contexts.map((_, context) => alike.some((part) => part.context === context));
    forEachPresent(own, start, end, (place) => {
      if (fits[series.contextOf[place]!] && isIn[place - start]!++ === 0) count++;
    });
  }
  return count;
}

function countVariants(rules: readonly VariantRule[], found: readonly SpanFailures[]) {
  const counter = new RunCounter<string>();
  for (const one of found) {
    const { series, job } = one.span;
    const known = new Map<Labels | undefined, string[][]>();
    for (let position = 0; position < one.count; position++) {
      const place = one.placeAt(position);
      const [context, ofTest] = [series.contextOf[place]!, testAt(series, one.indexAt(position))?.labelled?.labels];
      if (!known.has(ofTest)) known.set(ofTest, []);
      const pairs = (known.get(ofTest)![context] ??= Object.entries({
        ...labelsOfJob(rules, job),
        ...ofTest,
        ...series.contexts[context]!.labels,
      }).map((pair) => keyOfPair(...pair)));
      for (const pair of pairs) counter.add(pair, series.runIds[place]!);
    }
  }
  return counter.top().map(({ key, hit }) => {
    const [label, value] = JSON.parse(key) as [string, string];
    return { label, value, hit };
  });
}

/** Of a run's failures, one that no retry passed is quoted first. IDs follow from the text, so they break ties. */
const sampleOrder = ({ evidence, test, errorId }: PlacedFailure) => `${evidence === "same-run"} ${test?.id} ${errorId}`;

function findSamples(found: readonly SpanFailures[]) {
  const newest: { job: string; runId: number; at: number; failure: PlacedFailure }[] = [];
  for (const one of found) {
    const { span } = one;
    for (let position = one.count - 1; position >= 0; position--) {
      const at = span.series.at[one.placeAt(position)]!;
      if (at <= (newest[SAMPLES - 1]?.at ?? -1)) break;
      let failure = failureAt(span.series, one.indexAt(position));
      while (position > 0 && one.placeAt(position - 1) === failure.place) {
        const other = failureAt(span.series, one.indexAt(--position));
        if (sampleOrder(other) < sampleOrder(failure)) failure = other;
      }
      newest.push({ job: span.job.name, runId: span.series.runIds[failure.place]!, at, failure });
      newest.sort((a, b) => b.at - a.at).splice(SAMPLES);
    }
  }
  return newest.map(({ job, runId, failure }) => ({ job, runId, errorId: failure.errorId, testId: failure.test?.id }));
}

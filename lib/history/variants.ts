import { distinct } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { forEachPresent, isPresent } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import { labelsFromName, type VariantRule } from "@/lib/domain/run/variants";
import type { Counts } from "@/lib/stats/counts";
import { sumCounts } from "@/lib/stats/pooled";
import { failureFrom, isCountedAt, SAME_RUN, type Span } from "./columns";
import type { Places } from "./run-lists";

/** The counted runs that have the same labels, or labelled tests' results in them. A result has its run's labels too. */
export interface Variant extends Counts {
  labels: Map<string, string>;
  /** Its counts on each day on which it ran, by the day's number. */
  days: Map<number, Counts>;
}

export interface VariantCounts {
  ofRuns: Variant[];
  ofTests: Variant[];
  testLabels: Set<string>;
}

/** A pattern takes far longer over a name than a report does over the job's runs. */
const ofJobs = new WeakMap<Span["job"], { rules: readonly VariantRule[]; labels: Labels }>();

export function labelsOfJob(rules: readonly VariantRule[], job: Span["job"]): Labels {
  if (ofJobs.get(job)?.rules !== rules) ofJobs.set(job, { rules, labels: labelsFromName(rules, "job", job.name) });
  return ofJobs.get(job)!.labels;
}

/** The labels of each of a span's contexts. */
const runLabelsOf = ({ job, series }: Span, rules: readonly VariantRule[]): Labels[] =>
  series.contexts.map(({ labels }) => ({ ...labelsOfJob(rules, job), ...labels }));

/** The counts of the variant with these labels, on the day of a time. */
function counterOf(variants: Map<string, Variant>, labels: Labels): (at: number) => Counts {
  const key = JSON.stringify(labels);
  const variant = variants.get(key) ?? {
    labels: new Map(Object.entries(labels)),
    passed: 0,
    failed: 0,
    days: new Map(),
  };
  variants.set(key, variant);
  let last = { day: NaN, counts: { passed: 0, failed: 0 } };
  return (at) => {
    const day = Math.floor(at / DAY);
    if (day === last.day) return last.counts;
    if (!variant.days.has(day)) variant.days.set(day, { passed: 0, failed: 0 });
    return (last = { day, counts: variant.days.get(day)! }).counts;
  };
}

const summed = (variants: Map<string, Variant>) =>
  [...variants.values()].flatMap((one) => (one.days.size > 0 ? { ...one, ...sumCounts([...one.days.values()]) } : []));

export function countByLabels(rules: readonly VariantRule[], spans: readonly Span[]): VariantCounts {
  const [ofRuns, ofTests] = [new Map<string, Variant>(), new Map<string, Variant>()];
  const testLabels = new Set<string>();
  for (const span of spans) {
    const { at, contextOf, outcomes, counted, labelled, presences, tests, failures } = span.series;
    const runLabels = runLabelsOf(span, rules);
    const runCounters = runLabels.map((labels) => counterOf(ofRuns, labels));
    forEachPresent(counted, span.start, span.end, (place) => {
      runCounters[contextOf[place]!]!(at[place]!)[outcomes[place] === "p" ? "passed" : "failed"]++;
    });
    if (labelled.length === 0) continue;

    // Every result is first taken for a pass, and the few that were not are then moved over.
    const countersOf = new Map(
      labelled.map((group) => [group, runLabels.map((labels) => counterOf(ofTests, { ...labels, ...group.labels }))]),
    );
    for (const [group, counters] of countersOf) {
      let hasRun = false;
      forEachPresent(presences[group.presence]!, span.start, span.end, (place) => {
        if (!isCountedAt(span.series, place)) return;
        counters[contextOf[place]!]!(at[place]!).passed += group.tests;
        hasRun = true;
      });
      if (hasRun) for (const label of Object.keys(group.labels)) testLabels.add(label);
    }
    for (let index = failureFrom(span.series, span.start); failures.place[index]! < span.end; index++) {
      const place = failures.place[index]!;
      const group = tests[failures.test[index]!]?.labelled;
      if (!group || failures.evidence[index] === SAME_RUN || !isCountedAt(span.series, place)) continue;
      const counts = countersOf.get(group)![contextOf[place]!]!(at[place]!);
      counts.passed--;
      counts.failed++;
    }
  }
  return { ofRuns: summed(ofRuns), ofTests: summed(ofTests), testLabels };
}

/** The counted runs that have all these labels, themselves or with one of their tests: of each span, at least the newest
 * `most`. */
export function placesWithLabels(
  rules: readonly VariantRule[],
  spans: readonly Span[],
  wanted: readonly (readonly [string, string])[],
  onlyFailed: boolean,
  most: number,
): Places[] {
  const hasAll = (labels: Labels) => wanted.every(([label, value]) => labels[label] === value);
  const isOfTests = spans.some(({ series }) =>
    series.labelled.some(({ labels }) => wanted.some(([label]) => Object.hasOwn(labels, label))),
  );
  return spans.map((span) => {
    const { contextOf, outcomes, counted, labelled, presences } = span.series;
    const runLabels = runLabelsOf(span, rules);
    if (onlyFailed && isOfTests) {
      const { failures, tests } = span.series;
      const places = new Set<number>();
      for (let index = failureFrom(span.series, span.start); failures.place[index]! < span.end; index++) {
        const [place, own] = [failures.place[index]!, tests[failures.test[index]!]?.labelled?.labels];
        const isCounted = failures.evidence[index] !== SAME_RUN && isCountedAt(span.series, place);
        if (own && isCounted && hasAll({ ...runLabels[contextOf[place]!], ...own })) places.add(place);
      }
      return { span, places: [...places] };
    }
    const groups = isOfTests
      ? labelled.map(({ labels, presence }) => ({ labels, presence: presences[presence]! }))
      : [{ labels: {}, presence: counted }];
    const lists = groups.flatMap(({ labels, presence }) => {
      const fits = runLabels.map((ofRun) => hasAll({ ...ofRun, ...labels }));
      if (!fits.includes(true)) return [];
      const places: number[] = [];
      for (let place = span.end - 1; place >= span.start && places.length < most; place--) {
        const isWanted = onlyFailed ? outcomes[place] === "f" : isCountedAt(span.series, place);
        if (isWanted && fits[contextOf[place]!] && isPresent(presence, place)) places.push(place);
      }
      return [places.reverse()];
    });
    return { span, places: lists.length > 1 ? distinct(lists.flat()).sort((a, b) => a - b) : (lists[0] ?? []) };
  });
}

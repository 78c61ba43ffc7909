import { distinct } from "@/lib/base/collections";
import { forEachPresent } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import { labelsFromName, type VariantRule } from "@/lib/domain/run/variants";
import { total, type Counts } from "@/lib/stats/counts";
import { failureFrom, isCountedAt, SAME_RUN, type Span } from "./columns";
import type { Places } from "./run-lists";

/** The counted runs that have the same labels, or labelled tests' results in them. A result has its run's labels too. */
export interface Variant extends Counts {
  labels: Map<string, string>;
}

export interface VariantCounts {
  ofRuns: Variant[];
  ofTests: Variant[];
  testLabels: Set<string>;
}

/** The labels of each of a span's contexts. */
function runLabelsOf({ job, series }: Span, rules: readonly VariantRule[]): Labels[] {
  const ofJob = labelsFromName(rules, "job", job.name);
  return series.contexts.map(({ labels }) => ({ ...ofJob, ...labels }));
}

function addCounts(variants: Map<string, Variant>, labels: Labels, { passed, failed }: Counts): void {
  if (total({ passed, failed }) === 0) return;
  const key = JSON.stringify(labels);
  const variant = variants.get(key) ?? { labels: new Map(Object.entries(labels)), passed: 0, failed: 0 };
  variants.set(key, variant);
  variant.passed += passed;
  variant.failed += failed;
}

export function countByLabels(rules: readonly VariantRule[], spans: readonly Span[]): VariantCounts {
  const [ofRuns, ofTests] = [new Map<string, Variant>(), new Map<string, Variant>()];
  const testLabels = new Set<string>();
  for (const span of spans) {
    const { contextOf, outcomes, counted, labelled, presences, tests, failures } = span.series;
    const runLabels = runLabelsOf(span, rules);
    const noCounts = () => runLabels.map(() => ({ passed: 0, failed: 0 }));
    const runCounts = noCounts();
    forEachPresent(counted, span.start, span.end, (place) => {
      if (outcomes[place] === "p") runCounts[contextOf[place]!]!.passed++;
      else runCounts[contextOf[place]!]!.failed++;
    });
    runCounts.forEach((counts, context) => addCounts(ofRuns, runLabels[context]!, counts));
    if (labelled.length === 0) continue;

    // Every result is first taken for a pass, and the few that were not are then moved over.
    const countsOf = new Map(labelled.map((group) => [group, noCounts()]));
    for (const [group, counts] of countsOf) {
      forEachPresent(presences[group.presence]!, span.start, span.end, (place) => {
        if (isCountedAt(span.series, place)) counts[contextOf[place]!]!.passed += group.tests;
      });
    }
    for (let index = failureFrom(span.series, span.start); failures.place[index]! < span.end; index++) {
      const place = failures.place[index]!;
      const group = tests.get(failures.test[index]!)?.labelled;
      if (!group || failures.evidence[index] === SAME_RUN || !isCountedAt(span.series, place)) continue;
      const counts = countsOf.get(group)![contextOf[place]!]!;
      counts.passed--;
      counts.failed++;
    }
    for (const [{ labels }, counts] of countsOf) {
      counts.forEach((some, context) => addCounts(ofTests, { ...runLabels[context], ...labels }, some));
      if (counts.some(total)) for (const label of Object.keys(labels)) testLabels.add(label);
    }
  }
  return { ofRuns: [...ofRuns.values()], ofTests: [...ofTests.values()], testLabels };
}

/** The counted runs that have all these labels, themselves or with one of their tests. */
export function placesWithLabels(
  rules: readonly VariantRule[],
  spans: readonly Span[],
  wanted: readonly (readonly [string, string])[],
  onlyFailed: boolean,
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
        const [place, own] = [failures.place[index]!, tests.get(failures.test[index]!)?.labelled?.labels];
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
      forEachPresent(presence, span.start, span.end, (place) => {
        if (fits[contextOf[place]!] && (onlyFailed ? outcomes[place] === "f" : isCountedAt(span.series, place)))
          places.push(place);
      });
      return [places];
    });
    return { span, places: lists.length > 1 ? distinct(lists.flat()).sort((a, b) => a - b) : (lists[0] ?? []) };
  });
}

import { getOrMake, groupBy } from "@/lib/base/collections";
import { FLAKE_EVIDENCE } from "@/lib/domain/failure/test-history";
import { evidenceFinder, hasCollapsed } from "@/lib/domain/run/flake-evidence";
import { countBetween } from "@/lib/domain/run/presence";
import { wasKnownBy } from "@/lib/domain/run/run";
import { failureFrom, finishedBy, NONE, SAME_RUN, type Series, type Span } from "./columns";
import { historyOfJob } from "./runs";

/** Stored evidence of a flake or a collapse rests on every pass. This keeps what the passes up to `asOf` showed. */
export function withEvidenceAsOf(spans: readonly Span[], asOf: number): Span[] {
  const known = new Map<Series, Series>();
  const find = (span: Span) => withCollapsesAsOf({ ...span, series: seriesAsOf(span, asOf) }, asOf);
  return spans.map((span) => ({ ...span, series: getOrMake(known, span.series, () => find(span)) }));
}

/** The indexes of the failures by then whose evidence may be a later run, which tested their head or their commit. */
function findDoubtful({ at, milliseconds, heads, commits, failures }: Series, asOf: number): number[] {
  const isKnown = (place: number) => at[place]! + milliseconds[place]! <= asOf;
  const codeAt = (place: number) => ((heads[place] ?? NONE) === NONE ? commits[place] : heads[place]);
  const later = new Set<number | undefined>();
  for (let place = 0; place < at.length; place++) if (!isKnown(place)) later.add(codeAt(place));
  const doubtful: number[] = [];
  for (let index = 0; later.size > 0 && index < failures.place.length; index++) {
    const [place, evidence] = [failures.place[index]!, failures.evidence[index]];
    if (evidence !== NONE && evidence !== SAME_RUN && isKnown(place) && later.has(codeAt(place))) doubtful.push(index);
  }
  return doubtful;
}

function seriesAsOf({ job, series }: Span, asOf: number): Series {
  const doubtful = findDoubtful(series, asOf);
  if (doubtful.length === 0) return series;
  const { failures, tests } = series;
  const { runs } = historyOfJob(job, [{ job, series, start: 0, end: series.at.length }], asOf);
  const findEvidence = evidenceFinder(runs);
  const evidence = Int32Array.from(failures.evidence);
  const { starts, failures: ofTests } = series.index.test;
  for (const [test, own] of groupBy(doubtful, (index) => failures.test[index]!)) {
    const failed = new Set<number>();
    for (let next = starts[test]!; next < starts[test + 1]!; next++) failed.add(failures.place[ofTests[next]!]!);
    const evidenceAt = findEvidence(tests[test]!.presence, {
      has: (place) => failed.has(place) || !wasKnownBy(runs[place]!, asOf),
    });
    for (const index of own) {
      const found = evidenceAt(failures.place[index]!);
      evidence[index] = found ? FLAKE_EVIDENCE.indexOf(found) : NONE;
    }
  }
  return { ...series, failures: { ...failures, evidence } };
}

/** Fewer passes make no run collapse, so only those that did are asked about again. */
function withCollapsesAsOf({ job, series }: Span, asOf: number): Series {
  const { failures, tests } = series;
  if (!failures.collapsed.includes(1)) return series;
  const parts = finishedBy(job, series, asOf);
  const [failed, casualties] = [new Int32Array(tests.length), [] as number[]];
  for (const { start, end } of parts)
    for (let index = failureFrom(series, start), stop = failureFrom(series, end); index < stop; index++) {
      if (failures.test[index] !== NONE) failed[failures.test[index]!]!++;
      if (failures.casualtyOf[index]! > 0) casualties.push(index);
    }
  const hasPassed = tests.map(
    ({ presence }, test) =>
      parts.reduce((sum, { start, end }) => sum + countBetween(presence, start, end), 0) > failed[test]!,
  );
  const undone = [...groupBy(casualties, (index) => failures.place[index]!)].filter(([, own]) => {
    const known = own.filter((index) => hasPassed[failures.test[index]!]);
    return !hasCollapsed(
      known.map((index) => ({ passedOnSameCode: failures.evidence[index] !== NONE })),
      () => failures.casualtyOf[own[0]!]!,
    );
  });
  if (undone.length === 0) return series;
  const collapsed = Int32Array.from(failures.collapsed);
  for (const [place] of undone) collapsed.fill(0, failureFrom(series, place), failureFrom(series, place + 1));
  return { ...series, failures: { ...failures, collapsed } };
}

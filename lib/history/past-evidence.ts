import { getOrMake, groupBy } from "@/lib/base/collections";
import { FLAKE_EVIDENCE } from "@/lib/domain/failure/test-history";
import { evidenceFinder } from "@/lib/domain/run/flake-evidence";
import { wasKnownBy } from "@/lib/domain/run/run";
import { NONE, SAME_RUN, type Series, type Span } from "./columns";
import { historyOfJob } from "./runs";

/** Stored evidence of a flake rests on every pass of the same code. This keeps what the passes up to `asOf` showed. */
export function withEvidenceAsOf(spans: readonly Span[], asOf: number): Span[] {
  const known = new Map<Series, Series>();
  return spans.map((span) => ({ ...span, series: getOrMake(known, span.series, () => seriesAsOf(span, asOf)) }));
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

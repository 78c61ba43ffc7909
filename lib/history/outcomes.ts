import { groupBy } from "@/lib/base/collections";
import { splitLegs } from "@/lib/domain/run/legs";
import { forEachPresent } from "@/lib/domain/run/presence";
import { countOutcomes, outcomeOf, type OutcomeCounts, type Labels } from "@/lib/domain/run/run";
import { isInOutage } from "@/lib/judge/status/rate";
import { findStretches } from "@/lib/stats/shifts";
import { RESULT_OF, type Series, type Span } from "./columns";
import { withoutGaps, type Gap } from "./without-outages";

/** The runs between two shifts. */
export interface Stretch extends OutcomeCounts {
  from: number;
  to: number;
}

export interface Shift {
  job: string;
  branch: string | null;
  /** Those of its leg. */
  labels: Labels;
  /** The first counted run after it, and the last before. */
  runId: number;
  previousRunId: number;
  before: Stretch;
  after: Stretch;
}

type Legged = Pick<Series, "outcomes" | "contexts" | "contextOf">;

/** The places of each leg's runs. */
const placesOfLegs = ({ contexts, contextOf }: Legged) =>
  splitLegs(Array.from(contextOf, (context, place) => ({ place, labels: contexts[context]!.labels }))).map(
    ({ labels, runs }) => ({ labels, places: runs.map(({ place }) => place) }),
  );

const countedAmong = ({ outcomes }: Legged, places: readonly number[]) =>
  places.filter((place) => outcomes[place] === "p" || outcomes[place] === "f");

export function shiftPlacesOf(series: Legged): number[] {
  return placesOfLegs(series).flatMap(({ places }) => {
    const counted = countedAmong(series, places);
    return findStretches(counted.map((place) => series.outcomes[place] === "p"))
      .slice(1)
      .map(({ start }) => counted[start]!);
  });
}

function stretchOf({ at, outcomes }: Series, places: readonly number[], now: number): Stretch {
  const runs = places.map((place) => ({ outcome: outcomeOf(RESULT_OF[outcomes[place]!] ?? null, at[place]!, now) }));
  return { ...countOutcomes(runs), from: at[places[0]!]!, to: at[places.at(-1)!]! };
}

/** A series as far as its shifts go, with no result for the runs between these spans of it, and no runs after them. */
function seriesOf(series: Series, known: readonly Span[]): Series {
  const outcomes = known.map(({ start, end }) => series.outcomes.slice(start, end)).join("-");
  if (outcomes === series.outcomes) return series;
  return { ...series, outcomes, contextOf: [...series.contextOf].slice(0, outcomes.length), shifts: null };
}

/** The shifts that fall in these spans. Their stretches reach as far as the `known` runs go, less those in gaps. */
export function findShifts(
  spans: readonly Span[],
  known: readonly Span[],
  now: number,
  gapsOf: (job: string) => readonly Gap[],
): Shift[] {
  const knownOf = groupBy(known, ({ series }) => series);
  return [...groupBy(spans, ({ series }) => series)].flatMap(([whole, parts]) => {
    if (parts.every(({ start, end }) => start >= end)) return [];
    const { job } = parts[0]!;
    const gaps = gapsOf(job.name);
    const series = seriesOf(withoutGaps(whole, gaps), knownOf.get(whole)!);
    const shifts = [...(series.shifts ??= shiftPlacesOf(series))];
    const isInSpan = (place: number) => parts.some(({ start, end }) => place >= start && place < end);
    if (!shifts.some(isInSpan)) return [];
    return placesOfLegs(series).flatMap(({ labels, places: all }) => {
      const places = all.filter((place) => !isInOutage({ at: series.at[place]! }, gaps));
      const cuts = shifts.map((place) => places.indexOf(place)).filter((cut) => cut >= 0);
      return cuts.flatMap((cut, index) => {
        if (!isInSpan(places[cut]!)) return [];
        const before = places.slice(cuts[index - 1] ?? 0, cut);
        return {
          ...{ job: job.name, branch: series.branch, labels },
          runId: series.runIds[places[cut]!]!,
          previousRunId: series.runIds[countedAmong(series, before).at(-1)!]!,
          before: stretchOf(series, before, now),
          after: stretchOf(series, places.slice(cut, cuts[index + 1]), now),
        };
      });
    });
  });
}

export function countedRuns(spans: readonly Span[]) {
  return [...groupBy(spans, ({ series }) => series)].map(([series, parts]) => {
    const runs = { job: parts[0]!.job.name, branch: series.branch, at: [] as number[], passes: [] as boolean[] };
    for (const { start, end } of parts) {
      forEachPresent(series.counted, start, end, (place) => {
        runs.at.push(series.at[place]!);
        runs.passes.push(series.outcomes[place] === "p");
      });
    }
    return runs;
  });
}

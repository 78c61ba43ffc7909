import { groupBy } from "@/lib/base/collections";
import type { Presence } from "@/lib/domain/run/presence";
import { forEachPresent, presenceAt } from "@/lib/domain/run/presence";
import { indexOf, placesIn, type Series, type Span } from "./columns";

/** Both ends are in it. */
export interface Gap {
  from: number;
  to: number;
}

const made = new WeakMap<Series, { key: string; series: Series }>();
// On the global object, because the server's bundles each hold their own copy of this module, and share their answers.
const shared = globalThis as { flakeproofLastSerial?: number };

/** These count down, and those of stored series up. */
const nextSerial = () => (shared.flakeproofLastSerial = (shared.flakeproofLastSerial ?? 0) - 1);

/** A series in which the runs of some gaps are as if aborted before any test. Every run keeps its place. */
export function withoutGaps(series: Series, gaps: readonly Gap[]): Series {
  const ranges = gaps.map(({ from, to }) => placesIn(series, from, to)).filter(({ start, end }) => start < end);
  if (ranges.length === 0) return series;
  const key = JSON.stringify(ranges);
  if (made.get(series)?.key !== key)
    made.set(series, {
      key,
      series: keepOnly(series, (place) => !ranges.some(({ start, end }) => place >= start && place < end)),
    });
  return made.get(series)!.series;
}

/** One span for each series that has runs here. The runs between its parts are as if aborted, so only such a series is
 * copied. */
export function joinParts(spans: readonly Span[]): Span[] {
  const withRuns = spans.filter(({ start, end }) => start < end);
  return [...groupBy(withRuns, ({ series }) => series)].map(([series, parts]) => {
    if (parts.length === 1) return parts[0]!;
    const isKept = (place: number) => parts.some(({ start, end }) => place >= start && place < end);
    return { ...parts[0]!, series: keepOnly(series, isKept), end: parts.at(-1)!.end };
  });
}

function keepOnly(series: Series, isKept: (place: number) => boolean): Series {
  const narrowed = new Map<Presence, Presence>();
  function narrow(presence: Presence): Presence {
    if (!narrowed.has(presence)) {
      const places: number[] = [];
      forEachPresent(presence, 0, Infinity, (place) => isKept(place) && places.push(place));
      narrowed.set(presence, presenceAt(places));
    }
    return narrowed.get(presence)!;
  }

  const { failures: all } = series;
  const kept = [...all.place].flatMap((place, index) => (isKept(place) ? index : []));
  const failures = Object.fromEntries(
    Object.entries(all).map(([name, column]) => [name, Int32Array.from(kept, (index) => column[index]!)]),
  ) as Record<keyof typeof all, Int32Array>;
  return {
    ...series,
    serial: nextSerial(),
    failures,
    index: indexOf(failures, series.errorKeys.length, series.tests.length),
    outcomes: series.outcomes.replace(/./g, (outcome, place: number) => (isKept(place) ? outcome : "a")),
    counted: narrow(series.counted),
    shifts: null,
    presences: series.presences.map(narrow),
    tests: series.tests.map((test) => ({ ...test, presence: narrow(test.presence), reached: narrow(test.reached) })),
  };
}

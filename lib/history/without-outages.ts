import type { Presence } from "@/lib/domain/run/presence";
import { forEachPresent, presenceAt } from "@/lib/domain/run/presence";
import { placesIn, type Series } from "./columns";

/** Both ends are in it. */
export interface Gap {
  from: number;
  to: number;
}

const made = new WeakMap<Series, { key: string; series: Series }>();
/** These count down, and those of stored series up. */
let lastSerial = 0;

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
  const failures = Object.fromEntries(
    Object.entries(all).map(([name, column]) => [name, column.filter((_, index) => isKept(all.place[index]!))]),
  ) as Series["failures"];
  const firsts = new Map<number, number>();
  failures.error.forEach((error, index) => firsts.has(error) || firsts.set(error, index));
  return {
    ...series,
    serial: --lastSerial,
    failures,
    firstFailures: Int32Array.from(firsts.values()),
    outcomes: series.outcomes.replace(/./g, (outcome, place: number) => (isKept(place) ? outcome : "a")),
    counted: narrow(series.counted),
    presences: series.presences.map(narrow),
    tests: new Map(
      [...series.tests].map(([key, test]) => [
        key,
        { ...test, presence: narrow(test.presence), reached: narrow(test.reached) },
      ]),
    ),
    reachOf: new Map([...series.reachOf].map(([id, reached]) => [id, narrow(reached)])),
  };
}

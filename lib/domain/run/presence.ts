import type { Numbers } from "@/lib/base/collections";

/** The places in a history at which a test ran, as stretches, since most tests run nearly every time. */
export interface Presence {
  starts: Numbers;
  /** How often it had run before each stretch and, last, in all. */
  totals: Numbers;
}

/** The first index from `low` up to `high` whose value is at least this, or else `high`. */
export function firstAtLeast(ascending: ArrayLike<number>, least: number, low = 0, high = ascending.length): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle]! >= least) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The first index below `length` from which `isPast` holds, or else `length`. */
export function bisect(length: number, isPast: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @example presenceAt([0, 1, 2, 7, 8]) // { starts: [0, 7], totals: [0, 3, 5] } */
export function presenceAt(ascending: ArrayLike<number>): Presence {
  const presence = { starts: [] as number[], totals: [] as number[] };
  for (let index = 0; index < ascending.length; index++) {
    if (ascending[index - 1] === ascending[index]! - 1) continue;
    presence.starts.push(ascending[index]!);
    presence.totals.push(index);
  }
  presence.totals.push(ascending.length);
  return presence;
}

export function countBefore({ starts, totals }: Presence, place: number): number {
  const last = firstAtLeast(starts, place) - 1;
  return last < 0 ? 0 : Math.min(totals[last]! + place - starts[last]!, totals[last + 1]!);
}

/** From `start` up to, and not including, `end`. */
export const countBetween = (presence: Presence, start: number, end: number): number =>
  countBefore(presence, end) - countBefore(presence, start);

export function isPresent({ starts, totals }: Presence, place: number): boolean {
  const last = firstAtLeast(starts, place + 1) - 1;
  return last >= 0 && place - starts[last]! < totals[last + 1]! - totals[last]!;
}

/** The place at which it was present for the time after `count` earlier ones. */
export function placeAfter({ starts, totals }: Presence, count: number): number {
  const stretch = firstAtLeast(totals, count + 1) - 1;
  return starts[stretch]! + count - totals[stretch]!;
}

export function forEachPresent(
  { starts, totals }: Presence,
  start: number,
  end: number,
  visit: (place: number) => void,
) {
  const first = Math.max(0, firstAtLeast(starts, start + 1) - 1);
  for (let index = first; index < starts.length && starts[index]! < end; index++) {
    const stop = Math.min(end, starts[index]! + totals[index + 1]! - totals[index]!);
    for (let place = Math.max(start, starts[index]!); place < stop; place++) visit(place);
  }
}

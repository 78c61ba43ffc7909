/** The places in a history at which a test ran, as stretches, since most tests run nearly every time. */
export interface Presence {
  starts: number[];
  /** How often it had run before each stretch and, last, in all. */
  totals: number[];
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
  const presence: Presence = { starts: [], totals: [] };
  for (let index = 0; index < ascending.length; index++) {
    if (ascending[index - 1] === ascending[index]! - 1) continue;
    presence.starts.push(ascending[index]!);
    presence.totals.push(index);
  }
  presence.totals.push(ascending.length);
  return presence;
}

function countBefore({ starts, totals }: Presence, place: number): number {
  const last = bisect(starts.length, (index) => starts[index]! >= place) - 1;
  return last < 0 ? 0 : Math.min(totals[last]! + place - starts[last]!, totals[last + 1]!);
}

/** From `start` up to, and not including, `end`. */
export const countBetween = (presence: Presence, start: number, end: number): number =>
  countBefore(presence, end) - countBefore(presence, start);

export const isPresent = (presence: Presence, place: number): boolean => countBetween(presence, place, place + 1) > 0;

export function forEachPresent(
  { starts, totals }: Presence,
  start: number,
  end: number,
  visit: (place: number) => void,
) {
  for (let index = Math.max(0, bisect(starts.length, (at) => starts[at]! > start) - 1); starts[index]! < end; index++) {
    const stop = Math.min(end, starts[index]! + totals[index + 1]! - totals[index]!);
    for (let place = Math.max(start, starts[index]!); place < stop; place++) visit(place);
  }
}

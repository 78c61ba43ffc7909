import { distinct } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { countBetween, isPresent, type Presence } from "../run/presence";

/** Periodics may run only every other day. */
const AT_ONCE = 2 * DAY;
const CLEAN_RUNS_BEFORE = 3;
const FIRST_RUNS = 3;

interface Onset {
  at: number;
  branch: string | null;
}

/** The runs of a job and branch from `start` up to `end`. */
interface Runs {
  start: number;
  end: number;
  counted: Presence;
}

/** The place at which an error broke these runs, or `null`. A common flake also has a first failure on every branch,
 * but a breakage follows clean runs, and then persists. */
export function findOnset({ counted, start, end }: Runs, hits: readonly number[]): number | null {
  const countedIn = (from: number, to: number) => countBetween(counted, from, to);
  const countedAfter = (last: number) => hits.find((place) => place > last && isPresent(counted, place));
  const first = countedAfter(-1);
  if (first === undefined || countedIn(start, first) < CLEAN_RUNS_BEFORE) return null;
  const second = countedAfter(first);
  const persists = second === undefined ? countedIn(first, end) === 1 : countedIn(first, second) < FIRST_RUNS;
  return persists ? first : null;
}

/** When an error began on several branches at once, which points at something that they share; else `null`.
 * There is an entry for each job and branch that saw it. Among hundreds, two coincide by chance, so half must. */
export function findSharedOnset(seen: readonly (Onset | null)[]): { at: number; branches: string[] } | null {
  const onsets = seen.filter((onset) => onset !== null).sort((a, b) => a.at - b.at);
  const least = Math.ceil(seen.length / 2);
  for (const [index, { at }] of onsets.entries()) {
    if ((onsets[index + least - 1]?.at ?? Infinity) - at > AT_ONCE) continue;
    const together = onsets.slice(index).filter((other) => other.at - at <= AT_ONCE);
    const branches = distinct(together.flatMap(({ branch }) => branch ?? []));
    if (branches.length > 1) return { at, branches: branches.sort() };
  }
  return null;
}

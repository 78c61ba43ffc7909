import { distinct } from "./collections";
import { isCounted, type Run } from "./run";
import { DAY } from "./time";

/** Periodics may run only every other day. */
const AT_ONCE = 2 * DAY;
const CLEAN_RUNS_BEFORE = 3;
const FIRST_RUNS = 3;

/** When an error began on several branches at once, which points at something that they share; else `null`.
 * Each of `histories` holds the runs of one job and branch, oldest first. */
export function findSharedBreakage(
  histories: readonly (readonly Run[])[],
  hits: ReadonlySet<number>,
): { at: number; branches: string[] } | null {
  const onsets = histories
    .flatMap((history) => onsetOf(history.filter(isCounted), hits) ?? [])
    .sort((a, b) => a.at - b.at);
  for (const { at } of onsets) {
    const branches = distinct(
      onsets.filter((other) => other.at >= at && other.at - at <= AT_ONCE).flatMap(({ branch }) => branch ?? []),
    );
    if (branches.length > 1) return { at, branches: branches.sort() };
  }
  return null;
}

/** A common flake also has a first sighting on every branch. Breakage follows clean runs, and then persists. */
function onsetOf(runs: readonly Run[], hits: ReadonlySet<number>): Run | undefined {
  const isHit = ({ id }: Run) => hits.has(id);
  const first = runs.findIndex(isHit);
  const next = runs.slice(first, first + FIRST_RUNS);
  return first >= CLEAN_RUNS_BEFORE && next.filter(isHit).length >= Math.min(2, next.length) ? runs[first] : undefined;
}

import { SIDE_REACH, type Baseline, type OtherChange } from "./split";

/** Fewer counted runs than this between two changes cannot tell their effects apart. */
const LEAST_BETWEEN = 3;

/** Divides a job's other changes into those that share this one's verdict, and the later one that ends its after side.
 * `findStarts` gives the start of each of the job's counted runs. */
export function findNeighbours(
  centre: number,
  others: readonly OtherChange[],
  findStarts: () => readonly number[],
): { judgedWith: OtherChange[]; next: OtherChange | undefined } {
  if (others.length === 0) return { judgedWith: [], next: undefined };
  const countedAt = findStarts();
  function chain(changes: OtherChange[]): OtherChange[] {
    const apart = changes.findIndex(({ at }, index) => {
      const previous = changes[index - 1]?.at ?? centre;
      const [from, to] = [Math.min(previous, at), Math.max(previous, at)];
      return countedAt.filter((time) => time >= from && time < to).length >= LEAST_BETWEEN;
    });
    return apart < 0 ? changes : changes.slice(0, apart);
  }
  const byTime = others.toSorted((a, b) => a.at - b.at);
  // A change from long before the stored runs is in all of them, so it explains no difference between them.
  const oldest = Math.min(countedAt[0] ?? centre, centre - SIDE_REACH);
  const later = byTime.filter(({ at }) => at >= centre);
  const alongside = chain(later);
  const earlier = chain(byTime.filter(({ at }) => at < centre && at >= oldest).reverse()).reverse();
  return { judgedWith: [...earlier, ...alongside], next: later[alongside.length] };
}

/** A recorded baseline does not say when its runs started, so they are taken to be evenly spread. */
export function startsOfBaseline({ passed, failed, from, to }: Baseline): number[] {
  const runs = passed + failed;
  return Array.from({ length: runs }, (_, index) => from + ((to - from) * index) / Math.max(1, runs - 1));
}

import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import type { Labels } from "./run";

/** A label makes legs if one of its values comes back after another. One that never repeats, or that only moves on, such
 * as a version under test, does not. */
function findLegKeys(runs: readonly { labels: Labels }[]): string[] {
  const kinds = distinct(runs.map(({ labels }) => labels));
  const keys = kinds.length > 1 ? distinct(kinds.flatMap(Object.keys)) : [];
  return keys.sort().filter((key) => {
    const values = runs.map(({ labels }) => labels[key]).filter((value) => value !== undefined);
    const turns = values.filter((value, index) => value !== values[index - 1]);
    return distinct(turns).length < turns.length;
  });
}

/** The runs of one job and branch, oldest first, divided among a matrix's legs. Each has the labels that tell it apart. */
export function splitLegs<R extends { labels: Labels }>(runs: readonly R[]): { labels: Labels; runs: readonly R[] }[] {
  const keys = findLegKeys(runs);
  if (keys.length === 0) return [{ labels: {}, runs }];
  const legOf = ({ labels }: R) =>
    keys.flatMap((key) => (Object.hasOwn(labels, key) ? [[key, labels[key]!] as const] : []));
  // The runs of a history share a few objects of labels.
  const names = new Map<Labels, string>();
  const nameOf = (run: R) => getOrMake(names, run.labels, () => JSON.stringify(legOf(run)));
  return [...groupBy(runs, nameOf).values()].map((own) => ({
    labels: Object.fromEntries(legOf(own[0]!)),
    runs: own,
  }));
}

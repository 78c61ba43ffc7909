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

export function legNamerBy(keys: readonly string[]): (run: { labels: Labels }) => string {
  const legOf = (labels: Labels) => keys.flatMap((key) => (Object.hasOwn(labels, key) ? [[key, labels[key]]] : []));
  // The runs of a history share a few objects of labels.
  const names = new Map<Labels, string>();
  return ({ labels }) => getOrMake(names, labels, () => JSON.stringify(Object.fromEntries(legOf(labels))));
}

/** Names the leg of each of one job and branch's runs, which are oldest first. */
export const legNamer = (runs: readonly { labels: Labels }[]) => legNamerBy(findLegKeys(runs));

/** The labels that make legs on any of a job's branches. Across them, one that differs by branch would seem to come back. */
export const findLegKeysOfJob = (runs: readonly { branch: string | null; labels: Labels }[]): string[] =>
  distinct([...groupBy(runs, ({ branch }) => branch).values()].flatMap(findLegKeys));

/** One job and branch's runs, divided among a matrix's legs. Each has the labels that tell it apart. */
export function splitLegs<R extends { labels: Labels }>(runs: readonly R[]): { labels: Labels; runs: readonly R[] }[] {
  const keys = findLegKeys(runs);
  if (keys.length === 0) return [{ labels: {}, runs }];
  return [...groupBy(runs, legNamerBy(keys))].map(([name, own]) => ({ labels: JSON.parse(name) as Labels, runs: own }));
}

import type { Labels } from "./run";

/** A value is a set, so `misc, ha` and `ha,misc` are the same. */
export function labelValue(text: string): string {
  const members = new Set(text.split(",").map((member) => member.trim()));
  return [...members].filter(Boolean).sort().join(",");
}

/** A key that is given twice gets the union of its values. Keys come out sorted. */
export function labelsOf(pairs: Iterable<readonly [string, string]>): Labels {
  const labels = new Map<string, string>();
  for (const [key, value] of pairs) labels.set(key, labelValue(`${labels.get(key) ?? ""},${value}`));
  return Object.fromEntries([...labels].sort(([a], [b]) => (a < b ? -1 : 1)));
}

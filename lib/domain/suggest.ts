import { closest, distance } from "fastest-levenshtein";

/** ` Did you mean "…"?` if a candidate is near enough to be what was meant, else nothing. */
export function didYouMean(typed: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return "";
  const wanted = typed.slice(0, 200).toLowerCase();
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(wanted, lowered);
  const isNear = distance(wanted, nearest) <= Math.max(2, nearest.length / 4);
  const index = isNear
    ? lowered.indexOf(nearest)
    : lowered.findIndex((name) => wanted.length > 3 && name.includes(wanted));
  return index < 0 ? "" : ` Did you mean "${candidates[index]}"?`;
}

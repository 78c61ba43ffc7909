import { closest, distance } from "fastest-levenshtein";

/** ` Did you mean "…"?`, or nothing. */
export function didYouMean(typed: string, candidates: readonly string[]): string {
  const meant = likelyMeant(typed, candidates);
  return meant === undefined ? "" : ` Did you mean "${meant}"?`;
}

/** The candidate that is near enough to be what was meant, if one is. */
export function likelyMeant(typed: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const wanted = typed.slice(0, 200).toLowerCase();
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(wanted, lowered);
  const isNear = distance(wanted, nearest) <= Math.max(2, nearest.length / 4);
  const index = isNear
    ? lowered.indexOf(nearest)
    : lowered.findIndex((name) => wanted.length > 3 && name.includes(wanted));
  return candidates[index];
}

import { formatDate } from "@/lib/base/format";
import type { Search } from "@/lib/contracts/explore";
import { isPaste } from "@/lib/domain/failure/matching";

/** What a search found. `match` is how its first error matches. */
export function searchInWords(
  q: string,
  match: Search["errors"][number]["match"] | undefined,
  isEmpty: boolean,
  since?: string | null,
): string {
  if (!isPaste(q)) return !q ? "Search" : isEmpty ? `Nothing matches “${q}”` : `Matches for “${q}”`;
  const none = `No ${since ? "recent" : "stored"} failure has this`;
  if (isEmpty) return `${none} error`;
  if (match === "error") return "This error has been seen before";
  return match === "similar" ? `${none} text, but these errors are like it` : "Matches for your text";
}

export const searchedSinceInWords = (since: string): string =>
  `Only the failures since ${formatDate(since)} were read. Add a word from the error to search them all.`;

export const IS_SUSPECT = "This change is a suspect in what started it.";

import { ownErrorIds } from "./describe-error";
import { errorsQuotedIn, isPaste } from "./matching";
import { isEcho } from "./victims";

type Awaitable<Value> = Value | Promise<Value>;

/** Where errors are looked up: the server's database, or a static site's index. */
export interface ErrorLookup<Error> {
  byId(id: string): Awaitable<Error | null | undefined>;
  /** Those of a suite's set-up, the latest first. */
  ofSetUps(): Awaitable<Error[]>;
  /** Those with a failure that holds the searched words. */
  withWords(): Awaitable<Error[]>;
  /** Those of them whose failure reads as the searched text does, by `readsAlike`. */
  readingAlike(found: Error[]): Awaitable<Error[]>;
  all(): Awaitable<Error[]>;
}

/** Whether two texts would be one error, but for their tests' names. */
export const readsAlike = (one: string, other: string): boolean =>
  ownErrorIds(one).join() === ownErrorIds(other).join();

/** The errors of a pasted text or of a few words. The one that the text would be filed under comes first, although its
 * names and times are new. */
export async function findErrors<Error extends { id: string; title: string }>(
  text: string,
  lookup: ErrorLookup<Error>,
): Promise<(Error & { match: "error" | "words" | "similar" })[]> {
  const own = (await Promise.all(ownErrorIds(text).map(lookup.byId))).find(Boolean);
  const first = own ? [{ ...own, match: "error" as const }] : [];
  const isOther = ({ id }: Error) => id !== own?.id;
  const as = (match: "words" | "similar", errors: Error[]) => errors.map((error) => ({ ...error, match }));

  // An echo says only that the set-up failed in another process.
  const setUps = isEcho(text) ? (await lookup.ofSetUps()).filter(isOther) : [];
  if (setUps.length > 0) return [...first, ...as("similar", setUps)];
  const others = (await lookup.withWords()).filter(isOther);
  if (own) return [...first, ...as("words", isPaste(text) ? await lookup.readingAlike(others) : others)];
  // A short message may be a known error behind other callers.
  if (others.length > 0 || !(isPaste(text) || /\n|: /.test(text))) return as("words", others);
  return as("similar", errorsQuotedIn(text, await lookup.all()));
}

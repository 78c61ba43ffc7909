import { TITLE_LENGTH } from "../describe-error";
import { fit } from "../title/fit";
import { sharedTitle, Slots } from "../title/template";
import { clausesOf, sharedWords, type Clause } from "./clauses";
import { areAlike, keysOf } from "./likeness";

/** An error as its oldest failure gives it. */
export interface ErrorSample {
  id: string;
  at: number;
  /** Its label's. */
  words: string;
}

export interface JoinedError extends ErrorSample {
  /** The oldest of the errors that it is joined with, which may be itself. */
  rootId: string;
  /** Whether it is one of the first, which a later error must be like. */
  isCompared: boolean;
  /** Those under which later errors find it. Only a root has any. */
  keys: string[];
}

/** These two bound the work for each error. A key that more roots have is a common phrase, and no sign of likeness. */
const ROOTS_OF_KEY = 12;
const COMPARED_MEMBERS = 6;

const oldestFirst = (a: ErrorSample, b: ErrorSample) => a.at - b.at || (a.id < b.id ? -1 : 1);

export const keysOfError = ({ words }: ErrorSample): string[] => keysOf(clausesOf(words));

interface Group {
  order: number;
  first: { id: string; clauses: Clause[] }[];
}

/** Joins each error to the oldest group whose first members it is like, every one, so that no error bridges two that are
 * unlike. What becomes of an error depends only on older ones. So errors can be joined a few at a time, given as `older`
 * the groups that have one of their keys. */
export function joinAlike<Sample extends ErrorSample>(
  errors: readonly Sample[],
  older: readonly JoinedError[] = [],
): (Sample & JoinedError)[] {
  const groups = new Map<string, Group>();
  const index = new Map<string, Group[]>();
  function add<Error extends JoinedError>(error: Error, clauses: Clause[]): Error {
    const group = groups.get(error.rootId) ?? { order: groups.size, first: [] };
    groups.set(error.rootId, group);
    if (error.isCompared) group.first.push({ id: error.id, clauses });
    for (const key of error.keys) index.set(key, [...(index.get(key) ?? []), group]);
    return error;
  }
  for (const error of older.toSorted(oldestFirst)) add(error, clausesOf(error.words));

  return errors.toSorted(oldestFirst).map((error) => {
    const clauses = clausesOf(error.words);
    const keys = keysOf(clauses);
    const group = [...new Set(keys.flatMap((key) => index.get(key) ?? []))]
      .sort((a, b) => a.order - b.order)
      .find(({ first }) => first.every((other) => areAlike(other.clauses, clauses)));
    const isCompared = !group || group.first.length < COMPARED_MEMBERS;
    const open = group ? [] : keys.filter((key) => (index.get(key)?.length ?? 0) < ROOTS_OF_KEY);
    return add({ ...error, rootId: group?.first[0]!.id ?? error.id, isCompared, keys: open }, clauses);
  });
}

/** The title of joined errors, given each one's own. It holds only what they all say, so that it is true of each, and
 * shows nobody the words of a job that they may not see. */
export function joinedTitle(errors: readonly (ErrorSample & { ownTitle: string })[]): string {
  const [first, ...others] = errors.toSorted(oldestFirst);
  const words = sharedWords(
    first!.words,
    others.map(({ words }) => words),
  );
  const title = fit(words, TITLE_LENGTH, new Slots());
  return others.reduce((shared, { ownTitle }) => sharedTitle(shared, { title, wording: ownTitle }), first!.ownTitle);
}

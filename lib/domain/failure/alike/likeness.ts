import { distinct } from "@/lib/base/collections";
import { ANNOUNCES } from "../title/nested-cause";
import { isStockWord, SYSTEM, wordsIn } from "../vocabulary";
import { hasNoSubject, soundsWrong, statesFault } from "../wording";
import { areSameTerms, type Clause, type Term } from "./clauses";

/** What two errors share must have this many words that unrelated errors would not. */
const LEAST_OWN_WORDS = 3;
/** Errors with more clauses than this allows are lists, and comparing each with each would take long. */
const MOST_CLAUSE_PAIRS = 200;
const CALLERS = /^(?!.*\. ).*:$/;
const EXIT = /^exit ?(?:code|status)\b/i;
const KEYS_OF_CLAUSE = 2;
const KEY_LENGTH = 80;

/** `flatMap` would take half of the time of a comparison. */
const termsOf = (clauses: readonly Clause[]) => clauses.reduce<Term[]>((all, { terms }) => all.concat(terms), []);
const textOf = (clauses: readonly Clause[]) => clauses.map(({ text }) => text).join(" ");
const hasName = (clauses: readonly Clause[]) => termsOf(clauses).some(({ kind }) => kind === "name");

const isOwn = ({ kind, text }: Term) =>
  kind !== "blank" && wordsIn(text).some((word) => word.length > 1 && !isStockWord(word) && !SYSTEM.has(word));
const ownWordsOf = (clauses: readonly Clause[]) =>
  distinct(termsOf(clauses).flatMap((term) => (isOwn(term) ? term.text : [])));
const isTelling = (clauses: readonly Clause[]) => ownWordsOf(clauses).length >= LEAST_OWN_WORDS;

/** Whether the clauses before a shared cause only pass it on. Where both errors have some, they may instead say what
 * it befell: by a name, by a bare label, or by the one word in which they differ. What follows a whole sentence may be
 * advice, which unrelated errors share. */
function areWrappers(one: readonly Clause[], other: readonly Clause[], cause: readonly Clause[]): boolean {
  const hasOwnFault = [...one, ...other].some(({ text }) => statesFault(text) && !ANNOUNCES.test(text));
  if (hasOwnFault && !statesFault(textOf(cause))) return false;
  if (one.length === 0 || other.length === 0) return true;
  const [first, otherFirst] = [one, other].map((lead) => ownWordsOf(lead)[0]);
  if (first !== undefined && first === otherFirst) return false;
  return [one, other].every(
    (lead) => CALLERS.test(textOf(lead)) && soundsWrong(textOf(lead)) && (hasName(cause) || !hasName(lead)),
  );
}

/** Whether the clauses after a shared cause only remark on it. Once a fault is stated, how a wait or a command ended says
 * no more. Anything else after a colon is a deeper cause, and so is a remark that either error has in another's place. */
function areRemarks(one: readonly Clause[], other: readonly Clause[], cause: readonly Clause[]): boolean {
  const tails = [...one, ...other];
  if (tails.length === 0) return true;
  const isStated = statesFault(textOf(cause));
  if (isStated && tails.every(({ text }) => hasNoSubject(text) || EXIT.test(text))) return true;
  const isAside = /[,.;]$/.test(textOf(cause)) && !soundsWrong(textOf(tails)) && !statesFault(textOf(tails));
  return isAside && (one.length === 0 || other.length === 0) && (isStated || !ANNOUNCES.test(cause.at(-1)!.text));
}

/** Whether they share a run of clauses that tells the cause, with only wrappers before it and remarks after it. */
function shareCause(one: readonly Clause[], other: readonly Clause[]): boolean {
  const isSame = (at: number, otherAt: number) =>
    at >= 0 && otherAt >= 0 && !!one[at] && !!other[otherAt] && areSameTerms(one[at].terms, other[otherAt].terms, true);
  return one.some((_, at) =>
    other.some((_, otherAt) => {
      if (!isSame(at, otherAt) || isSame(at - 1, otherAt - 1)) return false;
      let length = 1;
      while (isSame(at + length, otherAt + length)) length++;
      const causes = [one.slice(at, at + length), other.slice(otherAt, otherAt + length)] as const;
      const [tail, otherTail] = [one.slice(at + length), other.slice(otherAt + length)];
      return (
        areRemarks(tail, otherTail, causes[tail.length > 0 ? 0 : 1]) &&
        causes.every((cause) => areWrappers(one.slice(0, at), other.slice(0, otherAt), cause) && isTelling(cause))
      );
    }),
  );
}

/** Whether two errors' words tell of one cause. The share of words in common does not decide that, since the errors that
 * share most often differ in just the name or the verb that matters. So it goes by where they differ, and in what. */
export function areAlike(one: readonly Clause[], other: readonly Clause[]): boolean {
  if (one.length === 0 || other.length === 0) return false;
  const [ones, others] = [termsOf(one), termsOf(other)];
  return (
    areSameTerms(ones, others, false) ||
    (areSameTerms(ones, others, true) && isTelling(one) && isTelling(other)) ||
    (one.length * other.length <= MOST_CLAUSE_PAIRS && shareCause(one, other))
  );
}

/** Errors are compared only if they have a key in common. A clause gives itself, less what may be drawn, and its longest
 * pairs of words, which are its rarest. */
export function keysOf(clauses: readonly Clause[]): string[] {
  const keys = clauses.flatMap(({ terms }) => {
    const words = terms.flatMap(({ kind, text }) => (kind === "word" ? text : []));
    const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
    const whole = terms
      .flatMap(({ kind, text }) => (kind === "blank" ? [] : text.replace(/[-_][^-_]*$/, "")))
      .join(" ");
    return [whole, ...pairs.sort((a, b) => b.length - a.length).slice(0, KEYS_OF_CLAUSE)];
  });
  return distinct(keys.map((key) => key.slice(-KEY_LENGTH).toWellFormed()));
}

import { distinct } from "@/lib/base/collections";
import { ANNOUNCES } from "../title/nested-cause";
import { isStockWord, SYSTEM, wordsIn } from "../vocabulary";
import { hasNoSubject, soundsWrong, statesFault } from "../wording";
import { areSameTerm, areSameTerms, type Clause, type Term } from "./clauses";

/** What two errors share must have this many words that unrelated errors would not. */
const LEAST_OWN_WORDS = 3;
/** In one test, an error may have one more word for each so many that it shares. */
const SHARED_FOR_EACH_EXTRA = 3;
/** Errors with more clauses than this allows are lists, and comparing each with each would take long. */
const MOST_CLAUSE_PAIRS = 200;
const EXIT = /^exit ?(?:code|status)\b/i;
const NEGATION = /^(?:not?|never|without)$/;
const KEYS_OF_CLAUSE = 2;
const KEY_LENGTH = 80;

const termsOf = (clauses: readonly Clause[]) => clauses.flatMap(({ terms }) => terms);
const textOf = (clauses: readonly Clause[]) => clauses.map(({ text }) => text).join(" ");
const hasName = (clauses: readonly Clause[]) => termsOf(clauses).some(({ kind }) => kind === "name");

const isOwn = ({ kind, text }: Term) =>
  kind !== "blank" && wordsIn(text).some((word) => word.length > 1 && !isStockWord(word) && !SYSTEM.has(word));
const ownWordsOf = (clauses: readonly Clause[]) =>
  distinct(termsOf(clauses).flatMap((term) => (isOwn(term) ? term.text : [])));
const isTelling = (clauses: readonly Clause[]) => ownWordsOf(clauses).length >= LEAST_OWN_WORDS;

/** Whether the clauses before a shared cause only pass it on. Where both errors have some, they may instead say what
 * it befell: by a name, by a bare label, or by the one word in which they differ. */
function areWrappers(one: readonly Clause[], other: readonly Clause[], cause: readonly Clause[]): boolean {
  const hasOwnFault = [...one, ...other].some(({ text }) => statesFault(text) && !ANNOUNCES.test(text));
  if (hasOwnFault && !statesFault(textOf(cause))) return false;
  if (one.length === 0 || other.length === 0) return true;
  const [first, otherFirst] = [one, other].map((lead) => ownWordsOf(lead)[0]);
  if (first !== undefined && first === otherFirst) return false;
  return [one, other].every((lead) => soundsWrong(textOf(lead)) && (hasName(cause) || !hasName(lead)));
}

/** Whether the clauses after a shared one only remark on it. After "failed to X" they are its cause. */
function areRemarks(one: readonly Clause[], other: readonly Clause[], cause: readonly Clause[]): boolean {
  if (one.length + other.length === 0) return true;
  const saysMore = (tail: readonly Clause[]) => tail.some(({ text }) => !hasNoSubject(text) && !EXIT.test(text));
  if (statesFault(textOf(cause))) return !(saysMore(one) && saysMore(other));
  const tail = textOf([...one, ...other]);
  return (one.length === 0 || other.length === 0) && ![textOf(cause), tail].some(soundsWrong) && !statesFault(tail);
}

/** Whether they share a run of clauses that tells the cause, with only wrappers before it and remarks after it. */
function shareCause(one: readonly Clause[], other: readonly Clause[]): boolean {
  const isSame = (at: number, otherAt: number) =>
    !!one[at] && !!other[otherAt] && areSameTerms(one[at].terms, other[otherAt].terms, true);
  return one.some((_, at) =>
    other.some((_, otherAt) => {
      if (isSame(at - 1, otherAt - 1)) return false;
      let length = 0;
      while (isSame(at + length, otherAt + length)) length++;
      const [cause, same] = [one.slice(at, at + length), other.slice(otherAt, otherAt + length)];
      return (
        length > 0 &&
        [cause, same].every(
          (shared) =>
            isTelling(shared) &&
            areWrappers(one.slice(0, at), other.slice(0, otherAt), shared) &&
            areRemarks(one.slice(at + length), other.slice(otherAt + length), shared),
        )
      );
    }),
  );
}

/** Whether the longer is the shorter with a few plain words put in. A word put in another's place, a name or a negation
 * changes what is said, and one more clause may be the cause. */
function isReworded(shorter: readonly Clause[], longer: readonly Clause[]): boolean {
  const isNegation = ({ text }: Term) => NEGATION.test(text);
  const [few, many] = [termsOf(shorter), termsOf(longer)];
  if (few.filter(isNegation).length !== many.filter(isNegation).length) return false;
  const [wanted, found] = [few, many].map((terms) =>
    terms.filter((term) => term.kind !== "blank" && !isNegation(term)),
  ) as [Term[], Term[]];
  let shared = 0;
  const extra = found.filter((term) => !(wanted[shared] && areSameTerm(wanted[shared]!, term) && ++shared));
  return (
    shared === wanted.length &&
    shorter.length === longer.length &&
    extra.length * SHARED_FOR_EACH_EXTRA <= shared &&
    extra.every(({ kind, text }) => kind === "word" && !statesFault(text)) &&
    isTelling(shorter)
  );
}

/** Whether two errors' words tell of one cause. The share of words in common does not decide that, since the errors that
 * share most often differ in just the name or the verb that matters. So it goes by where they differ, and in what. */
export function areAlike(one: readonly Clause[], other: readonly Clause[], isSameTest: boolean): boolean {
  if (one.length === 0 || other.length === 0) return false;
  const [ones, others] = [termsOf(one), termsOf(other)];
  return (
    areSameTerms(ones, others, false) ||
    (areSameTerms(ones, others, true) && isTelling(one) && isTelling(other)) ||
    (one.length * other.length <= MOST_CLAUSE_PAIRS && shareCause(one, other)) ||
    (isSameTest && (isReworded(one, other) || isReworded(other, one)))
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

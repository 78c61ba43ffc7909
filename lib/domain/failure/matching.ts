import { distinct } from "@/lib/base/collections";

/** A text of more words than this is a paste, and only its longest words are looked for. */
const MAX_TERMS = 12;
/** Each term is a pattern in SQL, and a longer one singles out nothing more. */
const MAX_TERM_LENGTH = 200;
/** A title of fewer words, such as "exit status N", is in too many texts by chance. */
const LEAST_TITLE_WORDS = 3;
/** Beyond the first few, a paste holds a title's words only by chance. */
const MAX_SIMILAR = 5;
const EXCERPT = { before: 40, length: 200 };

const piecesOf = (text: string): string[] =>
  text
    .split(/\s+/)
    .map((piece) => piece.replace(/^["'“‘]{1,3}|["'”’,;:.]{1,3}$/g, "") || piece)
    .filter(Boolean);

export const isPaste = (text: string): boolean => piecesOf(text).length > MAX_TERMS;

/** What a text must hold to match, in any order. The longest come first, since they rule out the most.
 * @example termsOf('"ready" deployment') // ["deployment", "ready"] */
export function termsOf(typed: string): string[] {
  const terms = piecesOf(typed).map((piece) => piece.slice(0, MAX_TERM_LENGTH).replace(/[\ud800-\udbff]$/, ""));
  return distinct(terms)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_TERMS);
}

export function holdsTerms(text: string, terms: readonly string[]): boolean {
  const lower = text.toLowerCase();
  return terms.every((term) => lower.includes(term.toLowerCase()));
}

/** A text's runs of three or more ASCII letters, in lower case. Where a text holds a term, each of the term's words is
 * part of one of the text's, so a list of words can rule a text out.
 * @example wordsOf("Node_7 is notReady") // ["node", "notready"] */
export const wordsOf = (text: string): string[] =>
  (text.match(/[a-zA-Z]{3,}/g) ?? []).map((word) => word.toLowerCase());

/** The errors whose title has no word that a text lacks, the fullest title first. This finds the error of a text that
 * has lost its line breaks, or whose title names the test. */
export function errorsQuotedIn<Error extends { title: string }>(text: string, errors: readonly Error[]): Error[] {
  const pasted = new Set(wordsOf(text));
  return errors
    .map((error) => ({ error, words: distinct(wordsOf(error.title.replace(/<\w+>| \(in .*\)$|\w*…\w*/g, " "))) }))
    .filter(({ words }) => words.length >= LEAST_TITLE_WORDS && words.every((word) => pasted.has(word)))
    .sort((a, b) => b.words.length - a.words.length)
    .slice(0, MAX_SIMILAR)
    .map(({ error }) => error);
}

/** Part of the line that holds the most terms, or `null` if none holds any. */
export function excerptOf(text: string, terms: readonly string[]): string | null {
  let best = { line: "", start: 0, count: 0 };
  for (const line of text.split("\n")) {
    const lower = line.toLowerCase();
    const places = terms.map((term) => lower.indexOf(term.toLowerCase())).filter((place) => place >= 0);
    if (places.length > best.count) best = { line, start: places[0]!, count: places.length };
  }
  if (best.count === 0) return null;
  const start = best.line.length > EXCERPT.length ? Math.max(0, best.start - EXCERPT.before) : 0;
  const end = start + EXCERPT.length;
  const excerpt = best.line.slice(start, end).trim().toWellFormed();
  return `${start > 0 ? "…" : ""}${excerpt}${end < best.line.length ? "…" : ""}`;
}

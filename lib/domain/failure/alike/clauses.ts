import { isRealWord, mayBeDrawn } from "../title/generated";

export interface Term {
  /** A name is quoted, or has a digit, a mark or a capital inside it. A blank is a name of the run's own, and has no text
   * if it was masked. */
  kind: "word" | "name" | "blank";
  text: string;
}

export interface Clause {
  text: string;
  terms: Term[];
}

/** A value belongs to the label before it, as in "exit code: 1". */
const CLAUSE_END = /(?<=[:;,.]) +(?![\dN<…&"']\S*(?: *$|[:;,.] ))|(?<= -) | (?=[[(]\p{L}+ )/u;
const MASK = /<\w+>|…|(?<![A-Z])N(?:st|nd|rd|th)?(?![A-Za-z])|(?<=\w-[a-z]{0,3})N/g;
/** A name that is masked at either end or drawn from its start, or that of a temporary file. */
const OWN_NAME = /^\W*(?:\/tmp\/|<path>\/)?<name>|<name>\W*$|^["'([#]*(?:\*|N[-_][\w*-]+)["')\]:,.]*$/;
/** Words that come and go with the grammar, and units. Others as small, such as "up" or "from", change what is said. */
const IDLE =
  /^(?:an?|the|is|are|was|were|be|been|has|have|had|do|does|did|m?s|x|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)$/;
/** Ways to say one thing, which differ between callers and between versions. */
const SYNONYMS: [RegExp, string][] = [
  [/\b(?:(?:failed|unable) to|can(?:no|')t|could(?: no|n')t|\w+n't)\b/gi, "not"],
  [/\btimed? ?-?out\b|\b(?:context )?deadline exceeded\b/gi, "timeout"],
  [/\b(?:in|within|after) (?=<duration>|N )/g, ""],
];

function termOf(token: string): Term[] {
  const text = token.replace(MASK, "#").replace(/^[^\p{L}\d#*]+|[^\p{L}\d#*]+$/gu, "");
  const lower = /[\p{L}\d]/u.test(text) ? text.toLowerCase().replace(/\\+/g, "/") : "";
  if (OWN_NAME.test(token)) return [{ kind: "blank", text: lower }];
  if (!lower) return [];
  if (/^["'`].*["'`]\W*$/.test(token) || /\P{L}|\p{Ll}\p{Lu}/u.test(text)) return [{ kind: "name", text: lower }];
  return IDLE.test(lower) ? [] : [{ kind: "word", text: lower.replace(/(?<=\w\w[^s])s$/, "") }];
}

/** An error's masked words, less the values and the small words, which tell no errors apart. */
export const clausesOf = (words: string): Clause[] =>
  words
    .split(CLAUSE_END)
    .map((text) => {
      const plain = SYNONYMS.reduce((rest, synonym) => rest.replace(...synonym), text);
      return { text, terms: plain.split(" ").flatMap(termOf) };
    })
    .filter(({ terms }) => terms.some(({ kind }) => kind !== "blank"));

/** The clauses of some words that the others have too, with a mask for each name that one of them lacks. */
export function sharedWords(words: string, others: readonly string[]): string {
  const known = others.map((other) => new Set(clausesOf(other).flatMap(({ terms }) => terms.map(({ text }) => text))));
  const isShared = ({ text }: Term) => !text || known.every((texts) => texts.has(text));
  const clauses = clausesOf(words);
  const shared = clauses.filter(({ terms }) => terms.every((term) => term.kind !== "word" || isShared(term)));
  return (shared.length > 0 ? shared : clauses)
    .map(({ text, terms }) => {
      const own = new Map(terms.flatMap((term) => (isShared(term) ? [] : [[term.text, term.kind] as const])));
      return text.replace(/\S+/g, (token) => {
        const kind = own.get(termOf(token)[0]?.text ?? "");
        return kind
          ? token.replace(/[^"'`([].*(?<!["'`)\]:,.;])/, kind === "word" ? "…" : /\p{L}/u.test(token) ? "<name>" : "N")
          : token;
      });
    })
    .join(" ")
    .replace(/[:,.;]$| -$/, "");
}

const LEAST_DRAW = 4;
const looksDrawn = (part: string) => mayBeDrawn(part) || (/[\d#][a-z]/.test(part) && !isRealWord(part));

/** A short draw can look like a word, but not beside another draw in the same place of the same name. */
function areDraws(one = "", other = ""): boolean {
  if (one === "*" || other === "*") return /^(?:\*|[a-z\d#]{4,6})$/.test(one === "*" ? other : one);
  return (
    one.length === other.length &&
    one.length >= LEAST_DRAW &&
    [one, other].some(looksDrawn) &&
    ![one, other].some(isRealWord)
  );
}

export function areSameTerm(one: Term, other: Term): boolean {
  if (one.text === other.text) return true;
  if (one.kind === "blank" && other.kind === "blank") return !one.text || !other.text;
  if (one.kind !== "name" || other.kind !== "name" || !one.text.startsWith(other.text.slice(0, 2))) return false;
  const [ones, others] = [one, other].map(({ text }) => text.split(/[-_]/)) as [string[], string[]];
  const differing = ones.flatMap((part, index) => (part === others[index] ? [] : index));
  const [at = 0] = differing;
  return ones.length === others.length && differing.length === 1 && at > 0 && areDraws(ones[at], others[at]);
}

/** Whether two lists of terms say the same. A masked name may stand for nothing, and if `fillsBlanks`, a blank for any name. */
export function areSameTerms(ones: readonly Term[], others: readonly Term[], fillsBlanks: boolean): boolean {
  const isFilling = (term: Term | undefined, next: Term | undefined) =>
    fillsBlanks && !!term && term.kind !== "word" && !(next && areSameTerm(term, next));
  const isOpen = (term: Term | undefined) => term?.kind === "blank" && (fillsBlanks || !term.text);
  let [at, otherAt] = [0, 0];
  while (at < ones.length || otherAt < others.length) {
    const [one, other] = [ones[at], others[otherAt]];
    if (one && other && areSameTerm(one, other)) [at, otherAt] = [at + 1, otherAt + 1];
    else if (isOpen(one)) otherAt += Number(isFilling(other, ones[++at]));
    else if (isOpen(other)) at += Number(isFilling(one, others[++otherAt]));
    else return false;
  }
  return true;
}

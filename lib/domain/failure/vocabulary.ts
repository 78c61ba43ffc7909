import { MARKED } from "./cause";
import { DRAWN_ID, DRAWN_PART } from "./title/generated";

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

export const FILLER = setOf(
  `a after an and any are as at be because been being but by did do does during for from had has have in into is it its
  of on one or over s so than that the there this to until up was were when which while with within`,
);

/** What assertion libraries say about any value. */
export const COMPARING = setOf(
  `actual all array bool int map string assert asserting assertion comparable condition contain containing contains deep deeply diff differ element
  elements empty equal equals error evaluated exactly expect expectation expected expecting expects expression failed
  failure false falsy found get got greater instead item left length less list match matcher matches met mismatch
  nil no none not null object obtained occurred ok only order received result right same satisfied seconds
  should size sort strict strictequal strictly substring test times true truthy undefined unexpected value values want
  wanted`,
);

/** What runners, retry helpers and callers say of any failure that they pass on. */
export const ANNOUNCING = setOf(
  `assert assertion attempt attempted attempts call caused check code condition context deadline desc details encountered err error errors
  evaluate eventually exceeded exception execution fail failed failure fatal fork gave giving hit internal last limit log logs main
  max maximum message milliseconds min minute minutes more ms never normally null occurred out passed poll polling process
  promise reached received rejection remote requirement retries retry retrying returned rpc runtime sec second seconds see severe terminated test thrown time timed
  timeout times tried tries try uncaught unexpected unhandled wait waiting`,
);

/** A file and line, a time, a number with its unit, or drawn letters, which would count differently in each run. */
const NO_WORD = new RegExp(
  String.raw`(?<![^\s([])[^\s([]+\.[a-z]{1,5}:\d+|<time>|${DRAWN_ID}|${DRAWN_PART}|(?<![\p{L}\d])\d[\w.µ]*`,
  "gu",
);

const MOST_KNOWN = 64;

/** Many rules ask the same about the same few texts of a failure. */
export function remembered<Answer>(ask: (text: string) => Answer): (text: string) => Answer {
  const known = new Map<string, Answer>();
  return (text) => {
    if (known.size >= MOST_KNOWN) known.clear();
    if (!known.has(text)) known.set(text, ask(text));
    return known.get(text)!;
  };
}

const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+/gu;

/** A text's words in lower case, with names such as `retry.tryForTime` taken apart. */
export const wordsIn = remembered((text): readonly string[] =>
  (text.replace(NO_WORD, " ").match(WORD) ?? []).map((word) => word.toLowerCase()),
);

export const isStockWord = (word: string): boolean => FILLER.has(word) || COMPARING.has(word) || ANNOUNCING.has(word);

const SUBJECT_WORDS = 3;

/** Whether a text has enough words of its own that an unrelated failure is unlikely to say the same. */
export const namesSubject = (text: string, least = SUBJECT_WORDS): boolean =>
  new Set(wordsIn(text.replace(MARKED, " ")).filter((word) => word.length > 1 && !isStockWord(word))).size >= least;

/** What a check or a wait may say of anything, beyond the stock words. */
const VAGUE = setOf(
  `above asserted assertions async await awaited bad became become before below between block callback called calls
  complete completed cond correct count defined didn done elapsed evaluated expire expired finish finished fn
  fulfilled func function future futures given happen helper helpers hold illegal incorrect interval items lambda
  latch long missing mock must nothing number once optional period predicate raise raised reach refutation reject
  rejected resolve resolved results return soon spy state still stub succeed succeeded success throw till too took
  twice unexpectedly verify waited wasn wrong yet
  barrier countdown down duration length semaphore timer`,
);

/** The words by which a text, or a function's name, says what it is about. */
export const ownWordsIn = (text: string): string[] =>
  wordsIn(text.replace(MARKED, " ")).filter((word) => word.length > 1 && !isStockWord(word) && !VAGUE.has(word));

/** What systems, networks and parsers say to any program that calls them. */
const SYSTEM = setOf(
  `access address allowed already argument bad body broken busy can canceled cancelled cannot character client close closed
  command complete connect connection could couldn denied device dial directory end eof exist exists exit file forbidden gateway handshake
  host http input invalid json killed limiter network open operation peer permission permitted pipe rate read refused request reset
  resource response route server service signal socket status such syntax tcp temporarily tls unable unauthorized
  unavailable unknown unreachable url use write`,
);

/** Whether an error says enough to be known without its callers, as "connection reset by peer" does not. */
export const isSpecific = (text: string, least = SUBJECT_WORDS): boolean =>
  namesSubject(
    wordsIn(text)
      .filter((word) => !SYSTEM.has(word))
      .join(" "),
    least,
  );

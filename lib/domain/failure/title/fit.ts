import { shorten } from "@/lib/base/text";
import { withoutMiddle } from "../cause";
import { FILLER, isStockWord, wordsIn } from "../vocabulary";
import { faultsIn, hasNoSubject, onlyAnnounces, statesFault } from "../wording";
import { FAILED_TEST } from "./nested-cause";
import type { Slots } from "./template";

/** A link that says only by which means something failed. */
const MEANS =
  /^(?:rpc error|error (?:from server.*|response from daemon)|connect|read|write|std(?:err|out)|body|(?:dial|read|write) (?:tcp|udp|unix)(?: \S+)?|(?:Get|Post|Put|Patch|Delete|Head|Request) "?(?:<url>|\S*\.svc\b)\S*)$/i;
const EXIT = /^exit status \w+$/;
const STOCK_LEAD = /(?<=^|: )(?:timed out waiting for the condition[,:] |code = \w+ desc = )/g;
const SENTENCE_END = /(?<=[\w"')\]\ue100-\uf8ff][.!]) +(?=[A-Z])/;
/** A field with no quoted value mostly gives the run's own context. */
const FIELD = /^\w+=(?!["'])/;
const LONGEST_WORD = 60;
/** Ways to write a name more briefly, in the order of how little they lose. */
const ABBREVIATIONS: [RegExp, string][] = [
  [/ (?:class|style|type|role)="[^"]*"(?=[^<>]*=[^<>]*>)/g, ""],
  [/(?<=\(Client\.Timeout) [^)]*/g, ""],
  [/\bhttps?:\/\/([\w.-]+)\/[^\s"']*[^\s"':]/g, "$1/…"],
  [/(?<![\w.])(?:[a-z]\w*\.){2,}(?=[A-Z][a-z])/g, ""],
  [/(?<![^\s"'([])[^\s"'([/]*(?:\/[^\s"'/]+){2,}(?=\/[^\s"'/]{4})/g, "…"],
  [/(?<= [a-z]+)(?:\.[a-z\d-]+){2,}(?= ")/g, ""],
];

/** The start of a text, cut between words where that loses little. */
export function startOf(text: string, length: number, slots: Slots): string {
  if (slots.width(text) <= length) return text;
  let start = shorten(text, length);
  while (slots.width(start) > length) start = shorten(start, start.length - 1);
  return start.replace(/[\s,;:]+\S{0,15}…$/, "…");
}

/** A message's sentences up to the first that states a fault. Later ones mostly give advice or context, and become an aside. */
function leadingSentences(text: string, slots: Slots): string {
  const sentences = text.split(SENTENCE_END);
  const count = sentences.findIndex((_, index) => sentences.slice(0, index + 1).join(" ").length > 40);
  const kept = sentences.slice(0, Math.max(sentences.findIndex(statesFault), count) + 1);
  const said = kept.join(" ").replace(/\.$/, "");
  return said && kept.length < sentences.length ? said + slots.hold("", text.slice(said.length)) : text;
}

const isList = (link: string) => link.length > 80 && link.split(", ").length > 3 && !statesFault(link.split(", ")[0]!);

/** The links of a chain such as "a: b: c" that tell anything. A colon in brackets, or before a value, parts none. */
function tellingLinks(chain: string, slots: Slots): string[] {
  const all = chain.split(/(?:(?<!\b(?:expected|actual|got|want)):|, err(?:or)?:) (?![^()]*\)|["'])/);
  const masks = all.map((link) => slots.masked(link));
  // A long list ends the chain, since its members differ from run to run.
  const listAt = all.findIndex((link, index) => index > 0 && isList(link));
  const end = listAt < 0 ? all.length : listAt;
  const isEmpty = (mask: string, index: number) =>
    MEANS.test(mask) ||
    masks.lastIndexOf(mask, end - 1) > index ||
    (index > 0 && index < end - 1 && onlyAnnounces(mask) && !statesFault(mask)) ||
    // How a command ended is worth keeping only where nothing says why.
    (EXIT.test(mask) && masks.some(statesFault));
  const telling = all.slice(0, end).filter((_, index) => !isEmpty(masks[index]!, index));
  return telling.length > 0 ? telling : all;
}

interface Word {
  text: string;
  width: number;
  worth: number;
  /** What a reader loses if the title breaks off, or goes on, just before this word. */
  cut: number;
}

const CUT = { link: 0.2, phrase: 1, word: 2.2, quote: 3 };
/** A clause names its subject first, so its words count half as much this far in. */
const HALVED_AT = 10;
/** Words this near to a fault say what it befell. */
const BESIDE_FAULT = 20;
/** A sentence keeps its point for its last words, and a selector for its last part. */
const LAST_WORDS = /(?:(?: ["'`]?\p{L}[\p{L}'-]*["'`]?){3}|(?: \S+){0,2} \S+["']\]?["']?\))[\ue100-\uf8ff]?$/u;
const WORTH = { filler: 0.1, stock: 0.35, own: 1, last: 1.4, name: 1.5, fault: 2.2 };

/** How much each word tells: a fault most, then a name, and nothing that any failure says or that was said before. */
function weigh(links: readonly string[], slots: Slots): Word[] {
  const seen = new Set<string>();
  const lastClause = links.findLastIndex((link) => link.includes(" "));
  return links.flatMap((link, linkAt) => {
    const [isFirst, isLast] = [linkAt === 0, linkAt === links.length - 1];
    const faults = faultsIn(link);
    // A chain starts with what was being done, and ends with why that failed.
    const weight = hasNoSubject(link)
      ? 0.9
      : faults.length > 0 || isLast
        ? 1.3
        : isFirst || statesFault(links[linkAt + 1]!)
          ? 1.1
          : 0.6;
    const lastWordsAt = LAST_WORDS.exec(link)?.index ?? Infinity;
    let [isQuoted, before] = [false, ""];
    return [...`${link}${isLast ? "" : ":"}`.matchAll(/\S+/g)].map(({ 0: whole, index }, at) => {
      const text = withoutMiddle(whole, LONGEST_WORD);
      const parts = wordsIn(text);
      const isNew = parts.some((part) => !seen.has(part));
      const isName = isQuoted || /["'`]\w\w|\p{Ll}[\p{Lu}._]\p{L}|\p{Lu}{3}/u.test(text);
      const isValue = slots.width(text) > slots.masked(text).length;
      let worth = isValue ? WORTH.own : parts.every((part) => FILLER.has(part)) ? WORTH.filler : WORTH.stock;
      if (isNew && !parts.every(isStockWord) && !FIELD.test(text)) worth = isName ? WORTH.name : WORTH.own;
      const toFault = Math.min(
        ...faults.map(([start, end]) => Math.max(index - end + 1, start - index - whole.length + 1)),
      );
      if ((isNew && toFault <= 0) || `${link}: ` === FAILED_TEST) worth = WORTH.fault;
      else if (linkAt === lastClause && index >= lastWordsAt && isNew) worth = Math.max(worth, WORTH.last);
      else if (toFault > BESIDE_FAULT) worth /= 1 + at / HALVED_AT;
      const opensPhrase = /[,;.)\]]$/.test(before) || /^[([]/.test(text) || (FILLER.has(text) && !FILLER.has(before));
      const cut = at === 0 ? CUT.link : isQuoted ? CUT.quote : opensPhrase ? CUT.phrase : CUT.word;
      for (const part of parts) seen.add(part);
      if ((whole.match(/(?<!\w)['"`]|['"`](?!\w)/g)?.length ?? 0) % 2 === 1) isQuoted = !isQuoted;
      before = text;
      return { text, width: slots.width(text), worth: weight * worth, cut };
    });
  });
}

/** The most that a gap's mark takes, as in "a: …: b". */
const GAP_WIDTH = 3;

/** A title that goes on in mid-clause is harder to read than one that breaks off there. */
const RESUMING = 1.5;

/** Which words to keep so that they tell the most within `length`, less what each cut costs. It is a knapsack. A state
 * is the width so far and whether the last word was kept, and each word records the best way into each state. */
function choose(words: readonly Word[], length: number): boolean[] {
  const stateOf = (used: number, isKept: boolean) => 2 * used + Number(isKept);
  const size = stateOf(length + 1, true) + 1;
  let best = new Float32Array(size).fill(-Infinity);
  best[stateOf(0, true)] = 0;
  const cameFrom = words.map(({ width, worth, cut }) => {
    const [next, from] = [new Float32Array(size).fill(-Infinity), new Uint16Array(size)];
    const offer = (state: number, to: number, gain: number) => {
      if (to >= size || best[state]! + gain <= next[to]!) return;
      next[to] = best[state]! + gain;
      from[to] = state;
    };
    for (let state = 0; state < size; state++) {
      if (best[state] === -Infinity) continue;
      const [used, wasKept] = [state >> 1, state % 2 === 1];
      const opensInClause = !wasKept && used === GAP_WIDTH && cut !== CUT.link;
      if (!opensInClause) offer(state, stateOf(used + 1 + width, true), wasKept ? worth : worth - RESUMING * cut);
      offer(state, stateOf(wasKept ? used + GAP_WIDTH : used, false), wasKept ? -cut : 0);
    }
    best = next;
    return from;
  });
  const states = [best.indexOf(Math.max(...best))];
  for (const from of cameFrom.toReversed()) states.unshift(from[states[0]!]!);
  return states.slice(1).map((state) => state % 2 === 1);
}

/** Shortens a message to `length`, and keeps the words that tell the most, in their order. */
export function fit(text: string, length: number, slots: Slots): string {
  const steps = [
    (rest: string) => leadingSentences(rest.replace(STOCK_LEAD, ""), slots),
    (rest: string) => tellingLinks(rest, slots).join(": "),
    ...ABBREVIATIONS.map((rule) => (rest: string) => rest.replace(...rule)),
  ];
  const short = steps.reduce((rest, step) => (slots.width(rest) <= length ? rest : step(rest)), text);
  if (slots.width(short) <= length) return short;
  const words = weigh(tellingLinks(short, slots), slots);
  const kept = choose(words, length);
  if (!kept.includes(true)) return startOf(short, length, slots);
  const shown = words.map(({ text, cut }, at) => {
    if (kept[at]) return at > 0 && !kept[at - 1] && cut === CUT.link ? `: ${text}` : ` ${text}`;
    return at === 0 || kept[at - 1] ? " …" : "";
  });
  return shown
    .join("")
    .replace(/^ …: |: …$/g, "")
    .replace(/(?<=[^\s:])[,;.]? …/g, "…")
    .trim();
}

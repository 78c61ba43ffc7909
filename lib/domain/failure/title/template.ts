import { withoutMiddle } from "../cause";
import { saysWrong, statesFault } from "../wording";
import { fit, startOf } from "./fit";

const FIRST_SLOT = 0xe100;
const SLOT = /[\ue100-\uf8ff]/g;
/** A value cut shorter than this is no help. */
const MIN_VALUE = 14;
/** So is a clause. */
const MIN_CLAUSE = 28;
const MAX_VALUE = 80;
const ELIDED = "…";
const ASIDES = /(?:[:,;.] | [(-]).*/;
const PLACE = / \((?:at \S+|in .*)\)$/;
/** A clause that has lost all but a label. */
const STUMP = /[:=] …$|^\W*\S+ …$/;
const VALUE = /[\d*<…]/;
/** A word of a title that is no mask, and has none glued to it. */
const OWN_WORD = /(?<![<\p{L}])(\p{L}{2,})(?<!\p{Ll}N|Request)(?!\p{L})/u;

/** The values that were taken out of a title. In its text, one private-use character holds the place of each. */
export class Slots {
  private readonly slots: { mask: string; value: string }[] = [];

  /** An empty mask holds an aside, which is no part of the error's ID. */
  hold(mask: string, value: string): string {
    const held = mask ? this.whole(value).trim() || mask : value;
    return String.fromCharCode(FIRST_SLOT + this.slots.push({ mask, value: held }) - 1);
  }

  masked(text: string): string {
    return text.replace(SLOT, (slot) => this.at(slot).mask);
  }

  withoutAsides(text: string): string {
    return text.replace(SLOT, (slot) => (this.at(slot).mask ? slot : ""));
  }

  /** The room that a text needs: its masks, and enough to show the start of each value that would be left out. */
  width(text: string): number {
    return text.replace(SLOT, (slot) => this.at(slot).mask.replace(/^[…*]$/, "-".repeat(MIN_VALUE))).length;
  }

  /** The text with its values, within `length` whichever of them are masked again later. The shortest are served first,
   * and long ones share what is left. */
  filled(text: string, length: number): string {
    let room = length - this.masked(text).length;
    const order = (slot: string) => (this.at(slot).mask ? this.at(slot).value.length : Number.MAX_SAFE_INTEGER);
    const slots = (text.match(SLOT) ?? []).sort((a, b) => order(a) - order(b));
    let waiting = slots.filter((slot) => this.at(slot).mask === ELIDED).length;
    const shown = new Map<string, string>();
    for (const slot of slots) {
      const { mask, value } = this.at(slot);
      const isElided = mask === ELIDED;
      const share = isElided ? Math.floor(room / waiting--) : Math.max(0, room - waiting * (MIN_VALUE - 1));
      const fitted = isElided ? this.cut(value, share + 1) : mask ? value : this.aside(value, share);
      const growth = Math.max(0, fitted.length - mask.length);
      shown.set(slot, growth > share ? mask : fitted);
      if (growth <= share) room -= growth;
    }
    return text.replace(SLOT, (slot) => shown.get(slot)!);
  }

  /** A value loses its middle, unless it is a message. */
  private cut(value: string, share: number): string {
    const room = Math.min(MAX_VALUE, Math.max(MIN_VALUE, share));
    const isMessage = room >= MIN_CLAUSE && statesFault(value) && !/\{|\\n.{9}/.test(value);
    return isMessage ? fit(value, room, this) : withoutMiddle(value, room);
  }

  /** Further clauses are shortened to the room that is left. A remark in brackets is shown whole or not at all. */
  private aside(value: string, room: number): string {
    const [, mark, clauses] = /^([:,;.] )(.+)/.exec(value) ?? [];
    if (!clauses || room < MIN_CLAUSE) return this.whole(value);
    const shorten = saysWrong(clauses.slice(room / 2)) ? fit : startOf;
    const short = this.filled(mark + shorten(clauses, room - 2, this), room);
    return short.split(" ").length < 4 ? this.whole(value) : short;
  }

  private whole(text: string): string {
    return text.replace(SLOT, (slot) => this.whole(this.at(slot).value));
  }

  private at(slot: string) {
    return this.slots[slot.charCodeAt(0) - FIRST_SLOT]!;
  }
}

/** An error's title once one more failure is counted: a value, a caller or an aside stays only while every failure has
 * it. The result does not depend on the order of the failures.
 * @example sharedTitle("2 of 5 ready", { title: "N of N ready", wording: "3 of 5 ready" }) // "N of 5 ready" */
export function sharedTitle(soFar: string | undefined, label: { title: string; wording?: string }): string {
  const { title, wording = title } = label;
  if (soFar === undefined || soFar === wording) return wording;
  const place = PLACE.exec(title)?.[0] ?? "";
  const said = (text: string) => (place && text.endsWith(place) ? text.slice(0, -place.length) : text);
  const parts = said(title).split(OWN_WORD);
  const words = parts.filter((_, index) => index % 2 === 1);
  const [old, own] = [soFar, wording].map((text) => between(words, said(text)));
  if (!old || !own) return title;
  const [oldCallers, ownCallers] = [old, own].map((gaps) => {
    const links = gaps[0]!.split(/(?<=: )/);
    const callers = links.slice(0, links.findLastIndex((link) => link.endsWith(": ")) + 1);
    if (parts[0]!.includes(": ")) return [];
    gaps[0] = links.slice(callers.length).join("");
    return callers;
  }) as [string[], string[]];
  const callers = ownCallers.map((link, index) => sharedClause(link, oldCallers.at(index - ownCallers.length)));
  const shared = parts.map((part, index) =>
    index % 2 ? part : sharedGap(part, old[index / 2]!, own[index / 2]!, index === parts.length - 1),
  );
  return [...callers.slice(callers.lastIndexOf(null) + 1), ...shared, place].join("");
}

/** A clause less the values in which two failures differ, or `null` if its words differ. */
function sharedClause(one: string, other = ""): string | null {
  const [ones, others] = [one, other].map((link) => link.split(/(:? )/)) as [string[], string[]];
  const isAlike = (word: string, at: number) => word === others[at] || (VALUE.test(word) && VALUE.test(others[at]!));
  if (ones.length !== others.length || !ones.every(isAlike)) return null;
  const shared = ones.map((word, at) => (word === others[at] ? word : ELIDED)).join("");
  return /\p{L}/u.test(shared) || one === other ? shared : null;
}

function sharedGap(mask: string, one: string, other: string, isLast: boolean): string {
  if (one === other) return one;
  const [masks, ones, others] = [mask, one, other].map((text) => text.split(" ")) as [string[], string[], string[]];
  const ending = /: (?![^{]*\})[^:]*$/.exec(one)?.[0];
  // After a further clause, it is only the value of that clause's label.
  const hasClause = isLast && [one, other].some((text) => /[,;.] (?![^{]*\})/.test(text));
  if (ending && other.endsWith(ending) && !mask.includes(": ") && !hasClause)
    return sharedGap(mask, one.slice(0, -ending.length), other.slice(0, -ending.length), isLast) + ending;
  // A last value is still shared where the asides after it differ, and so are the clauses that they open with.
  if (isLast && !ASIDES.test(mask) && !mask.includes(ELIDED) && (ASIDES.test(one) || ASIDES.test(other))) {
    const [own, others] = [one, other].map((text) => ASIDES.exec(text)?.[0].split(/(?=[,;.] )/) ?? []);
    const clauses = [...own!.map((clause, at) => sharedClause(clause, others![at])), null];
    const value = sharedGap(mask, one.replace(ASIDES, ""), other.replace(ASIDES, ""), false);
    return (
      value +
      clauses
        .slice(
          0,
          clauses.findIndex((clause) => !clause || STUMP.test(clause)),
        )
        .join("")
    );
  }
  if (ones.length !== masks.length || others.length !== masks.length) return mask;
  return masks.map((word, index) => (ones[index] === others[index] ? ones[index] : word)).join(" ");
}

/** What a wording has before, between and after a title's own words, or `null` if it lacks one. Callers may use the same
 * words, so each is taken as late as the first place where all have been seen allows. */
function between(words: readonly string[], wording: string): string[] | null {
  const parts = wording.split(/(\p{L}+)/u);
  let at = words.reduce((from, word) => (from < 0 ? from : parts.indexOf(word, from + 1)), 0);
  if (at < 0) return null;
  const gaps = [parts.slice(at + 1).join("")];
  for (const word of words.toReversed().slice(1)) {
    const before = parts.lastIndexOf(word, at - 1);
    gaps.unshift(parts.slice(before + 1, at).join(""));
    at = before;
  }
  return [parts.slice(0, at).join(""), ...gaps];
}

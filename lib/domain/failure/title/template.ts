import { shorten } from "@/lib/base/text";

const FIRST_SLOT = 0xe100;
const SLOT = /[\ue100-\uf8ff]/g;
/** A value cut shorter than this is no help. */
const MIN_VALUE = 24;

/** The values that were taken out of a title. In its text, one private-use character holds the place of each. */
export class Slots {
  private readonly slots: { mask: string; value: string }[] = [];

  hold(mask: string, value: string): string {
    const whole = value.replace(SLOT, (slot) => this.at(slot).value);
    return String.fromCharCode(FIRST_SLOT + this.slots.push({ mask, value: whole.trim() || mask }) - 1);
  }

  masked(text: string): string {
    return text.replace(SLOT, (slot) => this.at(slot).mask);
  }

  /** The text with each value that fits in `length`, whichever of them are masked again later. */
  filled(text: string, length: number): string {
    let room = length - this.masked(text).length;
    return text.replace(SLOT, (slot) => {
      const { mask, value } = this.at(slot);
      const fitted = mask === "…" ? shorten(value, Math.max(MIN_VALUE, Math.min(room, 2 * MIN_VALUE))) : value;
      const growth = Math.max(0, fitted.length - mask.length);
      if (growth > room) return mask;
      room -= growth;
      return fitted;
    });
  }

  private at(slot: string) {
    return this.slots[slot.charCodeAt(0) - FIRST_SLOT]!;
  }
}

/** An error's title once one more failure is counted: a value stays only while every failure has it. The result does not
 * depend on the order of the failures.
 * @example sharedTitle("2 of 5 ready", { title: "N of N ready", wording: "3 of 5 ready" }) // "N of 5 ready" */
export function sharedTitle(soFar: string | undefined, label: { title: string; wording?: string }): string {
  const { title, wording = title } = label;
  if (soFar === undefined || soFar === wording) return wording;
  const masks = title.split(" ");
  const [old, own] = [soFar, wording].map((text) => linedUp(text, masks));
  if (!old || !own) return title;
  const words = masks.map((mask, index) => (old.words[index] === own.words[index] ? own.words[index] : mask));
  return [...(old.callers && old.callers === own.callers ? [own.callers] : []), ...words].join(" ");
}

/** A wording's word for each of a title's, and the callers before them. A value of several words cannot be lined up. */
function linedUp(wording: string, masks: readonly string[]) {
  const all = wording.split(" ");
  const [callers, words] = [all.slice(0, -masks.length).join(" "), all.slice(-masks.length)];
  const isLinedUp = all.length === masks.length || (callers.endsWith(":") && words[0] === masks[0]);
  return isLinedUp ? { callers, words } : null;
}

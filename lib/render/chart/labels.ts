import type { Moment } from "@/lib/contracts/timeline";
import { shorten } from "@/lib/base/text";

export const LABEL_ROW = 15;
/** A generous guess, since text cannot be measured before it is drawn. */
export const LETTER_WIDTH = 7.4;

/** Puts each moment's label in the lowest row where it overlaps none. One that fits in no row gets no `row`. */
export function placeLabels(moments: readonly Moment[], xOf: (at: number) => number, width: number, rows: number) {
  const taken: { row: number; left: number; right: number }[] = [];
  return moments.map((moment) => {
    const x = xOf(moment.at);
    const text = shorten(moment.label, Math.min(52, Math.floor(width / 2 / LETTER_WIDTH)));
    const size = text.length * LETTER_WIDTH;
    const left = Math.max(0, Math.min(x - size / 2, width - size));
    const isFree = (row: number) =>
      taken.every((other) => other.row !== row || other.right + 6 < left || other.left - 6 > left + size);
    const row = Array.from({ length: rows }, (_, candidate) => candidate).find(isFree);
    if (row !== undefined) taken.push({ row, left, right: left + size });
    // At an edge the text is anchored there, so that a wrong guess cannot push it out.
    const [anchor, textX] =
      left === 0
        ? (["start", 0] as const)
        : left === width - size
          ? (["end", width] as const)
          : (["middle", x] as const);
    return { ...moment, x, text, row, anchor, textX };
  });
}

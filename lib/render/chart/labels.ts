import type { Label } from "./scene";

export const LABEL_ROW = 15;
/** A generous guess, since text cannot be measured before it is drawn. */
const LETTER_WIDTH = 6.7;
const MARGIN = 8;

export const widthOf = (text: string): number => text.length * LETTER_WIDTH;
export const lettersIn = (width: number): number => Math.floor(width / LETTER_WIDTH);

const leftOf = ({ text, x, anchor = "start" }: Label) => x - widthOf(text) * { start: 0, middle: 0.5, end: 1 }[anchor];

/** At an edge the text is anchored there, so that a wrong guess of its width cannot push it out. */
function keptInside(label: Label, width: number): Label {
  if (leftOf(label) < 0) return { ...label, x: 0, anchor: "start" };
  return leftOf(label) + widthOf(label.text) > width ? { ...label, x: width, anchor: "end" } : label;
}

const overlap = (a: Label, b: Label) =>
  Math.abs(a.y - b.y) < LABEL_ROW - 1 &&
  leftOf(a) < leftOf(b) + widthOf(b.text) + MARGIN &&
  leftOf(b) < leftOf(a) + widthOf(a.text) + MARGIN;

/** Of each list of choices, takes the first that overlaps no label taken so far. A list with none is left out. */
export function placeLabels(wanted: readonly Label[][], width: number): Label[] {
  const placed: Label[] = [];
  for (const choices of wanted) {
    const free = choices
      .map((choice) => keptInside(choice, width))
      .find((choice) => widthOf(choice.text) <= width && !placed.some((other) => overlap(choice, other)));
    if (free) placed.push(free);
  }
  return placed;
}

import { shorten } from "@/lib/base/text";
import type { Moment } from "@/lib/contracts/timeline";
import { LABEL_ROW, lettersIn } from "./labels";
import { round, stroke, type Label, type Scale } from "./scene";

const LONGEST_LABEL = 48;

/** The height above a plot that so many labels need. */
export const headroomFor = (labels: number): number => 10 + Math.min(2, labels) * LABEL_ROW;

/** The places for a label above a plot, in each row that there is and ever shorter. */
export function choicesAbove(label: Omit<Label, "y">, top: number, width: number): Label[] {
  const rows = [top - 12, top - 12 - LABEL_ROW].filter((y) => y > 10);
  return [Math.min(LONGEST_LABEL, lettersIn(width * 0.55)), 16].flatMap((length) =>
    rows.map((y) => ({ ...label, text: shorten(label.text, length), y, anchor: "middle" })),
  );
}

/** A line for each moment, and the choices for its label. */
export function drawMoments(moments: readonly Moment[], xOf: Scale, top: number, bottom: number, width: number) {
  return {
    figures: moments.map(({ at, kind }) => {
      const line = `M${round(xOf(at))} ${top - 8}V${bottom}`;
      return kind === "change"
        ? stroke(line, "fg", { strokeWidth: 1.5 })
        : stroke(line, "fg-muted", { strokeDasharray: "3 3" });
    }),
    choices: moments.map(({ at, kind, label }) =>
      choicesAbove({ text: label, x: xOf(at), ...(kind === "change" && { colour: "fg", isBold: true }) }, top, width),
    ),
  };
}

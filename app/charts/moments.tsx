import type { Moment } from "@/lib/contracts/timeline";
import { formatTime } from "@/lib/domain/format";
import { shorten } from "@/lib/domain/text";

export const LABEL_ROW = 15;
/** A generous guess, since text cannot be measured before it is drawn. */
const LETTER_WIDTH = 6.9;

interface Props {
  moments: Moment[];
  xOf(at: number): number;
  width: number;
  /** The label rows lie above `top`, and the lines reach down to `bottom`. */
  top: number;
  bottom: number;
  rows: number;
}

/** A labelled line for each moment. A label goes in the lowest row where it overlaps none, or is left to the tooltip. */
export function Moments({ moments, xOf, width, top, bottom, rows }: Props) {
  const taken: { row: number; left: number; right: number }[] = [];
  return moments.map(({ at, kind, label }, index) => {
    const x = xOf(at);
    const text = shorten(label, Math.min(52, Math.floor(width / 2 / LETTER_WIDTH)));
    const size = text.length * LETTER_WIDTH;
    const left = Math.max(0, Math.min(x - size / 2, width - size));
    const isFree = (row: number) =>
      taken.every((other) => other.row !== row || other.right + 6 < left || other.left - 6 > left + size);
    const row = Array.from({ length: rows }, (_, candidate) => candidate).find(isFree);
    if (row !== undefined) taken.push({ row, left, right: left + size });
    return (
      <g key={index} className={`moment ${kind}`}>
        <title>{`${label}, ${formatTime(at)}`}</title>
        <line x1={x} x2={x} y1={top} y2={bottom} />
        {row !== undefined && (
          <text x={left + size / 2} y={top - 4 - row * LABEL_ROW} textAnchor="middle">
            {text}
          </text>
        )}
      </g>
    );
  });
}

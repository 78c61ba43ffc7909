import { LABEL_ROW, placeLabels } from "@/lib/render/chart/labels";
import type { Moment } from "@/lib/contracts/timeline";
import { formatTime } from "@/lib/base/format";

interface Props {
  moments: Moment[];
  xOf(at: number): number;
  width: number;
  /** The label rows lie above `top`, and the lines reach down to `bottom`. */
  top: number;
  bottom: number;
  rows: number;
}

/** A labelled line for each moment. A label that has no room is left to the tooltip and the chart's table. */
export function Moments({ moments, xOf, width, top, bottom, rows }: Props) {
  return placeLabels(moments, xOf, width, rows).map(({ at, kind, label, x, text, row, anchor, textX }, index) => (
    <g key={index} className={`moment ${kind}`}>
      <title>{`${label}, ${formatTime(at)}`}</title>
      <line x1={x} x2={x} y1={top} y2={bottom} />
      {row !== undefined && (
        <text x={textX} y={top - 4 - row * LABEL_ROW} textAnchor={anchor}>
          {text}
        </text>
      )}
    </g>
  ));
}

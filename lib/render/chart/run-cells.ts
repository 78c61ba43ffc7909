import { groupBy } from "@/lib/base/collections";
import type { Outcome } from "@/lib/domain/run/run";
import { paint, type Colour } from "./palette";
import { box, round, stroke, type Figure, type Span } from "./scene";

/** `other` failed without the error in question, and `flaky` had that error and passed all the same. */
export type CellKind = Outcome | "other" | "flaky";

export interface Cell {
  x: number;
  kind: CellKind;
  isLeftOut: boolean;
}

export const CELL_HEIGHT = 18;
/** From one cell to the next, the roomiest first. */
const PITCHES = [12, 10, 8, 6, 5, 4, 3];
/** A cell may stand this far from its true time. */
const MOST_SHIFT = 26;
const COLUMN = 4;
const EDGE = 1.4;
const FADED = 0.4;

const LOOKS: Record<CellKind, { colour: Colour; isHollow?: true; sign?: string }> = {
  passed: { colour: "run-passed" },
  failed: { colour: "status-failed", sign: "m-2-2l4 4m0-4l-4 4" },
  other: { colour: "status-failed", isHollow: true },
  flaky: { colour: "status-flaky", sign: "m0-2l2 2l-2 2l-2-2z" },
  error: { colour: "status-flaky", sign: "m0-2l2 4h-4z" },
  aborted: { colour: "edge", sign: "m-2 0h4" },
  lost: { colour: "edge", sign: "m-1-1h2v2h-2z" },
  running: { colour: "accent", isHollow: true, sign: "m0-1v2" },
};

/** Moves sorted places as little as possible, by least squares, so that they lie `pitch` apart and within the bounds.
 * Neighbours that would overlap are pooled into a block, which is centred on their mean.
 * @example spreadOut([50, 50], 10, [0, 100]) // [45, 55] */
export function spreadOut(places: readonly number[], pitch: number, [left, right]: Span): number[] {
  const blocks: { start: number; size: number }[] = [];
  for (const place of places) {
    let block = { start: place, size: 1 };
    for (let last = blocks.at(-1); last && last.start + last.size * pitch > block.start; last = blocks.at(-1)) {
      const size = blocks.pop()!.size + block.size;
      block = { start: (last.start * last.size + (block.start - last.size * pitch) * block.size) / size, size };
    }
    blocks.push(block);
  }
  return blocks
    .flatMap(({ start, size }) => Array.from({ length: size }, (_, index) => start + index * pitch))
    .map((x, index) =>
      Math.min(Math.max(x, left + (index + 0.5) * pitch), right - (places.length - index - 0.5) * pitch),
    );
}

export function drawCell({ x, kind, isLeftOut }: Cell, top: number, width: number): Figure[] {
  const { colour, isHollow, sign } = LOOKS[kind];
  const more = { rx: Math.min(3, round(width / 3)), opacity: isLeftOut ? FADED : undefined, "data-run": kind };
  // An outline this narrow could not be seen, so a short, pale cell stands in for it.
  if (isHollow && width < 4.5) {
    const pale = { ...more, fillOpacity: 0.5 };
    return [box(x - width / 2, top + CELL_HEIGHT / 2, width, CELL_HEIGHT / 2, colour, pale)];
  }
  const cell = isHollow
    ? box(x - (width - EDGE) / 2, top + EDGE / 2, width - EDGE, CELL_HEIGHT - EDGE, "bg", {
        ...more,
        stroke: paint(colour),
        strokeWidth: EDGE,
      })
    : box(x - width / 2, top, width, CELL_HEIGHT, colour, more);
  if (!sign || width < 6) return [cell];
  const centre = `M${round(x)} ${top + CELL_HEIGHT / 2}`;
  return [cell, stroke(centre + sign, isHollow ? colour : "bg", { strokeWidth: 1.3, strokeLinecap: "round" })];
}

/** Too many runs for a cell each share columns, which are divided by outcome with the failures at the foot. A column
 * stands for one of its runs: a failure, if it has one. */
function drawColumns<T extends Cell>(cells: readonly T[], top: number) {
  const order = Object.keys(LOOKS) as CellKind[];
  return [...groupBy(cells, ({ x }) => Math.floor(x / COLUMN))].map(([column, within]) => {
    const x = (column + 0.5) * COLUMN;
    const opacity = within.every(({ isLeftOut }) => isLeftOut) ? FADED : 1;
    const kinds = order.map((kind) => within.filter((cell) => cell.kind === kind)).filter((same) => same.length > 0);
    // The square root keeps one failure among many passes in sight.
    const unit = CELL_HEIGHT / kinds.reduce((sum, same) => sum + Math.sqrt(same.length), 0);
    let y = top;
    const figures = kinds.map((same) => {
      const [{ kind }, height] = [same[0]!, Math.sqrt(same.length) * unit];
      y += height;
      const look = { strokeWidth: COLUMN - 1, opacity: kind === "other" ? opacity / 2 : opacity };
      return stroke(`M${x} ${round(y)}v${round(-height)}`, LOOKS[kind].colour, look);
    });
    const cell = (kinds.find(([one]) => one!.kind !== "passed") ?? within)[0]!;
    return { cell, figures, pitch: COLUMN, isCrowded: true };
  });
}

/** Draws sorted cells within the bounds, as wide as they can be. Each comes back with the place that it was given. */
export function drawCells<T extends Cell>(cells: readonly T[], bounds: Span, top: number) {
  const wanted = cells.map(({ x }) => x);
  for (const pitch of PITCHES.filter((size) => size * cells.length <= bounds[1] - bounds[0])) {
    const places = spreadOut(wanted, pitch, bounds);
    if (places.some((x, index) => Math.abs(x - wanted[index]!) > MOST_SHIFT)) continue;
    const width = pitch - (pitch > 8 ? 2 : pitch > 4 ? 1 : 0.6);
    return places.map((x, index) => {
      const cell = { ...cells[index]!, x };
      return { cell, figures: drawCell(cell, top, width), pitch, isCrowded: false };
    });
  }
  return drawColumns(cells, top);
}

import { scaleUtc } from "d3-scale";
import { formatClock, formatDay } from "@/lib/base/format";
import { DAY, HOUR } from "@/lib/base/time";
import { widthOf } from "./labels";
import type { Label, Span } from "./scene";

const PIXELS_FOR_A_TICK = 130;
/** The room at both ends, so that the outermost marks are whole. */
const INSET = 10;

/** From the first of these times to the last, and no less than two hours. */
export function spanOf(times: readonly number[]): Span {
  const [first, last] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const padding = Math.max(0, HOUR - (last - first) / 2);
  return [first - padding, last + padding];
}

function formatTick(time: number, step: number): string {
  if (step < DAY) return `${formatDay(time)} ${formatClock(time)}`;
  return step < 28 * DAY ? formatDay(time) : `${formatDay(time).split(" ")[1]} ${new Date(time).getUTCFullYear()}`;
}

/** Ticks fall on whole hours, days, months or years. A time outside the span is put at its edge. */
export function timeScale(span: Span, width: number) {
  const scale = scaleUtc(span, [INSET, width - INSET]);
  const xOf = (at: number) => Math.max(0, Math.min(width, scale(at)));
  const times = scale.ticks(Math.max(3, width / PIXELS_FOR_A_TICK)).map(Number);
  const step = (times[1] ?? times[0]! + DAY) - times[0]!;
  const every = Math.ceil((widthOf(formatTick(span[1], step)) + 16) / (scale(span[0] + step) - INSET));
  const ticksAt = (y: number) =>
    times
      .filter((_, index) => index % every === 0)
      .map((at): Label[] => [{ text: formatTick(at, step), x: xOf(at), y, anchor: "middle" }]);
  return { xOf, ticksAt };
}

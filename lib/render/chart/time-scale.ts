import { scaleUtc } from "d3-scale";
import { formatClock, formatDate, formatDay } from "@/lib/base/format";
import { DAY, HOUR } from "@/lib/base/time";

/** d3 takes this as a hint, and gives up to about twice as many. */
const TICKS = 7;

/** A scale over these times, with a little room at both ends. Ticks fall on whole hours, days, months or years. */
export function timeScale(times: readonly number[]) {
  const [first, last] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const padding = Math.max((last - first) / 50, HOUR);
  const domain: [number, number] = [first - padding, last + padding];
  const ticks = scaleUtc().domain(domain).ticks(TICKS).map(Number);
  const step = ticks[1]! - ticks[0]!;
  const tickFormatter = (time: number) =>
    step < DAY ? `${formatDay(time)} ${formatClock(time)} UTC` : step >= 28 * DAY ? formatDate(time) : formatDay(time);
  return { domain, ticks, tickFormatter };
}

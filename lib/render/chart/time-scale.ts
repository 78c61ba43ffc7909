import { formatClock, formatDate, formatDay } from "@/lib/base/format";
import { DAY, HOUR } from "@/lib/base/time";

const STEPS = [
  HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  ...[1, 2, 4, 7, 14, 28, 56, 91, 182, 365, 730].map((days) => days * DAY),
];
const TICKS = 10;

/** A scale over these times, with a little room at both ends. */
export function timeScale(times: readonly number[]) {
  const [first, last] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const padding = Math.max((last - first) / 50, HOUR);
  const domain: [number, number] = [first - padding, last + padding];
  const step = STEPS.find((size) => (domain[1] - domain[0]) / size <= TICKS) ?? last - first;
  const ticks = [];
  for (let tick = Math.ceil(domain[0] / step) * step; tick <= domain[1]; tick += step) ticks.push(tick);
  const tickFormatter = (time: number) =>
    step < DAY ? `${formatDay(time)} ${formatClock(time)} UTC` : step > 28 * DAY ? formatDate(time) : formatDay(time);
  return { domain, ticks, tickFormatter };
}

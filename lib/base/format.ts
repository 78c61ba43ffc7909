import { DAY, HOUR, MINUTE } from "./time";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const formatCount: (count: number) => string = new Intl.NumberFormat("en-US").format;

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : many}`;

/** Never rounds to 0% or 100% what is not quite that. */
export function formatPercent(rate: number): string {
  if (rate > 0.99 && rate < 1) return `${Math.min(99.9, rate * 100).toFixed(1)}%`;
  if (rate > 0 && rate < 0.01) return `${Math.max(0.1, rate * 100).toFixed(1)}%`;
  return `${Math.round(rate * 100)}%`;
}

export const formatInterval = ([low, high]: readonly [number, number]): string =>
  `${formatPercent(low).slice(0, -1)}–${formatPercent(high)}`;

/** "3 of 10", or with a noun, "3 of 10 runs". */
export const formatPart = (part: number, whole: number, noun?: string): string =>
  `${formatCount(part)} of ${noun ? plural(whole, noun) : formatCount(whole)}`;

export const formatShare = ({ passed, failed }: { passed: number; failed: number }): string =>
  formatPart(passed, passed + failed);

export function formatEvidence(factor: number): string {
  if (factor >= 1e6) return "over a million";
  if (factor >= 100) return formatCount(Math.round(factor));
  return factor > 0 && factor < 0.01 ? "under 0.01" : String(Number(factor.toPrecision(3)));
}

export function formatDuration(seconds: number): string {
  if (seconds < 59.5) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/** A length of time in its largest useful unit. */
export function formatSpan(span: number): string {
  if (span < HOUR) return plural(Math.max(1, Math.round(span / MINUTE)), "minute");
  if (span < 1.5 * DAY) return plural(Math.round(span / HOUR), "hour");
  if (span < 100 * DAY) return plural(Math.round(span / DAY), "day");
  return span < 730 * DAY
    ? plural(Math.round(span / (30.4 * DAY)), "month")
    : plural(Math.round(span / (365 * DAY)), "year");
}

export function formatDay(time: string | number): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

export const formatDate = (time: string | number): string => `${formatDay(time)} ${new Date(time).getUTCFullYear()}`;
export const formatClock = (time: string | number): string => new Date(time).toISOString().slice(11, 16);
export const formatTime = (time: string | number): string => `${formatDate(time)}, ${formatClock(time)} UTC`;

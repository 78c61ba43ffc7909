/** Times are milliseconds since 1970, UTC, everywhere but in the database and the API. */
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DEFAULT_WINDOW = 30 * DAY;
export const TIME_HINT = "write it year first, from 1970 to 8999, such as 2026-06-18 or 2026-06-18T01:04:46Z";

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Reads an ISO 8601 date or time, as UTC unless it names an offset. A bare date stands for its start or its end. */
export function parseTime(text: string, edge: "start" | "end" = "start"): number | null {
  const [, date, clock, zone = "Z"] = TIME.exec(text.trim()) ?? [];
  // Date.parse would roll 30 February over into March.
  if (!date || new Date(`${date}T00:00Z`).getUTCDate() !== Number(date.slice(-2))) return null;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
  const time = Date.parse(`${date}T${clock ?? (edge === "start" ? "00:00" : "23:59:59.999")}${offset}`);
  return isStorableTime(time) ? time : null;
}

/** Reads a date, or an age such as `30d`, `12h` or `2w`. */
export function parseSince(text: string, now: number): number | null {
  const [, amount, unit] = /^(\d{1,4}) ?([hdw])$/.exec(text.trim()) ?? [];
  if (!unit) return parseTime(text);
  return Math.max(0, now - Number(amount) * (unit === "h" ? HOUR : unit === "d" ? DAY : 7 * DAY));
}

/** SQLite compares times as text, which works for four-digit years only. */
export const isStorableTime = (time: number): boolean => time >= 0 && time < Date.UTC(9000, 0);

export function toIso(time: number | Date): string;
export function toIso(time: number | Date | null | undefined): string | null;
export function toIso(time: number | Date | null | undefined): string | null {
  return time == null ? null : new Date(time).toISOString();
}

/** No run has started this far ahead. A day allows for a wrong clock, and for local time that was taken for UTC. */
export const isFarFuture = (time: number, now: number): boolean => time > now + DAY;

/** When a reader asks, and the moment that they ask about, if any. */
export interface Clock {
  now: number;
  asOf?: number;
}

/** The time by which a run with no result is running or lost. */
export const timeOn = ({ now, asOf = now }: Clock): number => Math.min(now, asOf);

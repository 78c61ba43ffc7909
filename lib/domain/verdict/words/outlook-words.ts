import { formatDate, formatSpan } from "@/lib/base/format";
import { shorten } from "@/lib/base/text";
import { DAY } from "@/lib/base/time";

/** A longer wait is never quoted, since other things will have changed by then. */
const LONGEST_WAIT_DAYS = 90;
const MOST_NAMED = 3;

export const isTooLong = (runsNeeded: number | null, waitDays: number | null): boolean =>
  runsNeeded === null || (waitDays ?? 0) > LONGEST_WAIT_DAYS;

export const waitInWords = (days: number | null, whose: string): string =>
  days ? `, about ${formatSpan(days * DAY)} at ${whose} pace` : "";

function titlesInWords(named: readonly { title: string }[]): string {
  const titles = named.slice(0, MOST_NAMED).map(({ title }) => `“${shorten(title, 100)}”`);
  const rest = named.length - titles.length;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...titles, `${rest} more`] : titles);
}

export function gapInWords({ from, to }: { from: number; to: number }, inGap: readonly { title: string }[]): string {
  const silence = `No run is stored from ${formatDate(from)} to ${formatDate(to)}`;
  return inGap.length > 0
    ? `${silence}. ${titlesInWords(inGap)} came in that time, and could be the cause too.`
    : `${silence}, so anything in that time could be the cause.`;
}

export const judgedWithInWords = (others: readonly { title: string }[]): string =>
  `It is judged together with ${titlesInWords(others)}: too few runs lie between them to tell their effects apart.`;

export const laterShiftInWords = (at: number): string =>
  `The rate shifted on ${formatDate(at)}, some runs after the change, so something later may be the cause.`;

export const endedByInWords = (end: { title: string; at: number }): string =>
  `Runs count only up to ${titlesInWords([end])} on ${formatDate(end.at)}.`;

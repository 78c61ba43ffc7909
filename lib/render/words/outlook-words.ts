import { formatDate, formatShare, formatSpan, plural } from "@/lib/base/format";
import { shorten } from "@/lib/base/text";
import { DAY } from "@/lib/base/time";
import type { Side } from "@/lib/contracts/common";
import type { OtherChange, Revert } from "@/lib/judge/verdict/split";

const MOST_NAMED = 3;

/** The first few, and how many more there are. */
export function listInWords(names: readonly string[]): string {
  const rest = names.length - MOST_NAMED;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...names.slice(0, MOST_NAMED), `${rest} more`] : names);
}

export const waitInWords = (days: number | null, whose: string): string =>
  days ? `, about ${formatSpan(days * DAY)} at ${whose} pace` : "";

const titlesInWords = (named: readonly { title: string }[]) =>
  listInWords(named.map(({ title }) => `“${shorten(title, 100)}”`));

/** What a verdict must add when tests that failed before its change have stopped running. */
export function stoppedSinceInWords(tests: readonly { name: string; since: number }[]): string {
  const since = formatDate(tests.reduce((first, test) => Math.min(first, test.since), Infinity));
  const which =
    tests.length === 1
      ? `"${tests[0]!.name}", which failed before,`
      : `${plural(tests.length, "test")} that failed before`;
  return `But ${which} stopped running from ${since}, so the runs after look better without showing a fix.`;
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

export const titleOfEnd = (end: OtherChange | Revert): string =>
  "title" in end ? end.title : `Its revert, #${end.pull}`;

export const endedByInWords = (end: OtherChange | Revert): string =>
  `Runs count only up to ${titlesInWords([{ title: titleOfEnd(end) }])} on ${formatDate(end.at)}.`;

export const laterStretchInWords = (stretch: Side, isWorse: boolean): string =>
  `It ${isWorse ? "relapsed" : "got better"} later: ${formatShare(stretch)} passed from ${formatDate(stretch.from!)} to ${formatDate(stretch.to!)}.`;

export const baselineInWords = (source: string): string =>
  `The runs before are not stored. Their counts are recorded from ${source}.`;

export const untestedRevisionInWords = (revision: string): string =>
  `No stored run tested ${revision.slice(0, 8)}, the first revision with the fix, so the PR's runs all count as before.`;

export const unknownMergeInWords = (reason: string): string => `${reason}. Only its own runs count as after.`;

export const landingLabel = (pull: number | undefined, isMerged: boolean): string =>
  pull === undefined ? "The change" : `#${pull} ${isMerged ? "merged" : "first ran"}`;

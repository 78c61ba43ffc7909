import { formatCount, plural } from "@/lib/base/format";
import { trendOf, type Judged, type Trend } from "@/lib/judge/verdict/trend";
import { total, type Counts } from "@/lib/stats/counts";

export const TREND_WORDS: Record<Trend, string> = {
  new: "New",
  "came-back": "Came back",
  increased: "More frequent",
  replaced: "Replaced",
  gone: "Gone",
  reduced: "Rarer",
  unchanged: "Still happening",
  unclear: "Can't tell yet",
  "no-longer-run": "No longer tested",
  "newly-run": "Not run before",
  "no-data": "No data",
};

export function errorInWords(judged: Judged, isRecorded: boolean): { headline: string; summary: string } {
  const { before, after } = judged;
  const headline = total(before) > 0 && before.failed + after.failed === 0 ? "Not seen" : TREND_WORDS[trendOf(judged)];
  const seen = (side: Counts, when: string) =>
    total(side) > 0 ? `in ${formatCount(side.failed)} of ${plural(total(side), "run")} ${when}` : `no runs ${when}`;
  const label = isRecorded ? " (recorded)" : "";
  return { headline, summary: `${headline}: ${seen(after, "after")}, ${seen(before, "before")}${label}.` };
}

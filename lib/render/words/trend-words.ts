import { formatPart } from "@/lib/base/format";
import { trendOf, type Judged, type Trend } from "@/lib/judge/verdict/trend";
import { total, type Counts } from "@/lib/stats/counts";
import { ANSWER_WORDS, NOT_SEEN } from "./answer-words";

export const TREND_WORDS: Record<Trend, string> = {
  new: "New",
  "came-back": ANSWER_WORDS["came-back"],
  increased: ANSWER_WORDS["more-frequent"],
  replaced: ANSWER_WORDS.replaced,
  gone: ANSWER_WORDS.gone,
  reduced: ANSWER_WORDS.rarer,
  unchanged: ANSWER_WORDS["still-happening"],
  unclear: "Can't tell yet",
  "no-longer-run": ANSWER_WORDS.untested,
  "newly-run": "Not run before",
  "no-data": ANSWER_WORDS["no-data"],
};

export function errorInWords(judged: Judged, isRecorded: boolean): { headline: string; summary: string } {
  const { before, after } = judged;
  const headline = total(before) > 0 && before.failed + after.failed === 0 ? NOT_SEEN : TREND_WORDS[trendOf(judged)];
  const seen = (side: Counts, when: string) =>
    total(side) > 0 ? `in ${formatPart(side.failed, total(side), "run")} ${when}` : `no runs ${when}`;
  const label = isRecorded ? " (recorded)" : "";
  return { headline, summary: `${headline}: ${seen(after, "after")}, ${seen(before, "before")}${label}.` };
}

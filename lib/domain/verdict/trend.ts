import { total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { formatCount, plural } from "@/lib/base/format";

export const TRENDS = [
  "new",
  "increased",
  "gone",
  "reduced",
  "unchanged",
  "unclear",
  "no-longer-run",
  "newly-run",
  "no-data",
] as const;
export type Trend = (typeof TRENDS)[number];

export const TREND_WORDS: Record<Trend, string> = {
  new: "New",
  increased: "Increased",
  gone: "Gone",
  reduced: "Reduced",
  unchanged: "Unchanged",
  unclear: "Can't tell yet",
  "no-longer-run": "No longer run",
  "newly-run": "Not run before",
  "no-data": "No data",
};

interface Judged {
  before: Counts;
  after: Counts;
  verdict: Verdict;
}

/** What became of one error or one test's failures. "New" is a plain fact; the other words need the evidence. */
export function trendOf({ before, after, verdict }: Judged): Trend {
  if (verdict === "no-data") return "no-data";
  if (before.failed === 0 && after.failed > 0) return "new";
  if (verdict === "improved") return after.failed === 0 ? "gone" : "reduced";
  return verdict === "regressed" ? "increased" : verdict === "not-improved" ? "unchanged" : "unclear";
}

export function errorInWords(judged: Judged, isRecorded: boolean): { headline: string; summary: string } {
  const { before, after } = judged;
  const headline = total(before) > 0 && before.failed + after.failed === 0 ? "Not seen" : TREND_WORDS[trendOf(judged)];
  const seen = (side: Counts, when: string) =>
    total(side) > 0 ? `in ${formatCount(side.failed)} of ${plural(total(side), "run")} ${when}` : `no runs ${when}`;
  const label = isRecorded ? " (recorded)" : "";
  return { headline, summary: `${headline}: ${seen(after, "after")}, ${seen(before, "before")}${label}.` };
}

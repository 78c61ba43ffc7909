import type { Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import type { Answer } from "./answer";

export const TRENDS = [
  "new",
  "came-back",
  "increased",
  "replaced",
  "gone",
  "reduced",
  "unchanged",
  "unclear",
  "no-longer-run",
  "newly-run",
  "no-data",
] as const;
export type Trend = (typeof TRENDS)[number];

/** A change's own error has the change's answer, in whichever table it stands. */
export const TREND_OF: Record<Answer, Trend> = {
  gone: "gone",
  rarer: "reduced",
  better: "reduced",
  "came-back": "came-back",
  replaced: "replaced",
  "still-happening": "unchanged",
  unchanged: "unchanged",
  "more-frequent": "increased",
  worse: "increased",
  untested: "no-longer-run",
  "too-early": "unclear",
  undecided: "unclear",
  "no-data": "no-data",
};

export interface Judged {
  before: Counts;
  after: Counts;
  verdict: Verdict;
}

/** What became of any other error or test, as a lead. "New" is a plain fact; the other words need the evidence. */
export function trendOf({ before, after, verdict }: Judged): Trend {
  if (verdict === "no-data") return "no-data";
  if (before.failed === 0 && after.failed > 0) return "new";
  if (verdict === "improved") return after.failed === 0 ? "gone" : "reduced";
  return verdict === "regressed" ? "increased" : verdict === "not-improved" ? "unchanged" : "unclear";
}

import type { Verdict } from "@/lib/stats/thresholds";

/** Each answer to "did it work?", with its verdict. So "improved" is by itself a right gate. */
export const VERDICT_OF = {
  gone: "improved",
  rarer: "improved",
  better: "improved",
  "came-back": "not-improved",
  replaced: "not-improved",
  "still-happening": "not-improved",
  unchanged: "not-improved",
  "more-frequent": "regressed",
  worse: "regressed",
  untested: "inconclusive",
  "too-early": "inconclusive",
  undecided: "inconclusive",
  "no-data": "no-data",
} as const satisfies Record<string, Verdict>;

export type Answer = keyof typeof VERDICT_OF;
export const ANSWERS = Object.keys(VERDICT_OF) as [Answer, ...Answer[]];

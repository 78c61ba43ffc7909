import type { Side } from "@/lib/contracts/common";
import type { Comparison } from "@/lib/contracts/comparison";
import { verdictInWords, type VerdictFacts } from "@/lib/render/words/verdict-words";
import { isReliable, total, type Counts } from "@/lib/stats/counts";
import { isProvisional } from "@/lib/stats/thresholds";
import { compareCounts, type Judgement } from "@/lib/stats/verdict";
import { sideOfCounts } from "../side";

// The calculator runs this file in the browser, so it imports nothing that reads the database.

export function compareSides(
  before: Side,
  after: Side,
  facts: Omit<VerdictFacts, "before" | "after" | keyof Judgement>,
  judgement = compareCounts(before, after),
): Comparison {
  return {
    before,
    after,
    ...judgement,
    provisional: isProvisional(judgement.verdict, total(after)),
    reliable: isReliable(after, facts.target),
    ...verdictInWords({ ...judgement, before, after, ...facts }),
  };
}

export const compareBareCounts = (target: number, { before, after }: { before: Counts; after: Counts }): Comparison =>
  compareSides(sideOfCounts(before), sideOfCounts(after), { target });

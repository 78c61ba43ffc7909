import { formatDate, formatInterval, formatPercent, formatShare } from "@/lib/base/format";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Rate } from "@/lib/contracts/common";

export const rateInWords = (side: Rate): string =>
  side.rate === null || !side.interval
    ? "no runs"
    : `${formatShare(side)} (${formatPercent(side.rate)}, likely ${formatInterval(side.interval)})`;

export const claimInWords = ({ rate, note }: ChangeReport["claims"][number]): string =>
  note ? `claimed: ${note}` : `claimed: ${formatPercent(rate)}`;

/** With no runs before, a claim is all there is to set beside the rate after. */
export function beforeInWords({ before, claims: [claim] }: ChangeComparison): string {
  if (before.rate === null && claim) return `no runs (${claimInWords(claim)})`;
  return rateInWords(before) + (before.recorded ? ", recorded" : "");
}

export const standingInWords = ({ headline, relapsed, verdict, reliable }: ChangeComparison): string =>
  headline + (relapsed ? ", relapsed since" : verdict === "improved" && reliable ? ", reliable" : "");

/** What is known of a change's merge, where there is no time to give. */
export function unmergedInWords({ lookup, synthetic }: Pick<ChangeReport, "lookup" | "synthetic">): string {
  if (lookup === null || synthetic) return "not merged";
  return lookup === "not-found" ? "not found on GitHub" : "could not be looked up on GitHub";
}

export const mergeInWords = (change: ChangeReport): string =>
  change.mergedAt ? `merged ${formatDate(change.mergedAt)}` : unmergedInWords(change);

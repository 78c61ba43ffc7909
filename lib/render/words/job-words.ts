import type { JobReport } from "@/lib/contracts/jobs";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";

/** How a job stands. The summary opens with the headline. */
export function jobInWords({ window, stale, reliable, newestAt }: JobReport, target: number) {
  const { rate, interval, from, to } = window;
  if (rate === null || !interval)
    return { headline: "No rate", summary: "No rate: no run passed or failed in these dates." };
  const standing = stale
    ? ` Stale: it has not run since ${formatDate(newestAt!)}.`
    : reliable
      ? " Reliable."
      : interval[1] < target
        ? ` Below the target of ${formatPercent(target)}.`
        : "";
  const headline = `${formatPercent(rate)} passed`;
  return {
    headline,
    summary: `${headline}: ${formatShare(window)} runs from ${formatDate(from!)} to ${formatDate(to!)}.${standing}`,
  };
}

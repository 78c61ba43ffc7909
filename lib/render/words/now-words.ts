import { formatCount, formatDate, formatInterval, formatPercent, formatShare, plural } from "@/lib/base/format";
import type { ChangeComparison } from "@/lib/contracts/changes";
import { total } from "@/lib/stats/counts";

type Now = ChangeComparison["now"];

export function rateNowInWords(now: Omit<Now, "summary">, target: number, beforeMerge: number): string {
  const { rate, interval, to, reliable, stale, ...counts } = now;
  if (rate === null || interval === null || to === null) return "No run has passed or failed.";
  const figures = `${formatShare(counts)} passed in the 30 days to ${formatDate(to)} (${formatPercent(rate)}, likely ${formatInterval(interval)}).`;
  if (stale) return `${figures} No newer run is stored, so this is stale.`;
  if (!reliable && beforeMerge > 0 && beforeMerge < total(counts))
    return `${figures} Of those runs, ${formatCount(beforeMerge)} came before the merge.`;
  const judged = reliable
    ? "Reliable: that meets"
    : interval[1] < target
      ? "Not reliable: that is below"
      : "Not shown to be reliable: it may be below";
  return `${figures} ${judged} the target of ${formatPercent(target)}.`;
}

export function lastSeenInWords(seen: Now["errorLastSeen"], runs: number, isWhole: boolean, hasImports: boolean) {
  const caveat = hasImports ? " That leaves out the runs that were imported without tests." : "";
  if (!seen)
    return `The error is in none of the ${plural(runs, isWhole ? "stored run" : "latest run")} that could have had it.${caveat}`;
  return `The error was last seen on ${formatDate(seen.at)}, ${seen.runsSince === 0 ? "and no run has been clean since" : `${plural(seen.runsSince, "clean run")} ago`}.${caveat}`;
}

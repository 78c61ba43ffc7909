import type { ChangeComparison } from "@/lib/contracts/changes";
import { formatCount, formatDate, formatInterval, formatPercent, formatShare, plural } from "@/lib/base/format";
import { isCounted } from "@/lib/domain/run/run";
import { silentAfter } from "@/lib/judge/silence";
import { runsInSeries } from "@/lib/judge/verdict/placement";
import { DEFAULT_WINDOW, toIso } from "@/lib/base/time";
import { isReliable, total } from "@/lib/stats/counts";
import { sideOfRuns } from "../side";
import type { PlacedJob } from "./place-change";

type Now = ChangeComparison["now"];

/** How a job is doing in the 30 days up to its newest run. Unlike a verdict, this never ends. */
export function describeNow(placed: PlacedJob, target: number, clock: number): Now {
  const runs = runsInSeries(placed);
  const mergedAt = placed.merged ? placed.anchor : null;
  const newestAt = runs.at(-1)?.at ?? 0;
  const recent = runs.filter(({ at }) => at >= newestAt - DEFAULT_WINDOW);
  const side = sideOfRuns(recent);
  const older = recent.filter((run) => isCounted(run) && run.at < (mergedAt ?? 0)).length;

  const stale = runs.length > 0 && clock > silentAfter(placed.job.type, runs);
  const telling = placed.runs.filter(
    ({ reason, countsAs }) =>
      placed.subject && reason !== "other-branch" && (countsAs === "hit" || countsAs === "clean"),
  );
  const lastHit = telling.findLastIndex(({ countsAs }) => countsAs === "hit");
  const hit = telling[lastHit]?.run;
  const errorLastSeen = hit
    ? { buildId: hit.buildId, at: toIso(hit.at), runsSince: telling.length - lastHit - 1 }
    : null;
  const now = { ...side, reliable: !stale && isReliable(side, target), stale, errorLastSeen };
  const isWhole = placed.runs.length === placed.job.runCount;
  const caveat = runs.some(({ isUntold }) => isUntold)
    ? " That leaves out the runs that were imported without tests."
    : "";
  const error = telling.length > 0 ? ` ${lastSeenInWords(errorLastSeen, telling.length, isWhole)}${caveat}` : "";
  return { ...now, summary: rateInWords(now, target, older) + error };
}

function rateInWords(now: Omit<Now, "summary">, target: number, beforeMerge: number): string {
  const { rate, interval, to, reliable, stale, ...counts } = now;
  if (rate === null || interval === null || to === null) return "No run has passed or failed.";
  const figures = `${formatShare(counts)} passed in the 30 days to ${formatDate(to)} (${formatPercent(rate)}, likely ${formatInterval(interval)}).`;
  if (stale) return `${figures} No newer run is stored, so this is stale.`;
  if (!reliable && beforeMerge > 0 && beforeMerge < total(counts))
    return `${figures} Of those runs, ${formatCount(beforeMerge)} came before the merge.`;
  const standing = reliable
    ? "Reliable: that meets"
    : interval[1] < target
      ? "Not reliable: that is below"
      : "Not shown to be reliable: it may be below";
  return `${figures} ${standing} the target of ${formatPercent(target)}.`;
}

function lastSeenInWords(seen: Now["errorLastSeen"], runs: number, isWhole: boolean): string {
  if (!seen)
    return `The error is in none of the ${plural(runs, isWhole ? "stored run" : "latest run")} that could have had it.`;
  return `The error was last seen on ${formatDate(seen.at)}, ${seen.runsSince === 0 ? "and no run has been clean since" : `${plural(seen.runsSince, "clean run")} ago`}.`;
}

import type { ChangeComparison } from "@/lib/contracts/changes";
import { formatCount, formatDate, formatInterval, formatPercent, formatShare, plural } from "@/lib/base/format";
import { isStale, STRIP_RUNS } from "@/lib/domain/run/job-summary";
import { isCounted, type JobType, type Run } from "@/lib/domain/run/run";
import { DEFAULT_WINDOW, toIso } from "@/lib/base/time";
import { isReliable, total } from "@/lib/stats/counts";
import { sideOfRuns } from "../side";

type Now = ChangeComparison["now"];

interface Context {
  /** The runs that met the change's error, if it names one. */
  hits: ReadonlySet<number> | null;
  /** The runs that cannot show that error. */
  withoutTests?: ReadonlySet<number>;
  target: number;
  clock: number;
  mergedAt: number | null;
  /** The job has no stored runs before these. */
  isWhole: boolean;
}

/** How a job is doing in the 30 days up to its newest run. Unlike a verdict, this never ends. */
export function describeNow(
  type: JobType,
  runs: readonly Run[],
  { hits, withoutTests, target, clock, mergedAt, isWhole }: Context,
): Now {
  const newestAt = runs.at(-1)?.at ?? 0;
  const recent = runs.filter(({ at }) => at >= newestAt - DEFAULT_WINDOW);
  const side = sideOfRuns(recent);
  const older = recent.filter((run) => isCounted(run) && run.at < (mergedAt ?? 0)).length;

  const stale = isStale(
    type,
    runs.slice(-STRIP_RUNS).map(({ at }) => at),
    clock,
  );
  const telling = runs.filter(({ id }) => !withoutTests?.has(id));
  const lastHit = telling.findLastIndex(({ id }) => hits?.has(id));
  const hit = telling[lastHit];
  const errorLastSeen = hit
    ? { buildId: hit.buildId, at: toIso(hit.at), runsSince: telling.slice(lastHit + 1).filter(isCounted).length }
    : null;
  const now = { ...side, reliable: !stale && isReliable(side, target), stale, errorLastSeen };
  const caveat = telling.length < runs.length ? " That leaves out the runs that were imported without tests." : "";
  const error =
    hits && telling.length > 0 ? ` ${lastSeenInWords(errorLastSeen, telling.length, isWhole)}${caveat}` : "";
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
  if (!seen) return `The error is in none of the ${plural(runs, isWhole ? "stored run" : "latest run")}.`;
  return `The error was last seen on ${formatDate(seen.at)}, ${seen.runsSince === 0 ? "in the newest run" : `${plural(seen.runsSince, "run")} ago`}.`;
}

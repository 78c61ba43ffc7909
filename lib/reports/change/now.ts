import type { ChangeComparison } from "@/lib/contracts/changes";
import { isCounted } from "@/lib/domain/run/run";
import { isSilent } from "@/lib/judge/verdict/outlook";
import { runsInSeries } from "@/lib/judge/verdict/placement";
import { DEFAULT_WINDOW, toIso } from "@/lib/base/time";
import { lastSeenInWords, rateNowInWords } from "@/lib/render/words/now-words";
import { isReliable } from "@/lib/stats/counts";
import { sideOfRuns } from "../side";
import type { PlacedJob } from "./place-change";

/** How a job is doing in the 30 days up to its newest run. Unlike a verdict, this never ends. */
export function describeNow(placed: PlacedJob, target: number, clock: number): ChangeComparison["now"] {
  const runs = runsInSeries(placed);
  const mergedAt = placed.merged ? placed.anchor : null;
  const newestAt = runs.at(-1)?.at ?? 0;
  const recent = runs.filter(({ at }) => at >= newestAt - DEFAULT_WINDOW);
  const side = sideOfRuns(recent);
  const older = recent.filter((run) => isCounted(run) && run.at < (mergedAt ?? 0)).length;

  const stale = runs.length > 0 && isSilent(placed, placed.job.type, clock);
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
  const hasImports = runs.some(({ isUntold }) => isUntold);
  const error = telling.length > 0 ? ` ${lastSeenInWords(errorLastSeen, telling.length, isWhole, hasImports)}` : "";
  return { ...now, summary: rateNowInWords(now, target, older) + error };
}

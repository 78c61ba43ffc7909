import { DAY } from "@/lib/base/time";
import type { JobType } from "@/lib/domain/run/run";
import { median } from "@/lib/stats/durations";

/** Jobs that people trigger fall quiet over holidays without anything being wrong. */
const LEAST_SILENCE: Record<JobType, number> = { periodic: 2 * DAY, postsubmit: 14 * DAY, presubmit: 14 * DAY };
const MISSED_RUNS = 4;
/** One run gives no pace, so the job is taken to be weekly. */
const UNKNOWN_GAP = 7 * DAY;
/** So many of a job's latest runs give its pace. */
export const PACE_RUNS = 30;

/** The time after which these runs, oldest first, will have been silent for longer than their own pace explains. */
export function silentAfter(type: JobType, runs: readonly { at: number }[]): number {
  const starts = runs.slice(-PACE_RUNS).map(({ at }) => at);
  const usualGap = median(starts.slice(1).map((at, index) => at - starts[index]!)) ?? UNKNOWN_GAP;
  return (starts.at(-1) ?? 0) + Math.max(LEAST_SILENCE[type], MISSED_RUNS * usualGap);
}

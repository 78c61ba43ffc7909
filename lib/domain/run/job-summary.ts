import { median } from "@/lib/stats/durations";
import type { JobType, Result } from "./run";
import type { Range } from "@/lib/contracts/common";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";

export const STRIP_RUNS = 30;

/** What the job list shows of a job, stored beside it. Nothing in it depends on the clock. */
export type JobSummary = {
  runs: number;
  oldestAt: number;
  newestAt: number;
  /** In the default window. */
  results: Record<Result, number>;
  /** The start of each run in the default window that has no result. */
  unfinishedAt: number[];
  /** Oldest first. */
  recent: { buildId: string; at: number; result: Result | null }[];
};

/** The range that was asked for or, with none, the 30 days up to the job's newest run. */
export function windowOf({ summary }: { summary: JobSummary | null }, { from, to, asOf }: Range): Range {
  return from === undefined && to === undefined && summary
    ? { from: Math.max(0, summary.newestAt - DEFAULT_WINDOW), to: summary.newestAt }
    : { from, to, asOf };
}

/** Jobs that people trigger fall quiet over holidays without anything being wrong. */
export const LEAST_SILENCE: Record<JobType, number> = { periodic: 2 * DAY, postsubmit: 14 * DAY, presubmit: 14 * DAY };
const MISSED_RUNS = 4;
/** One run gives no pace, so the job is taken to be weekly. */
const UNKNOWN_GAP = 7 * DAY;

/** Whether the job has been silent for longer than its own pace explains. */
export function isStale(type: JobType, recentStarts: readonly number[], now: number): boolean {
  const newest = recentStarts.at(-1);
  if (newest === undefined) return false;
  const usualGap = median(recentStarts.slice(1).map((at, index) => at - recentStarts[index]!)) ?? UNKNOWN_GAP;
  return now - newest > Math.max(LEAST_SILENCE[type], MISSED_RUNS * usualGap);
}

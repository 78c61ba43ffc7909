import { median, slowThreshold } from "@/lib/stats/durations";
import { formatDuration, plural } from "@/lib/base/format";

/** Enough for a steady median, and few enough to follow a job whose length has changed. */
export const BASELINE_RUNS = 30;

export const isSlow = (seconds: number, baseline: readonly number[]): boolean =>
  seconds > (slowThreshold(baseline) ?? Infinity);

/** How a run's length compares with those of the job's recent passes. */
export function judgeDuration(seconds: number | null, baseline: readonly number[]) {
  const medianSeconds = median(baseline);
  const outlier = seconds !== null && isSlow(seconds, baseline);
  if (seconds === null || medianSeconds === null) return { seconds, medianSeconds, outlier, summary: null };
  const shorter = baseline.filter((passed) => passed < seconds).length;
  const passes = plural(baseline.length, "recent pass", "recent passes");
  const summary = outlier
    ? `${formatDuration(seconds)}: longer than ${shorter === baseline.length ? "all" : `${shorter} of`} ${passes} (median ${formatDuration(medianSeconds)})`
    : `${formatDuration(seconds)} (the median of ${passes} is ${formatDuration(medianSeconds)})`;
  return { seconds, medianSeconds, outlier, summary };
}

import { median, slowThreshold } from "@/lib/stats/durations";

/** Enough for a steady median, and few enough to follow a job whose length has changed. */
export const BASELINE_RUNS = 30;

export const isSlow = (seconds: number, baseline: readonly number[]): boolean =>
  seconds > (slowThreshold(baseline) ?? Infinity);

/** How a run's length compares with those of the job's recent passes. */
export const judgeDuration = (seconds: number | null, baseline: readonly number[]) => ({
  seconds,
  medianSeconds: median(baseline),
  outlier: seconds !== null && isSlow(seconds, baseline),
});

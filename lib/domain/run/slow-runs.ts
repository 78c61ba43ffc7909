import { median, MIN_BASELINE_RUNS, slowThreshold } from "@/lib/stats/durations";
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
  const doubt = baseline.length < MIN_BASELINE_RUNS ? "; too few passes to judge" : "";
  const summary = outlier
    ? `${formatDuration(seconds)}: longer than ${shorter === baseline.length ? "all" : `${shorter} of`} ${passes} (median ${formatDuration(medianSeconds)})`
    : `${formatDuration(seconds)} (the median of ${passes} is ${formatDuration(medianSeconds)}${doubt})`;
  return { seconds, medianSeconds, outlier, summary };
}

/** What to say of some runs of which none was found slow. One with too few passes before it was never judged. */
export function noSlowRunInWords(runs: readonly { judged: boolean }[]): string {
  const judged = runs.filter((run) => run.judged).length;
  const needed = `A run is compared with at least ${MIN_BASELINE_RUNS} passes before it.`;
  if (judged === 0) return `Too few passes to judge which runs were slow. ${needed}`;
  if (judged === runs.length) return "No run was unusually slow.";
  return `Nothing was unusually slow in ${plural(judged, "run")}, and the other ${runs.length - judged} had too few passes before them to judge.`;
}

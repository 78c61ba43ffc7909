import { formatDuration, plural } from "@/lib/base/format";
import { median, MIN_BASELINE_RUNS } from "@/lib/stats/durations";

/** How a run's length compares with those of the job's recent passes, of which there is at least one. */
export function durationInWords(seconds: number, baseline: readonly number[], isSlow: boolean): string {
  const [own, usual] = [formatDuration(seconds), formatDuration(median(baseline)!)];
  const shorter = baseline.filter((passed) => passed < seconds).length;
  const passes = plural(baseline.length, "recent pass", "recent passes");
  const doubt = baseline.length < MIN_BASELINE_RUNS ? "; too few passes to judge" : "";
  return isSlow
    ? `${own}: longer than ${shorter === baseline.length ? "all" : `${shorter} of`} ${passes} (median ${usual})`
    : `${own} (the median of ${passes} is ${usual}${doubt})`;
}

/** What to say of some runs of which none was found slow. One with too few passes before it was never judged. */
export function noSlowRunInWords(runs: readonly { judged: boolean }[]): string {
  const judged = runs.filter((run) => run.judged).length;
  const needed = `A run is compared with at least ${MIN_BASELINE_RUNS} passes before it.`;
  if (judged === 0) return `Too few passes to judge which runs were slow. ${needed}`;
  if (judged === runs.length) return "No run was unusually slow.";
  return `Nothing was unusually slow in ${plural(judged, "run")}, and the other ${runs.length - judged} had too few passes before them to judge.`;
}

import { DAY } from "@/lib/base/time";
import { isReliable, passRate, type Counts } from "@/lib/stats/counts";
import type { Run } from "./run";
import { steadyStretches } from "./stretches";

/** How far back a job's steady history may reach. */
export const STEADY_REACH = { span: 365 * DAY, runs: 500 };

/** The counted runs since the rate last shifted. `runs` are oldest first. */
export function steadyRuns<R extends Pick<Run, "outcome" | "at">>(runs: readonly R[]): R[] {
  const from = (runs.at(-1)?.at ?? 0) - STEADY_REACH.span;
  return steadyStretches(runs.slice(-STEADY_REACH.runs).filter(({ at }) => at >= from)).at(-1) ?? [];
}

/** Whether a window meets the target, but has too few runs to show that the job does. Only then may older runs speak. */
export const needsMoreRuns = (window: Counts, target: number): boolean =>
  (passRate(window) ?? 0) >= target && !isReliable(window, target);

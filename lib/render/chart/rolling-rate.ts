import type { RunMark } from "@/lib/contracts/timeline";
import { median } from "@/lib/stats/durations";

const LEAST_WINDOW = 5;
const USUAL_WINDOW = 30;
/** With thousands of runs the window grows, or the line would be a blur. */
const MOST_WINDOWS = 50;
/** A silence this many times the usual one, and this share of the chart, is drawn as a gap. */
const GAP_TIMES_USUAL = 8;
const GAP_SHARE = 0.05;

/** The pass rate of each counted run and those just before it. A `null` breaks the line where nothing ran. */
export function rollingRate(runs: readonly RunMark[]) {
  const counted = runs.filter(([, , outcome]) => outcome === "passed" || outcome === "failed");
  const window = Math.round(
    Math.max(LEAST_WINDOW, Math.min(USUAL_WINDOW, counted.length / 12), counted.length / MOST_WINDOWS),
  );
  const silences = counted.slice(1).map(([at], index) => at - counted[index]![0]);
  const gap = Math.max(
    GAP_TIMES_USUAL * (median(silences) ?? 0),
    GAP_SHARE * silences.reduce((sum, silence) => sum + silence, 0),
  );
  const points = counted.flatMap(([at], index) => {
    const recent = counted.slice(Math.max(0, index + 1 - window), index + 1);
    const rate =
      recent.length < LEAST_WINDOW
        ? null
        : recent.filter(([, , outcome]) => outcome === "passed").length / recent.length;
    return (silences[index - 1] ?? 0) > gap
      ? [
          { at: at - 1, rate: null },
          { at, rate },
        ]
      : [{ at, rate }];
  });
  return { window, points };
}

/** An SVG path through the points, broken where they have no rate. */
export function rollingPath(
  points: ReturnType<typeof rollingRate>["points"],
  xOf: (at: number) => number,
  yOf: (rate: number) => number,
): string {
  const step = (index: number) => (points[index - 1]?.rate == null ? "M" : "L");
  return points
    .map(({ at, rate }, index) => (rate === null ? "" : `${step(index)}${xOf(at).toFixed(1)} ${yOf(rate).toFixed(1)}`))
    .join("");
}

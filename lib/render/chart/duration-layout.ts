import { groupBy } from "@/lib/base/collections";
import { formatDuration } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import type { RunMark } from "@/lib/contracts/timeline";
import { OUTCOME_WORDS } from "../words/run-words";
import { placeLabels } from "./labels";
import { markAt } from "./marks";
import { across, AXIS_HEIGHT, gridOf, stroke, type Label, type Scene, type Span, type Spot } from "./scene";
import { spanOf, timeScale } from "./time-scale";

export type TimedMark = [run: RunMark, seconds: number, isOutlier: boolean];

export interface Durations {
  job: string;
  runs: TimedMark[];
  timeoutSeconds: number | null;
}

const [TOP, BOTTOM] = [16, 166];
/** Runs that look alike and lie this close share a mark, which is wider than that. */
const GRAIN = 4;
const HALO = { strokeWidth: 17, strokeLinecap: "round", opacity: 0.3 };
/** The seconds from one rule to the next. */
const STEPS = [1, 5, 15, 60, 300, 600, 1200, 1800, 3600, 7200, 21_600, 86_400];

/** How long each run took, against the job's timeout. It needs at least one run. */
export function layOutDurations({ job, runs, timeoutSeconds }: Durations, width: number, zoom?: Span): Scene {
  const span = zoom ?? spanOf(runs.map(([[at]]) => at));
  const { xOf, ticksAt } = timeScale(span, width);
  const longest = runs.reduce((most, [, seconds]) => Math.max(most, seconds), timeoutSeconds || 1);
  const yOf = (seconds: number) => BOTTOM - ((BOTTOM - TOP) * seconds) / longest;
  const step = STEPS.find((size) => longest / size <= 5) ?? longest / 4;
  const [unit, size] = step >= 1800 ? ["h", 3600] : step >= 60 ? ["m", 60] : ["s", 1];
  const rules = Array.from({ length: Math.floor(longest / step) + 1 }, (_, index) => index * step);
  const grid = gridOf(rules, yOf, (seconds) => `${Number((seconds / size).toFixed(1))}${unit}`, width);

  const alike = groupBy(
    runs.filter(([[at]]) => at >= span[0] && at <= span[1]),
    ([[at, , outcome], seconds, isOutlier]) =>
      [outcome, isOutlier, Math.round(xOf(at) / GRAIN), Math.round(yOf(seconds) / GRAIN)].join(),
  );
  const spots = [...alike.values()].map((same): Spot => {
    const [[at, buildId, outcome], seconds, isOutlier] = same[0]!;
    const mark = markAt(outcome, xOf(at), yOf(seconds));
    if (isOutlier) mark.figures.unshift(stroke(`M${Math.round(mark.x)} ${Math.round(mark.y)}h0`, "status-flaky", HALO));
    const words = `${OUTCOME_WORDS[outcome]} after ${formatDuration(seconds)}${isOutlier ? ", unusually slow" : ""}`;
    return { at, words, href: runPath(job, buildId), isCrowded: true, ...mark };
  });
  const timeouts = timeoutSeconds ? [timeoutSeconds] : [];
  const figures = [
    grid.figure,
    ...timeouts.map((seconds) => stroke(across(0, width, yOf(seconds)), "fg-muted", { strokeDasharray: "6 5" })),
  ];
  const wanted = [
    ...timeouts.map((seconds): Label[] => [{ text: `Timeout, ${formatDuration(seconds)}`, x: 4, y: yOf(seconds) - 5 }]),
    ...ticksAt(BOTTOM + 18),
  ];
  const labels = [...grid.labels, ...placeLabels(wanted, width)];
  return { width, height: BOTTOM + AXIS_HEIGHT, figures, labels, spots };
}

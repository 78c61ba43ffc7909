import { scaleLinear } from "d3-scale";
import { formatCount, formatEvidence, plural } from "@/lib/base/format";
import type { JobComparison } from "@/lib/contracts/comparison";
import { runPath } from "@/lib/contracts/links";
import { DECISIVE_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { placeLabels } from "./labels";
import { markAt } from "./marks";
import { across, AXIS_HEIGHT, gridOf, round, stroke, type Label, type Scene } from "./scene";

export interface EvidenceSteps extends Pick<JobComparison, "job" | "trail"> {
  direction: "improved" | "regressed";
}

const [FLOOR, CEILING] = [0.02, 2000];
const [TOP, BOTTOM] = [8, 160];
const LEAST_STEPS = 12;
const MOST_MARKS = 80;

const yOf = (odds: number) =>
  TOP + ((BOTTOM - TOP) * Math.log(CEILING / Math.max(FLOOR, Math.min(CEILING, odds)))) / Math.log(CEILING / FLOOR);

/** Once the evidence is off the scale for good, further runs would only squeeze the part that decided it. */
export function stepsInView({ trail, direction }: EvidenceSteps): EvidenceSteps["trail"] {
  const settledAt = trail.findLastIndex((step) => step[direction] > FLOOR && step[direction] < CEILING);
  return trail.slice(0, Math.max(LEAST_STEPS, settledAt + 4));
}

/** How the evidence moved with each run after the change, on a log scale. */
export function layOutEvidence(given: EvidenceSteps, width: number): Scene {
  const { job, direction } = given;
  const steps = stepsInView(given);
  const xOf = scaleLinear([0, steps.at(-1)?.runs ?? 1], [0, width - 8]);
  const grid = gridOf([0.1, 1, 10, 100, 1000], yOf, formatCount, width);
  const thresholds = [
    { odds: DECISIVE_EVIDENCE, text: direction, shift: -5 },
    ...(direction === "improved" ? [{ odds: NO_EFFECT_EVIDENCE, text: "not improved", shift: 14 }] : []),
  ];
  const spots = steps.map((step) => ({
    ...markAt(step.passed ? "passed" : "failed", xOf(step.runs), yOf(step[direction])),
    ...(steps.length > MOST_MARKS && { figures: [] }),
    isCrowded: true,
    words: `After ${plural(step.runs, "run")}: ${formatEvidence(step[direction])} to 1`,
    href: runPath(job, step.buildId),
  }));
  const figures = [
    grid.figure,
    ...thresholds.map(({ odds }) => stroke(across(0, width, yOf(odds)), "fg-muted", { strokeDasharray: "4 4" })),
    stroke(`M0 ${round(yOf(1))}${spots.map(({ x, y }) => `L${round(x)} ${round(y)}`).join("")}`, "fg-muted"),
  ];
  const wanted: Label[][] = [
    // The curve starts between the two thresholds, so the room outside them is free at the left.
    ...thresholds.map(({ odds, text, shift }) => [{ text, x: 4, y: yOf(odds) + shift }]),
    ...xOf
      .ticks(5)
      .filter(Number.isInteger)
      .map((runs): Label[] => [{ text: formatCount(runs), x: xOf(runs), y: BOTTOM + 18, anchor: "middle" }]),
  ];
  return {
    width,
    height: BOTTOM + AXIS_HEIGHT,
    figures,
    labels: [...grid.labels, ...placeLabels(wanted, width)],
    spots,
  };
}

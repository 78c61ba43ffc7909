"use client";

import { CartesianGrid, ComposedChart, usePlotArea, XAxis, YAxis } from "recharts";
import type { JobComparison } from "@/lib/contracts/comparison";
import { formatCount, formatEvidence, plural } from "@/lib/base/format";
import { DECISIVE_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { Shape } from "../components/marks";
import { AXIS, GRID, Y_AXIS_WIDTH } from "./axes";

interface Props {
  trail: JobComparison["trail"];
  direction: "improved" | "regressed";
}

const [FLOOR, CEILING] = [0.02, 2000];
const HEIGHT = 190;
const LEAST_STEPS = 12;
const MOST_MARKS = 80;

/** How the evidence moved with each run after the change, on a log scale. */
export function EvidenceChart({ trail, direction }: Props) {
  // Once the evidence is off the scale for good, further runs would only squeeze the part that decided it.
  const settledAt = trail.findLastIndex((step) => step[direction] > FLOOR && step[direction] < CEILING);
  const steps = trail.slice(0, Math.max(LEAST_STEPS, settledAt + 4));
  const runs = steps.at(-1)?.runs ?? 1;
  return (
    <figure aria-label={`The evidence that the job ${direction}, run by run`}>
      <div className="chart" style={{ height: HEIGHT }}>
        <ComposedChart
          responsive
          width="100%"
          height={HEIGHT}
          data={[{ runs }]}
          margin={{ top: 10, right: 10 }}
          accessibilityLayer={false}
        >
          <CartesianGrid {...GRID} />
          <XAxis {...AXIS} dataKey="runs" type="number" domain={[0, runs]} allowDecimals={false} allowDataOverflow />
          <YAxis
            {...AXIS}
            width={Y_AXIS_WIDTH}
            scale="log"
            domain={[FLOOR, CEILING]}
            ticks={[0.1, 1, 10, 100, 1000]}
            tickFormatter={formatCount}
            allowDataOverflow
          />
          <Curve trail={steps} direction={direction} />
        </ComposedChart>
      </div>
      <figcaption className="chart-key">
        The odds that it {direction}, after each run since the change.
        {steps.length < trail.length && " Later runs keep them off the scale."}
      </figcaption>
    </figure>
  );
}

function Curve({ trail, direction }: Props) {
  const [plot, last] = [usePlotArea(), trail.at(-1)];
  if (!plot || !last) return null;
  const xOf = (runs: number) => plot.x + (plot.width * runs) / last.runs;
  const yOf = (odds: number) =>
    plot.y + (plot.height * Math.log(CEILING / Math.max(FLOOR, Math.min(CEILING, odds)))) / Math.log(CEILING / FLOOR);
  // The curve starts between the two thresholds, so the room outside them is free at the left.
  const threshold = (odds: number, label: string) => (
    <g className="threshold">
      <line
        x1={xOf(0)}
        x2={xOf(last.runs)}
        y1={yOf(odds)}
        y2={yOf(odds)}
        stroke="var(--fg-muted)"
        strokeDasharray="4 4"
      />
      <text x={xOf(0) + 4} y={yOf(odds) + (odds > 1 ? -5 : 14)}>
        {label}
      </text>
    </g>
  );
  return (
    <>
      {threshold(DECISIVE_EVIDENCE, direction)}
      {direction === "improved" && threshold(NO_EFFECT_EVIDENCE, "not improved")}
      <path
        d={`M${xOf(0)} ${yOf(1)}${trail.map((step) => `L${xOf(step.runs)} ${yOf(step[direction])}`).join("")}`}
        fill="none"
        stroke="var(--fg)"
        strokeOpacity={0.6}
      />
      {trail.length <= MOST_MARKS &&
        trail.map((step) => (
          <g key={step.runs}>
            <title>{`After ${plural(step.runs, "run")}: ${formatEvidence(step[direction])} to 1`}</title>
            <Shape
              name={step.passed ? "passed" : "failed"}
              transform={`translate(${xOf(step.runs)} ${yOf(step[direction])})`}
            />
          </g>
        ))}
    </>
  );
}

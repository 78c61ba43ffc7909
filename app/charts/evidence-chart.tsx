"use client";

import { CartesianGrid, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { JobComparison } from "@/lib/contracts/comparison";
import { formatCount, formatEvidence, plural } from "@/lib/domain/format";
import { DECISIVE_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { Shape } from "../components/marks";
import { AXIS, GRID, Y_AXIS_WIDTH } from "./axes";

type Step = JobComparison["trail"][number];
type Direction = "improved" | "regressed";

const [FLOOR, CEILING] = [0.02, 2000];
const HEIGHT = 190;
const LEAST_STEPS = 12;
const MOST_MARKS = 80;

/** How the evidence moved with each run after the change, on a log scale. */
export function EvidenceChart({ trail, direction }: { trail: Step[]; direction: Direction }) {
  // Once the evidence is off the scale for good, further runs would only squeeze the part that decided it.
  const settledAt = trail.findLastIndex((step) => step[direction] > FLOOR && step[direction] < CEILING);
  const steps = trail.slice(0, Math.max(LEAST_STEPS, settledAt + 4));
  const data = [
    { runs: 0, shown: 1 },
    ...steps.map((step) => ({ ...step, shown: Math.max(FLOOR, Math.min(CEILING, step[direction])) })),
  ];
  // A label stands on the side of its line that the curve does not end on.
  const endsHigh = data.at(-1)!.shown >= DECISIVE_EVIDENCE;
  const line = (y: number, value: string) => (
    <ReferenceLine
      y={y}
      stroke="var(--fg-muted)"
      strokeDasharray="4 4"
      label={{ value, position: y > 1 === endsHigh ? "insideTopRight" : "insideBottomRight" }}
    />
  );
  return (
    <figure aria-label={`The evidence that the job ${direction}, run by run`}>
      <div className="chart" style={{ height: HEIGHT }}>
        <LineChart
          responsive
          width="100%"
          height={HEIGHT}
          data={data}
          margin={{ top: 10, right: 10 }}
          accessibilityLayer={false}
        >
          <CartesianGrid {...GRID} />
          <XAxis {...AXIS} dataKey="runs" type="number" domain={[0, "dataMax"]} allowDecimals={false} />
          <YAxis
            {...AXIS}
            width={Y_AXIS_WIDTH}
            scale="log"
            domain={[FLOOR, CEILING]}
            ticks={[0.1, 1, 10, 100, 1000]}
            tickFormatter={formatCount}
          />
          {line(DECISIVE_EVIDENCE, `${direction} at ${DECISIVE_EVIDENCE}`)}
          {direction === "improved" && line(NO_EFFECT_EVIDENCE, "not improved at 0.2")}
          <Tooltip
            isAnimationActive={false}
            cursor={false}
            content={({ payload }) => <Tip step={payload[0]?.payload} direction={direction} />}
          />
          <Line
            dataKey="shown"
            stroke="var(--fg)"
            strokeWidth={1.25}
            isAnimationActive={false}
            activeDot={false}
            dot={({ cx, cy, index, payload }) =>
              index > 0 && steps.length <= MOST_MARKS ? (
                <Shape key={index} name={payload.passed ? "passed" : "failed"} transform={`translate(${cx} ${cy})`} />
              ) : (
                <g key={index} />
              )
            }
          />
        </LineChart>
      </div>
      <figcaption className="chart-key">
        The odds that it {direction}, after each run since the change.
        {steps.length < trail.length && ` From run ${steps.at(-1)!.runs} on they are off the scale.`}
      </figcaption>
    </figure>
  );
}

function Tip({ step, direction }: { step?: Step; direction: Direction }) {
  return (
    step?.buildId && (
      <div className="chart-tip">
        After {plural(step.runs, "run")}: {formatEvidence(step[direction])} to 1
      </div>
    )
  );
}

"use client";

import { useMemo } from "react";
import {
  CartesianGrid,
  ComposedChart,
  useChartHeight,
  useChartWidth,
  usePlotArea,
  XAxis,
  YAxis,
  ZIndexLayer,
} from "recharts";
import { LABEL_ROW } from "@/lib/render/chart/labels";
import { LEVEL_TONES as TONES } from "@/lib/render/chart/marks";
import { rollingPath, rollingRate } from "@/lib/render/chart/rolling-rate";
import type { Timeline } from "@/lib/contracts/timeline";
import { distinct } from "@/lib/base/collections";
import { formatDate, formatPercent, formatShare, plural } from "@/lib/base/format";
import { OUTCOMES } from "@/lib/domain/run/run";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { Status } from "../components/marks";
import { AXIS, GRID, timeAxis, Y_AXIS_WIDTH } from "./axes";
import { ChartTable } from "./chart-table";
import { Moments } from "./moments";
import { RatesByPeriod } from "./period-tables";
import { RunMarks } from "./run-marks";

const PLOT_HEIGHT = 190;
/** Passes have a lane above the plot, failures one below it, and other outcomes one below that. */
const LANE = 17;

/** The before/after chart: every run, the rolling pass rate, each level with its interval, and what happened when. */
export function RateChart({ timeline }: { timeline: Timeline }) {
  const { runs, moments, levels } = timeline;
  const { window, points } = useMemo(() => rollingRate(runs), [runs]);
  if (runs.length === 0) return <p className="muted">No runs to chart.</p>;

  const axis = timeAxis([
    ...runs.map(([at]) => at),
    ...moments.map(({ at }) => at),
    ...levels.map(({ side }) => Date.parse(side.from!)),
  ]);
  const labelRows = Math.min(2, moments.length);
  const lanesBelow = runs.some(([, , outcome]) => outcome !== "passed" && outcome !== "failed") ? 2 : 1;
  const [above, below] = [labelRows * LABEL_ROW + LANE + 6, lanesBelow * LANE + 28];
  const height = above + PLOT_HEIGHT + below;
  return (
    <div>
      <figure aria-label={`Pass rate of ${timeline.job} over time`}>
        <div className="chart" style={{ height }}>
          <ComposedChart
            responsive
            width="100%"
            height={height}
            data={[{ at: axis.domain[0] }]}
            margin={{ top: above, right: 6 }}
            accessibilityLayer={false}
          >
            <CartesianGrid {...GRID} />
            <XAxis {...axis} height={below} tickMargin={below - 22} />
            <YAxis
              {...AXIS}
              width={Y_AXIS_WIDTH}
              domain={[0, 1]}
              ticks={[0, 0.25, 0.5, 0.75, 1]}
              tickFormatter={formatPercent}
              allowDataOverflow
            />
            <Overlay
              timeline={timeline}
              points={points}
              start={axis.domain[0]}
              end={axis.domain[1]}
              labelRows={labelRows}
            />
          </ComposedChart>
        </div>
        <Key timeline={timeline} window={points.some(({ rate }) => rate !== null) ? window : null} />
      </figure>
      <ChartTable>{() => <RatesByPeriod {...timeline} />}</ChartTable>
    </div>
  );
}

function Overlay({
  timeline,
  points,
  start,
  end,
  labelRows,
}: {
  timeline: Timeline;
  points: ReturnType<typeof rollingRate>["points"];
  start: number;
  end: number;
  labelRows: number;
}) {
  const [plot, width = 0, height = 0] = [usePlotArea(), useChartWidth(), useChartHeight()];
  if (!plot) return null;
  const { job, runs, levels, claims, moments, gap } = timeline;
  const xOf = (at: number) => plot.x + (plot.width * (Math.max(start, Math.min(at, end)) - start)) / (end - start);
  const yOf = (rate: number) => plot.y + plot.height * (1 - rate);
  const laneOf = (outcome: string) =>
    outcome === "passed" ? yOf(1) - LANE * 0.7 : yOf(0) + LANE * (outcome === "failed" ? 0.7 : 1.7);
  return (
    <>
      {gap && (
        <g data-gap>
          <rect
            x={xOf(gap.from)}
            width={xOf(gap.to) - xOf(gap.from)}
            y={yOf(1)}
            height={plot.height}
            fill="var(--fg)"
            opacity={0.05}
          />
          <text x={xOf((gap.from + gap.to) / 2)} y={yOf(0.38)} textAnchor="middle">
            No runs stored
          </text>
        </g>
      )}
      {levels.map(({ name, side: { from, to, rate, interval } }) => {
        const [left, right] = [xOf(Date.parse(from!)) - 4, xOf(Date.parse(to!)) + 4];
        return (
          <g key={name} className={TONES[name]} data-level={name}>
            <rect
              x={left}
              width={right - left}
              y={yOf(interval![1])}
              height={yOf(interval![0]) - yOf(interval![1])}
              fill="currentColor"
              opacity={0.17}
            />
            <line x1={left} x2={right} y1={yOf(rate!)} y2={yOf(rate!)} stroke="currentColor" strokeWidth={2.5} />
          </g>
        );
      })}
      <path d={rollingPath(points, xOf, yOf)} fill="none" stroke="var(--fg)" strokeOpacity={0.6} />
      {claims.map(({ rate }, index) => (
        <line
          key={index}
          className="flaky"
          x1={plot.x}
          x2={plot.x + plot.width}
          y1={yOf(rate)}
          y2={yOf(rate)}
          stroke="currentColor"
          strokeWidth={1.5}
          strokeDasharray="6 5"
        />
      ))}
      <ZIndexLayer zIndex={2500}>
        <Moments
          moments={moments}
          xOf={xOf}
          width={width}
          top={yOf(1) - LANE - 3}
          bottom={yOf(0) + LANE + 3}
          rows={labelRows}
        />
        <RunMarks
          job={job}
          spots={runs.map((run) => ({ run, x: xOf(run[0]), y: laneOf(run[2]) }))}
          width={width}
          height={height}
        />
      </ZIndexLayer>
    </>
  );
}

function Key({ timeline: { runs, levels, claims, synthetic }, window }: { timeline: Timeline; window: number | null }) {
  const outcomes = distinct(runs.map(([, , outcome]) => outcome));
  return (
    <figcaption className="chart-key">
      {levels.map(({ name, side, recorded }) => (
        <span key={name}>
          <span className={`swatch band ${TONES[name]}`} />
          {name} {formatPercent(side.rate!)} ({formatShare(side)}
          {recorded && ", recorded"})
        </span>
      ))}
      {window && (
        <span>
          <span className="swatch rolling" />
          Last {window} runs
        </span>
      )}
      {claims.map(({ rate, note }, index) => (
        <span key={index}>
          <span className="swatch dashed flaky" />
          Claimed {formatPercent(rate)}
          {note && `: ${note}`}
        </span>
      ))}
      {OUTCOMES.filter((outcome) => outcomes.includes(outcome)).map((outcome) => (
        <Status key={outcome} name={outcome}>
          {OUTCOME_WORDS[outcome]}
        </Status>
      ))}
      <span>
        {plural(runs.length, synthetic ? "synthetic run" : "run")}, {formatDate(runs[0]![0])} to{" "}
        {formatDate(runs.at(-1)![0])}
        {runs.some(([, , , isLeftOut]) => isLeftOut) && "; faded ones are not counted"}
      </span>
    </figcaption>
  );
}

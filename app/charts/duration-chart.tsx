"use client";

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
import type { RunMark } from "@/lib/contracts/timeline";
import { formatDuration } from "@/lib/base/format";
import { AXIS, GRID, timeAxis, Y_AXIS_WIDTH } from "./axes";
import { ChartTable } from "./chart-table";
import { DurationsByPeriod } from "./period-tables";
import { RunMarks } from "./run-marks";

export type TimedMark = [run: RunMark, seconds: number, isOutlier: boolean];

const HEIGHT = 200;
const STEPS = [1, 5, 15, 60, 300, 600, 1200, 1800, 3600, 7200, 21_600, 86_400];
const MOST_SHAPES = 1500;

interface Props {
  job: string;
  runs: TimedMark[];
  timeoutSeconds: number | null;
}

export function DurationChart(props: Props) {
  const { job, runs, timeoutSeconds } = props;
  const axis = timeAxis(runs.map(([[at]]) => at));
  const longest = runs.reduce((most, [, seconds]) => Math.max(most, seconds), timeoutSeconds ?? 1) * 1.04;
  const step = STEPS.find((size) => longest / size <= 5) ?? longest / 4;
  const ticks = Array.from({ length: Math.floor(longest / step) + 1 }, (_, index) => index * step);
  const [unit, size] = step >= 1800 ? ["h", 3600] : step >= 60 ? ["min", 60] : ["s", 1];
  return (
    <div>
      <figure aria-label={`How long the runs of ${job} took`}>
        <div className="chart" style={{ height: HEIGHT }}>
          <ComposedChart
            responsive
            width="100%"
            height={HEIGHT}
            data={[{ at: axis.domain[0] }]}
            margin={{ top: 10, right: 6 }}
            accessibilityLayer={false}
          >
            <CartesianGrid {...GRID} />
            <XAxis {...axis} />
            <YAxis
              {...AXIS}
              width={Y_AXIS_WIDTH + 6}
              domain={[0, longest]}
              ticks={ticks}
              tickFormatter={(seconds: number) => `${Number((seconds / size).toFixed(1))}${unit}`}
              allowDataOverflow
            />
            <Overlay {...props} domain={axis.domain} longest={longest} />
          </ComposedChart>
        </div>
        <figcaption className="chart-key">
          {timeoutSeconds !== null && (
            <span>
              <span className="swatch dashed" />
              Timeout, {formatDuration(timeoutSeconds)}
            </span>
          )}
          {runs.some(([, , isOutlier]) => isOutlier) && <span>A ring marks an unusually slow run.</span>}
        </figcaption>
      </figure>
      <ChartTable>{() => <DurationsByPeriod job={job} runs={runs} />}</ChartTable>
    </div>
  );
}

function Overlay({
  job,
  runs,
  timeoutSeconds,
  domain: [start, end],
  longest,
}: Props & { domain: [number, number]; longest: number }) {
  const [plot, width = 0, height = 0] = [usePlotArea(), useChartWidth(), useChartHeight()];
  if (!plot) return null;
  const yOf = (seconds: number) => plot.y + plot.height * (1 - seconds / longest);
  const spots = runs.map(([run, seconds, isOutlier]) => ({
    run,
    isOutlier,
    x: plot.x + (plot.width * (run[0] - start)) / (end - start),
    y: yOf(seconds),
  }));
  return (
    <ZIndexLayer zIndex={2500}>
      {timeoutSeconds !== null && (
        <line
          x1={plot.x}
          x2={plot.x + plot.width}
          y1={yOf(timeoutSeconds)}
          y2={yOf(timeoutSeconds)}
          stroke="var(--fg-muted)"
          strokeWidth={1.5}
          strokeDasharray="6 5"
        />
      )}
      {spots.map(
        ({ run, x, y, isOutlier }) =>
          isOutlier && (
            <circle key={run[1]} cx={x} cy={y} r={8} fill="none" stroke="var(--status-flaky)" strokeWidth={1.5} />
          ),
      )}
      <RunMarks job={job} spots={spots} width={width} height={height} asTicks={spots.length > MOST_SHAPES} />
    </ZIndexLayer>
  );
}

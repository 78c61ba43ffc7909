"use client";

import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Spread } from "@/lib/contracts/spread";
import { formatDate, formatDay, formatPercent, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import { AXIS, GRID, Y_AXIS_WIDTH } from "./axes";
import { ChartTable } from "./chart-table";
import { Table } from "../components/table";

type Period = Spread["timeline"][number];

const HEIGHT = 180;

/** The share of runs that were hit in each period. A period with runs has a pale bar behind it, so none is not zero. */
export function SpreadChart({ timeline }: { timeline: Period[] }) {
  if (!timeline[0]) return null;
  const days = Math.round((Date.parse(timeline[0].to) - Date.parse(timeline[0].from)) / DAY);
  const data = timeline.map((period) => ({
    ...period,
    rate: period.runs > 0 ? period.hit / period.runs : 0,
    rest: period.runs > 0 ? 1 - period.hit / period.runs : 0,
  }));
  return (
    <div>
      <figure aria-label="The share of runs that were hit, over time">
        <div className="chart" style={{ height: HEIGHT }}>
          <BarChart
            responsive
            width="100%"
            height={HEIGHT}
            data={data}
            margin={{ top: 10, right: 6 }}
            barCategoryGap="12%"
            accessibilityLayer={false}
          >
            <CartesianGrid {...GRID} />
            <XAxis
              {...AXIS}
              dataKey="from"
              tickFormatter={formatDay}
              minTickGap={22}
              interval="equidistantPreserveStart"
            />
            <YAxis {...AXIS} width={Y_AXIS_WIDTH} domain={[0, 1]} ticks={[0, 0.5, 1]} tickFormatter={formatPercent} />
            <Tooltip
              isAnimationActive={false}
              cursor={false}
              content={({ payload }) => <Tip period={payload[0]?.payload} />}
            />
            <Bar dataKey="rate" stackId="runs" fill="var(--status-failed)" isAnimationActive={false} maxBarSize={64} />
            <Bar
              dataKey="rest"
              stackId="runs"
              fill="var(--status-neutral)"
              fillOpacity={0.12}
              isAnimationActive={false}
              maxBarSize={64}
            />
          </BarChart>
        </div>
        <figcaption className="chart-key">
          The share of runs hit, {days === 1 ? "by day" : `in periods of ${days} days`}, {formatDate(timeline[0].from)}{" "}
          to {formatDate(timeline.at(-1)!.to)}. A gap means that nothing ran.
        </figcaption>
      </figure>
      <ChartTable>
        {() => (
          <Table
            label="Runs hit by date"
            compact
            rows={timeline.filter(({ runs }) => runs > 0).reverse()}
            columns={[
              { head: "From (UTC)", kind: "wide", cell: ({ from }) => formatDate(from) },
              { head: "Runs hit", kind: "number", cell: ({ hit, runs }) => `${hit} of ${runs}` },
            ]}
          />
        )}
      </ChartTable>
    </div>
  );
}

function Tip({ period }: { period?: Period }) {
  return (
    period && (
      <div className="chart-tip">
        From {formatDate(period.from)}: {period.hit} of {plural(period.runs, "run")}
      </div>
    )
  );
}

"use client";

import { formatDate, formatPart } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import { layOutSpread, type Periods } from "@/lib/render/chart/spread-layout";
import { Table } from "../components/table";
import { Chart } from "./chart";
import { ChartTable } from "./chart-table";

export function SpreadChart(periods: Periods) {
  const { timeline } = periods;
  if (!timeline[0]) return null;
  const days = Math.round((Date.parse(timeline[0].to) - Date.parse(timeline[0].from)) / DAY);
  return (
    <div className="chart-with-table">
      <Chart label="The share of runs that were hit, over time" data={periods} layOut={layOutSpread}>
        The share of runs hit, {days === 1 ? "by day" : `in periods of ${days} days`}. A gap means that nothing ran.
      </Chart>
      <ChartTable>
        {() => (
          <Table
            label="Runs hit by date"
            compact
            rows={timeline.filter(({ runs }) => runs > 0).reverse()}
            columns={[
              { head: "From (UTC)", kind: "wide", cell: ({ from }) => formatDate(from) },
              { head: "Runs hit", kind: "number", cell: ({ hit, runs }) => formatPart(hit, runs) },
            ]}
          />
        )}
      </ChartTable>
    </div>
  );
}

"use client";

import { useMemo } from "react";
import type { Timeline } from "@/lib/contracts/timeline";
import { layOutRates } from "@/lib/render/chart/rate-layout";
import { Chart } from "./chart";
import { ChartTable } from "./chart-table";
import { RatesByPeriod } from "./period-tables";
import { RateKey } from "./rate-key";

/** The before/after chart: every run, each level with its interval, and what happened when. */
export function RateChart({ timeline }: { timeline: Timeline }) {
  const { job, runs } = timeline;
  const times = useMemo(() => runs.map(([at]) => at), [runs]);
  if (runs.length === 0) return <p className="muted">No runs to chart.</p>;
  return (
    <div className="chart-with-table">
      <Chart label={`Pass rate of ${job} over time`} data={timeline} layOut={layOutRates} times={times}>
        <RateKey timeline={timeline} />
      </Chart>
      <ChartTable>{() => <RatesByPeriod {...timeline} />}</ChartTable>
    </div>
  );
}

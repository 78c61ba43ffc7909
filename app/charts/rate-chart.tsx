"use client";

import { useMemo } from "react";
import type { Timeline } from "@/lib/contracts/timeline";
import { keyOf, layOutRates } from "@/lib/render/chart/rate-layout";
import { RunCell } from "../components/marks";
import { Chart } from "./chart";
import { ChartTable } from "./chart-table";
import { RatesByPeriod } from "./period-tables";

/** The before/after chart: every run, each level with its interval, and what happened when. */
export function RateChart({ timeline }: { timeline: Timeline }) {
  const { job, runs, levels } = timeline;
  const times = useMemo(() => runs.map(([at]) => at), [runs]);
  if (runs.length === 0) return <p className="muted">No runs to chart.</p>;
  return (
    <div className="chart-with-table">
      <Chart label={`Pass rate of ${job} over time`} data={timeline} layOut={layOutRates} times={times}>
        {keyOf(timeline).map(({ kind, words }) => (
          <span key={kind}>
            <RunCell name={kind} /> {words}
          </span>
        ))}
        {runs.some(([, , , isLeftOut]) => isLeftOut) && <span>Faded: not counted</span>}
        {levels.length > 0 && <span className="wide-only">Band: the likely rate</span>}
      </Chart>
      <ChartTable>{() => <RatesByPeriod {...timeline} />}</ChartTable>
    </div>
  );
}

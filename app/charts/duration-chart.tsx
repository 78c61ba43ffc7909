"use client";

import { useMemo } from "react";
import { distinct } from "@/lib/base/collections";
import { layOutDurations, type Durations } from "@/lib/render/chart/duration-layout";
import { OutcomeStatus } from "../components/marks";
import { Chart } from "./chart";
import { ChartTable } from "./chart-table";
import { DurationsByPeriod } from "./period-tables";

export type { TimedMark } from "@/lib/render/chart/duration-layout";

export function DurationChart(durations: Durations) {
  const { job, runs } = durations;
  const times = useMemo(() => runs.map(([[at]]) => at), [runs]);
  if (runs.length === 0) return <p className="muted">No run says how long it took.</p>;
  return (
    <div className="chart-with-table">
      <Chart label={`How long the runs of ${job} took`} data={durations} layOut={layOutDurations} times={times}>
        {distinct(runs.map(([[, , outcome]]) => outcome)).map((outcome) => (
          <OutcomeStatus key={outcome} outcome={outcome} />
        ))}
        {runs.some(([, , isOutlier]) => isOutlier) && <span>Halo: unusually slow</span>}
      </Chart>
      <ChartTable>{() => <DurationsByPeriod job={job} runs={runs} />}</ChartTable>
    </div>
  );
}

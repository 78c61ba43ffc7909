"use client";

import { layOutEvidence, stepsInView, type EvidenceSteps } from "@/lib/render/chart/evidence-layout";
import { Chart } from "./chart";

export function EvidenceChart(given: EvidenceSteps) {
  return (
    <Chart label={`The evidence that the job ${given.direction}, run by run`} data={given} layOut={layOutEvidence}>
      The odds that it {given.direction}, after each run since the change.
      {stepsInView(given).length < given.trail.length && " Later runs keep them off the scale."}
    </Chart>
  );
}

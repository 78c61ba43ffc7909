"use client";

import type { JobReport } from "@/lib/contracts/jobs";
import { cellInWords } from "@/lib/render/words/run-words";
import { RunCells } from "./run-cells";

/** The runs cross to the browser as one text, which is far smaller than their cells. */
export function Strip({ name, runs, stale }: { name: string; runs: string; stale: boolean }) {
  const cells = (JSON.parse(runs) as JobReport["recent"]).map(({ buildId, at, outcome }) => ({
    buildId,
    kind: outcome,
    title: cellInWords(outcome, at),
  }));
  return <RunCells job={name} cells={cells} className={stale ? "strip stale" : "strip"} />;
}

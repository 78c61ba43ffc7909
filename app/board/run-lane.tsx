"use client";

import { cellInWords } from "@/lib/render/words/run-words";
import type { LaneSlot } from "@/lib/reports/board/job-rows";
import { RunCells, type RunCell } from "../components/run-cells";

function cellOf([slot, passed, failed, at, outcome, buildId]: LaneSlot): RunCell {
  const runs = passed + failed;
  const isMixed = passed > 0 && failed > 0;
  return {
    buildId,
    kind: isMixed ? "mixed" : outcome,
    style: `--slot:${slot}${isMixed ? `;--share:${(failed / runs).toFixed(2)}` : ""}`,
    title: cellInWords(outcome, at, { passed, failed }),
  };
}

/** The slots cross to the browser as one text, which is far smaller than their cells. */
export function RunLane({ job, slots: text }: { job: string; slots: string }) {
  const slots = JSON.parse(text) as LaneSlot[];
  const isSparse = slots.every(([slot], index) => slot - (slots[index - 1]?.[0] ?? -2) > 1);
  return <RunCells job={job} cells={slots.map(cellOf)} className={isSparse ? "lane sparse" : "lane"} />;
}

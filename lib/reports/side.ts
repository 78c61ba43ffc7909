import type { Side } from "@/lib/contracts/common";
import { countOutcomes, type OutcomeCounts, type Run } from "@/lib/domain/run/run";
import { toIso } from "@/lib/base/time";
import { rateOf } from "@/lib/stats/counts";

export function sideOfCounts(counts: Partial<OutcomeCounts>, from?: number, to?: number): Side {
  const { passed = 0, failed = 0, aborted = 0, error = 0, running = 0, lost = 0 } = counts;
  return {
    from: toIso(from),
    to: toIso(to),
    ...rateOf({ passed, failed }),
    excluded: { aborted, error, running, lost },
  };
}

/** Of runs that are oldest first. */
export const sideOfRuns = (runs: readonly Pick<Run, "at" | "outcome">[]): Side =>
  sideOfCounts(countOutcomes(runs), runs[0]?.at, runs.at(-1)?.at);

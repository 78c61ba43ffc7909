import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isCounted, type JobType } from "@/lib/domain/run/run";
import { PACE_RUNS, silentAfter } from "../silence";
import { isPastSide, runsInSeries, type PlacedRun, type Placement } from "./placement";

/** A longer wait is never quoted, since other things will have changed by then. */
const LONGEST_WAIT_DAYS = 90;
const CLEAN: Partial<HistoryRun> = { outcome: "passed", failures: [], errorIds: [], labels: {} };

export const isTooLong = (runsNeeded: number | null, waitDays: number | null): boolean =>
  runsNeeded === null || (waitDays ?? 0) > LONGEST_WAIT_DAYS;

/** The usual time from one of the job's counted runs to the next, in days. */
export function daysPerRun(placement: Placement): number | null {
  const recent = runsInSeries(placement, PACE_RUNS, isCounted);
  if (recent.length >= 2) return (recent.at(-1)!.at - recent[0]!.at) / (recent.length - 1) / DAY;
  const { passed = 0, failed = 0, from = 0, to = 0 } = placement.recorded ?? {};
  return passed + failed >= 2 ? (to - from) / (passed + failed - 1) / DAY : null;
}

/** Whether the job has gone without a run for longer than its own pace explains. */
export const isSilent = (placement: Placement, type: JobType, clock: number): boolean =>
  clock > silentAfter(type, runsInSeries(placement, PACE_RUNS));

/** No later run can count, whatever the verdict. */
export const hasEnded = ({ split, endedBy, runs }: Placement, clock: number): boolean =>
  Boolean(split.abandoned) ||
  endedBy !== null ||
  clock > (split.to ?? Infinity) ||
  runs.some((entry) => entry.side === "after" && isPastSide(entry));

/** A placement that has no limits yet, as it will be once so many more clean runs have the change. A promise is tried on
 * this before it is made, so that no rule about sides can break it. */
export function withCleanRuns(placement: Placement, count: number, from: number): Placement {
  const start = Math.max(from, placement.centre, placement.runs.at(-1)?.run.at ?? 0);
  const added = Array.from({ length: count }, (_, index): PlacedRun => {
    const run = { at: start + 1 + index, ...CLEAN } as HistoryRun;
    return { run, side: "after", included: true, reason: "started-after", countsAs: "clean" };
  });
  return { ...placement, runs: placement.runs.concat(added) };
}

import { DAY } from "@/lib/base/time";
import { isStale, STRIP_RUNS } from "../run/job-summary";
import { isCounted, UNKNOWN_REVISION, type JobType, type Run } from "../run/run";
import { steadyStretches } from "../run/stretches";
import { placeRuns, runsInSeries, runsOn, type Placement } from "./placement";

const PACE_RUNS = 30;

/** The usual time from one of the job's counted runs to the next, in days. */
export function daysPerRun(placement: Placement): number | null {
  const recent = runsInSeries(placement).filter(isCounted).slice(-PACE_RUNS);
  if (recent.length >= 2) return (recent.at(-1)!.at - recent[0]!.at) / (recent.length - 1) / DAY;
  const { passed = 0, failed = 0, from = 0, to = 0 } = placement.recorded ?? {};
  return passed + failed >= 2 ? (to - from) / (passed + failed - 1) / DAY : null;
}

/** The start of the job's newest stored run, if it has been silent since for longer than its pace explains. */
export function silentSince(type: JobType, placement: Placement, clock: number): number | null {
  const starts = runsInSeries(placement)
    .slice(-STRIP_RUNS)
    .map(({ at }) => at);
  return isStale(type, starts, clock) ? starts.at(-1)! : null;
}

/** Where the rate shifted within the runs after, as it can in a side that went on until it was decided. */
export const shiftWithinAfter = ({ runs }: Placement): number | null =>
  steadyStretches(runsOn("after", runs))[1]?.[0]?.at ?? null;

/** No later run can count, whatever the verdict. */
export const hasEnded = ({ split, endedBy }: Placement, clock: number): boolean =>
  Boolean(split.abandoned) || endedBy !== null || clock > (split.to ?? Infinity);

/** The placement as it will be once so many more runs that have the change have passed. A promise is tried on this
 * before it is made, so that no rule about sides can break it. */
export function withGreens(placement: Placement, greens: number, clock: number): Placement {
  const { split, merged, branch, centre } = placement;
  const runs = placement.runs.map(({ run }) => run);
  const newest = runsInSeries(placement).at(-1);
  if (!newest) return placement;
  const at = Math.max(clock, centre, runs.at(-1)!.at);
  const revision = { ...UNKNOWN_REVISION, branch, pull: merged ? null : (split.pull ?? null) };
  const added = Array.from({ length: greens }, (_, index): Run => {
    return { ...newest, ...revision, id: -1 - index, at, finishedAt: at, outcome: "passed" };
  });
  return placeRuns([...runs, ...added], {
    ...split,
    at: merged ? split.at : null,
    asOf: split.asOf === undefined ? undefined : at,
    outages: split.outages?.map(({ from, to }) => ({ from, to: Math.min(to, at - 1) })),
  });
}

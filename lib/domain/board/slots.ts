import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { countOutcomes, isCounted } from "../run/run";
import type { HistoryRun } from "../run/history";

/** A time axis is cut into this many slots, so that a job's row is as small for 3,000 runs as for 60. */
export const SLOTS = 60;
const SHORTEST_AXIS = DAY;

export interface Axis {
  from: number;
  to: number;
}

export const axisOver = (first: number, last: number): Axis => ({
  from: Math.min(first, last - SHORTEST_AXIS),
  to: last,
});

export const slotAt = ({ from, to }: Axis, at: number): number =>
  Math.max(0, Math.min(SLOTS - 1, Math.floor((SLOTS * (at - from)) / (to - from))));

/** The slots that hold runs. `shown` stands for its slot: the last failure, or else the last pass, or else the last run. */
export function fillSlots(axis: Axis, runs: readonly HistoryRun[]) {
  const onAxis = runs.filter(({ at }) => at >= axis.from && at <= axis.to);
  return [...groupBy(onAxis, ({ at }) => slotAt(axis, at))].map(([slot, own]) => {
    const { passed, failed } = countOutcomes(own);
    const shown = own.findLast(({ outcome }) => outcome === "failed") ?? own.findLast(isCounted) ?? own.at(-1)!;
    return { slot, passed, failed, shown };
  });
}

import { formatPercent } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { JobComparison } from "@/lib/contracts/comparison";
import type { Moment, Timeline } from "@/lib/contracts/timeline";
import { countOutcomes } from "@/lib/domain/run/run";
import type { HistoryRun } from "@/lib/domain/run/history";
import { steadyStretches } from "@/lib/domain/run/stretches";
import { findGap, runsInSeries } from "@/lib/judge/verdict/placement";
import { passRate, total } from "@/lib/stats/counts";
import { markOf, outagesAmong } from "../job/timeline";
import type { PlacedJob } from "../change/place-change";

/** The levels on either side of the change already show a shift that is this near to it. */
const AT_CHANGE = 3 * DAY;

/** The chart of one comparison. It is made from the placed runs alone, so it is as frozen as they are. */
export function chartOfComparison(placed: PlacedJob, { before, after }: JobComparison, label: string): Timeline {
  const { job, anchor, happenings } = placed;
  // With nothing counted, fading every run would set none apart.
  const hasSides = total(before) + total(after) > 0;
  const onBranch = placed.runs.filter(({ reason }) => reason !== "other-branch");
  const sidesOverlap = onBranch.some(({ side }, index) => side === "before" && onBranch[index - 1]?.side === "after");
  const runs = onBranch.map(({ run, included }) => markOf(run, hasSides && !included));
  const ends = [runs[0]?.[0], runs.at(-1)?.[0], anchor, placed.recorded?.from].flatMap((at) => at ?? []);
  const isAtChange = ({ at }: Moment) => total(after) > 0 && Math.abs(at - (anchor ?? 0)) < AT_CHANGE;
  const others = [
    ...happenings.map(({ at, title }): Moment => ({ at, kind: "note", label: title })),
    ...shiftsIn(runsInSeries(placed)).filter(
      (shift) => !isAtChange(shift) && shift.at !== Date.parse(after.from ?? ""),
    ),
  ];
  const levels: Timeline["levels"] = [
    { name: "Before", side: before, recorded: before.recorded },
    { name: "After", side: after },
  ];
  return {
    job: job.name,
    synthetic: job.synthetic,
    runs,
    levels: levels.filter(({ side }) => side.rate !== null),
    moments: [
      ...(anchor === null ? [] : [{ at: anchor, kind: "change", label } as const]),
      ...others.filter(({ at }) => at >= Math.min(...ends) && at <= Math.max(...ends)),
    ],
    outages: outagesAmong(runs, placed.split.outages),
    withChange: sidesOverlap ? onBranch.flatMap(({ run, side }) => (side === "after" ? run.buildId : [])) : undefined,
    claims: [],
    gap: findGap(placed),
  };
}

function shiftsIn(runs: readonly HistoryRun[]): Moment[] {
  const stretches = steadyStretches(runs);
  const rates = stretches.map((stretch) => formatPercent(passRate(countOutcomes(stretch))!));
  return stretches
    .slice(1)
    .map(([first], index) => ({ at: first!.at, kind: "shift", label: `${rates[index]} → ${rates[index + 1]}` }));
}

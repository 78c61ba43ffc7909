import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Side } from "@/lib/contracts/common";
import type { JobComparison } from "@/lib/contracts/comparison";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isCounted } from "@/lib/domain/run/run";
import { steadyStretches } from "@/lib/domain/run/stretches";
import { isDecided, withEnds, within } from "@/lib/judge/verdict/limits";
import { daysPerRun, hasEnded, isSilent, isTooLong, withCleanRuns } from "@/lib/judge/verdict/outlook";
import { countSides, findGap, runsOn, type Placement, type Reason } from "@/lib/judge/verdict/placement";
import { SIDE_REACH, type Happening } from "@/lib/judge/verdict/split";
import { findStoppedTests } from "@/lib/judge/verdict/stopped-tests";
import { obstacleInWords } from "@/lib/render/words/obstacle-words";
import {
  baselineInWords,
  endedByInWords,
  gapInWords,
  judgedWithInWords,
  laterShiftInWords,
  laterStretchInWords,
  stoppedSinceInWords,
  titleOfEnd,
} from "@/lib/render/words/outlook-words";
import { passRate, total, type Counts } from "@/lib/stats/counts";
import { compareCounts, decideVerdict, type Judgement } from "@/lib/stats/verdict";
import type { PlacedJob } from "../change/place-change";
import { nameTests, reportStoppedTest } from "../failure/stopped-tests";
import { sideOfCounts, sideOfRuns } from "../side";
import { runChecks, traceEvidence } from "./checks";
import { compareSides } from "./compare-sides";

interface Options {
  /** Tells the runs of revisions that were merged, where that is known. */
  wentOnToMerge?: (run: HistoryRun) => boolean;
  /** The job is one of a change's. */
  pooled?: boolean;
  /** Tests that make the side after look better by no longer running. */
  stopped?: readonly { id: string; name: string; since: number }[];
}

/** The tests that failed before and no longer run, if the job passes more often after than before. */
export async function findStoppedInJob(placed: PlacedJob) {
  const { before, after } = countSides({ ...placed, recorded: null });
  return placed.obstacle || (passRate(after) ?? 0) <= (passRate(before) ?? 1)
    ? []
    : nameTests(findStoppedTests(placed, null));
}

export function compareJob(
  context: Context,
  placed: PlacedJob,
  { wentOnToMerge, pooled, stopped = [] }: Options = {},
): JobComparison {
  const { job, branch, anchor, merged, recorded, split, endedBy } = placed;
  const obstacle = placed.obstacle && obstacleInWords(placed.obstacle);
  const clock = split.asOf ?? context.now;
  const [beforeRuns, afterRuns] = [runsOn("before", placed.runs), runsOn("after", placed.runs)];
  const before = recorded ? sideOfCounts(recorded, recorded.from, recorded.to) : sideOfRuns(beforeRuns);
  const after = sideOfRuns(afterRuns);
  const byFormula = compareCounts(before, after);
  const closed = isClosed(placed, byFormula, after, clock);
  const greensNeeded = obstacle
    ? null
    : closed
      ? byFormula.greensNeeded
      : keptPromise(placed, byFormula.greensNeeded, clock);
  const pace = merged && !closed ? daysPerRun(placed) : null;
  const waitDays = greensNeeded && pace !== null ? Number((greensNeeded * pace).toPrecision(3)) : null;
  // A job that has fallen silent has no pace, though a wait that its old one makes too long is still too long.
  const quotesWait = !isSilent(placed, job.type, clock) || isTooLong(greensNeeded, waitDays);
  const gap = total(before) > 0 && total(after) > 0 ? findGap(placed) : null;
  const inGap = happeningsIn(gap, placed);
  const situation = {
    ...{ target: context.config.target, closed, pooled, waitDays: quotesWait ? waitDays : null },
    ...{ openPull: !merged && !split.abandoned, recorded: recorded !== null, thenAndNow: gap !== null },
  };
  const comparison = compareSides(before, after, situation, { ...byFormula, greensNeeded });

  const later = laterStretches(placed, after);
  const isImproved = comparison.verdict === "improved";
  const turn = later.find(({ verdict }) => verdict === (isImproved ? "regressed" : "improved"));
  const shiftedAt =
    isImproved || comparison.verdict === "regressed" ? (steadyStretches(afterRuns)[1]?.[0]?.at ?? null) : null;
  const notes = [
    turn && laterStretchInWords(turn, isImproved),
    shiftedAt !== null && laterShiftInWords(shiftedAt),
    ...comparison.notes,
    recorded && baselineInWords(recorded.source),
    gap && gapInWords(gap, inGap),
    placed.judgedWith.length > 0 && comparison.verdict !== "no-data" && judgedWithInWords(placed.judgedWith),
    endedBy && endedByInWords(endedBy),
  ];
  return {
    job: job.name,
    type: job.type,
    synthetic: job.synthetic,
    branch,
    at: toIso(anchor),
    ...placingRule(placed),
    ...comparison,
    before: { ...before, recorded: recorded !== null, source: recorded?.source ?? null },
    notes: obstacle ? [] : notes.filter((note) => typeof note === "string"),
    ...(obstacle && { headline: obstacle.headline, summary: `${obstacle.headline}: ${obstacle.reason}.` }),
    ...(stopped.length > 0 && { summary: `${comparison.summary} ${stoppedSinceInWords(stopped)}` }),
    stoppedTests: stopped.map((test) => reportStoppedTest({ ...test, job: job.name, wasFailing: true })),
    waitDays,
    closed,
    ...reportGap(gap, inGap),
    judgedWith: placed.judgedWith.map(({ id }) => id),
    endedBy: endedBy && reportHappening({ ...endedBy, title: titleOfEnd(endedBy) }),
    pulls: job.type === "presubmit" ? { before: countPulls(beforeRuns), after: countPulls(afterRuns) } : null,
    checks: runChecks(placed, comparison.verdict, wentOnToMerge),
    later,
    relapsed: isImproved && turn !== undefined,
    trail: traceEvidence(before, afterRuns),
  };
}

type Gap = { from: number; to: number } | null;

const happeningsIn = (gap: Gap, { happenings }: PlacedJob): Happening[] =>
  happenings.filter(({ at }) => gap && at >= gap.from && at <= gap.to);

const reportHappening = ({ id, title, at }: Happening) => ({ id, title, at: toIso(at) });

export const reportGap = (gap: Gap, inGap: readonly Happening[]) => ({
  gap: gap && { from: toIso(gap.from), to: toIso(gap.to) },
  inGap: inGap.map(reportHappening),
});

/** So many greens, if they would really make it improved. They may also show a shift, which ends the side. */
function keptPromise({ unlimited, limits, subject }: PlacedJob, greens: number | null, clock: number): number | null {
  if (!greens) return greens;
  const placement = withCleanRuns(unlimited, greens, clock);
  const future = within(placement, withEnds([{ placement, landing: 0 }], subject !== null, [limits])[0]!);
  const { before, after } = countSides(future);
  return decideVerdict(before, after) === "improved" ? greens : null;
}

function isClosed(placed: Placement, { verdict }: Judgement, after: Side, clock: number): boolean {
  const { runs, split, centre } = placed;
  if (hasEnded(placed, clock)) return true;
  const start = runsOn("after", runs).find((run) => isCounted(run) && run.at >= centre)?.at ?? Infinity;
  return split.to === undefined && isDecided(verdict, total(after)) && clock > start + SIDE_REACH;
}

/** A run that started before the merge cannot have tested it, so only later ones are in doubt without ancestry. */
function placingRule({ runs, merged }: Placement): Pick<JobComparison, "placedBy" | "placedByTime"> {
  const count = (...reasons: Reason[]) => runs.filter(({ reason }) => reasons.includes(reason)).length;
  const placedBy = !merged ? "pull" : count("has-change", "lacks-change") > 0 ? "ancestry" : "start-time";
  return { placedBy, placedByTime: count("started-after") };
}

function countPulls(runs: readonly HistoryRun[]): number {
  const pulls = new Set<number>();
  for (const run of runs.filter(isCounted))
    if (run.pull !== null) pulls.add(run.pull);
    else for (const pull of run.batch) pulls.add(pull);
  return pulls.size;
}

function laterStretches({ runs }: Placement, after: Counts): JobComparison["later"] {
  const lastIncluded = runs.findLastIndex(({ side, included }) => side === "after" && included);
  const rest = runs
    .slice(lastIncluded + 1)
    .filter(({ side, reason }) => side === "after" && reason !== "other-branch" && reason !== "outage");
  return steadyStretches(rest.map(({ run }) => run)).map((stretch) => {
    const side = sideOfRuns(stretch);
    return { buildId: stretch[0]!.buildId, ...side, verdict: decideVerdict(after, side) };
  });
}

import { DAY } from "@/lib/base/time";
import { type Counts } from "@/lib/stats/counts";
import { countOutcomes, isCounted, isSameRepo, wasKnownBy, type Run } from "../run/run";
import { findNeighbours, startsOfBaseline } from "./neighbours";
import { chooseSeries } from "./series";
import { lengthOfJobAfter, reachAfter, reachBefore, SIDE_REACH, stretchBefore, type Result } from "./side-limits";
import { testsPull, type Baseline, type OtherChange, type Split } from "./split";

export { SIDE_REACH };
export { testsPull, type Split } from "./split";

/** A longer silence between a change and a side makes the comparison one of then and now. */
const LEAST_GAP = 30 * DAY;

export const COUNTED_REASONS = [
  "own-pull",
  "before-fix",
  "has-change",
  "lacks-change",
  "started-before",
  "started-after",
  "not-merged",
] as const;
export const LEFT_OUT_REASONS = [
  "other-branch",
  "out-of-range",
  "too-far",
  "other-change",
  "shift",
  "no-result",
  "outage",
] as const;

export type Reason = (typeof COUNTED_REASONS)[number] | (typeof LEFT_OUT_REASONS)[number];
export type SideName = "before" | "after";

export interface PlacedRun {
  run: Run;
  side: SideName;
  /** Within its side's limits. Of those, only passed and failed runs are counted. */
  included: boolean;
  reason: Reason;
}

export interface Placement {
  split: Split;
  /** Oldest first. */
  runs: PlacedRun[];
  /** The merge, or else the PR's first run. */
  anchor: number | null;
  /** The anchor or, for a PR that has not run, the job's newest run. */
  centre: number;
  merged: boolean;
  branch: string | null;
  /** The split's baseline, if it stands in for the before side. */
  recorded: Baseline | null;
  judgedWith: OtherChange[];
  /** The later change, or the revert, from which on no run counts. */
  endedBy: OtherChange | null;
}

/** Gives each of a job's runs, oldest first, a side of the split and the reason why it does or doesn't count. */
export function placeRuns(allRuns: readonly Run[], split: Split): Placement {
  const runs = allRuns.filter((run) => wasKnownBy(run, split.asOf));
  const hadHappened = (time: number) => split.asOf === undefined || time <= split.asOf;
  const holdsFix = fixTester(runs, split);
  const isOwn = (run: Run) => testsPull(run, split) && holdsFix(run);
  const mergedAt = split.at !== null && (hadHappened(split.at) || split.pull === undefined) ? split.at : null;
  const anchor = mergedAt ?? runs.find(isOwn)?.at ?? null;
  const centre = anchor ?? runs.at(-1)?.at ?? 0;
  const series = chooseSeries(runs, split, mergedAt === null);

  const placed = runs.map((run): PlacedRun => {
    const [side, reason] = sideOf(run, isOwn(run), mergedAt, split);
    const limit = series.includes(run) ? limitOf(run, isOwn(run), split) : "other-branch";
    return { run, side, included: limit === null, reason: limit ?? (isCounted(run) ? reason : "no-result") };
  });
  const recorded = chooseBaseline(placed, split);

  const others = (split.otherChanges ?? []).filter(
    ({ at, branch }) => anchor !== null && hadHappened(at) && (branch ?? series.branch) === (series.branch ?? branch),
  );
  const { judgedWith, next } = findNeighbours(centre, others, [
    ...(recorded ? startsOfBaseline(recorded) : []),
    ...placed.filter(({ run, reason }) => isCounted(run) && reason !== "other-branch").map(({ run }) => run.at),
  ]);
  const ends = [next, split.revert].flatMap((end) => (end && hadHappened(end.at) && split.to === undefined ? end : []));
  const endedBy = ends.sort((a, b) => a.at - b.at)[0] ?? null;
  leaveOut(placed, "other-change", ({ run }) => run.at >= (endedBy?.at ?? Infinity));

  const merged = mergedAt !== null;
  const placement = {
    split,
    runs: placed,
    anchor,
    centre,
    merged,
    branch: series.branch,
    recorded,
    judgedWith,
    endedBy,
  };
  if (split.from === undefined) limitBefore(placement);
  if (split.to === undefined) limitAfter(placement);
  return placement;
}

/** Tells the PR's runs that had the fix from earlier ones. Revisions are in the order in which they first ran. */
function fixTester(runs: readonly Run[], split: Split): (run: Run) => boolean {
  const { fixRanAt = 0 } = split;
  const earlierHeads = new Set(
    runs.filter((run) => run.at < fixRanAt && run.head && testsPull(run, split)).map(({ head }) => head),
  );
  return ({ at, head }) => at >= fixRanAt && !earlierHeads.has(head);
}

function sideOf(run: Run, isOwn: boolean, mergedAt: number | null, split: Split): [SideName, Reason] {
  if (isOwn) return ["after", "own-pull"];
  if (testsPull(run, split)) return ["before", "before-fix"];
  if (mergedAt === null) return ["before", "not-merged"];
  const hasChange = run.commit && isSameRepo(run.repo, split.repo) ? split.ancestry?.get(run.commit) : undefined;
  if (hasChange !== undefined) return hasChange ? ["after", "has-change"] : ["before", "lacks-change"];
  return run.at >= mergedAt ? ["after", "started-after"] : ["before", "started-before"];
}

function limitOf({ at }: Run, isOwn: boolean, { from = 0, to = Infinity, outages = [] }: Split): Reason | null {
  if (at > to || (at < from && !isOwn)) return "out-of-range";
  return outages.some((outage) => at >= outage.from && at <= outage.to) ? "outage" : null;
}

function chooseBaseline(placed: readonly PlacedRun[], { baseline, from = 0, asOf = Infinity }: Split): Baseline | null {
  const hasStored = runsOn("before", placed).some(isCounted);
  return baseline && !hasStored && baseline.from >= from && baseline.to <= asOf ? baseline : null;
}

function leaveOut(entries: readonly PlacedRun[], reason: Reason, isBeyond: (entry: PlacedRun) => boolean = () => true) {
  for (const entry of entries) if (entry.included && isBeyond(entry)) Object.assign(entry, { included: false, reason });
}

/** A side's runs so far, and those of them that are counted. */
function membersOf(side: SideName, { runs }: Placement) {
  const members = runs.filter((entry) => entry.side === side && entry.included);
  const counted = members.filter(({ run }) => isCounted(run));
  const results = counted.map(({ run }): Result => ({ at: run.at, passed: run.outcome === "passed" }));
  /** The members from a counted run on. */
  const from = (index: number) => (index < counted.length ? members.slice(members.indexOf(counted[index]!)) : []);
  return { members, results, from };
}

function limitBefore(placement: Placement): void {
  const all = membersOf("before", placement);
  const reach = reachBefore(all.results, placement.centre);
  leaveOut(all.members, "too-far", ({ run }) => run.at < reach.from || run.at > reach.to);
  const { members, results, from } = membersOf("before", placement);
  const { start, end } = stretchBefore(results, placement.centre);
  leaveOut([...(start > 0 ? members.slice(0, -from(start).length) : []), ...from(end)], "shift");
}

function limitAfter(placement: Placement): void {
  const { results, from } = membersOf("after", placement);
  const reach = reachAfter(results, placement.centre);
  const rest = from(lengthOfJobAfter(countsBefore(placement), results, reach));
  leaveOut(rest, "too-far", ({ run }) => run.at > reach);
  leaveOut(rest, "shift");
}

export const countsBefore = ({ recorded, runs }: Pick<Placement, "recorded" | "runs">): Counts =>
  recorded ?? countOutcomes(runsOn("before", runs));

export const ignoringShifts = (placed: readonly PlacedRun[]): PlacedRun[] =>
  placed.map((entry) => (entry.reason === "shift" ? { ...entry, included: true } : entry));

export function runsOn(side: SideName, placed: readonly PlacedRun[]): Run[] {
  return placed.filter((entry) => entry.side === side && entry.included).map((entry) => entry.run);
}

/** Left out only because its side had ended by itself, at a shift or at the end of its reach. */
export const isPastSide = ({ reason }: PlacedRun): boolean => reason === "shift" || reason === "too-far";

export const runsInSeries = ({ runs }: Placement): Run[] =>
  runs.filter(({ reason }) => reason !== "other-branch").map(({ run }) => run);

/** The time without stored runs that lies between the change and a side, or both sides. */
export function findGap(placement: Placement): { from: number; to: number } | null {
  const { recorded, merged, centre } = placement;
  if (!merged) return null;
  const starts = runsInSeries(placement).map(({ at }) => at);
  const lastBefore = starts.findLast((at) => at < centre) ?? recorded?.to ?? centre;
  const firstAfter = starts.find((at) => at >= centre) ?? centre;
  const [from, to] = [lastBefore, firstAfter].map((at) => (Math.abs(at - centre) > LEAST_GAP ? at : centre));
  return from! < to! ? { from: from!, to: to! } : null;
}

/** Whether a run that started before `since` could count, had it been among those that were placed. */
export function needsRunsBefore(since: number, { split, runs, centre }: Placement): boolean {
  if (split.from !== undefined) return since > split.from;
  const nearest = runs.findLast(
    ({ run, side, included, reason }) =>
      run.at < centre && side === "before" && isCounted(run) && (included || reason === "shift"),
  );
  return nearest === undefined || since > nearest.run.at - SIDE_REACH;
}

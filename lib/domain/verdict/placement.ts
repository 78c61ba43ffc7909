import { findStretches } from "@/lib/stats/shifts";
import { isCounted, isSameRepo, wasKnownBy, type Run } from "../run/run";
import { DAY } from "@/lib/base/time";

export const SIDE_REACH = 90 * DAY;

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
] as const;
export type Reason = (typeof COUNTED_REASONS)[number] | (typeof LEFT_OUT_REASONS)[number];
export type SideName = "before" | "after";

/** What divides a job's runs in two: a declared change, or just a moment. */
export interface Split {
  /** When it took effect; `null` for a PR that is not merged. */
  at: number | null;
  repo?: string;
  pull?: number;
  branch?: string;
  /** When any job first ran a revision of the PR that held the fix, where earlier ones did not. */
  fixRanAt?: number;
  /** The PR was closed without being merged. */
  abandoned?: boolean;
  /** Whether a commit of the repo contains the change, where that is known. */
  ancestry?: ReadonlyMap<string, boolean>;
  /** When the job's other declared changes took effect, and on which branch. */
  otherChanges?: { at: number; branch?: string }[];
  from?: number;
  to?: number;
  asOf?: number;
}

export interface PlacedRun {
  run: Run;
  side: SideName;
  /** Within its side's limits. Of those, only passed and failed runs are counted. */
  included: boolean;
  reason: Reason;
}

export interface Placement {
  /** Oldest first. */
  runs: PlacedRun[];
  /** The merge, or else the PR's first run. */
  anchor: number | null;
  merged: boolean;
  branch: string | null;
}

/** Gives each of a job's runs, oldest first, a side of the split and the reason why it does or doesn't count. */
export function placeRuns(allRuns: readonly Run[], split: Split): Placement {
  const runs = allRuns.filter((run) => wasKnownBy(run, split.asOf));
  const hadHappened = (time: number) => split.asOf === undefined || time <= split.asOf;
  const holdsFix = fixTester(runs, split);
  const isOwn = (run: Run) => testsPull(run, split) && holdsFix(run);
  const mergedAt = split.at !== null && (hadHappened(split.at) || split.pull === undefined) ? split.at : null;
  const anchor = mergedAt ?? runs.find(isOwn)?.at ?? null;
  const branch = chooseBranch(runs, split);
  const isOfOtherKind = otherKindTester(runs, split, mergedAt === null);
  const centre = anchor ?? runs.at(-1)?.at ?? 0;
  const others = (split.otherChanges ?? [])
    .filter((other) => hadHappened(other.at) && (!other.branch || !branch || other.branch === branch))
    .map((other) => other.at);
  const previousChange = Math.max(...others.filter((time) => time < centre));
  const nextChange = Math.min(...others.filter((time) => time > centre));

  function limitPassed(run: Run, side: SideName): Reason | null {
    if (branch !== null && run.branch !== null && run.branch !== branch) return "other-branch";
    if (isOfOtherKind(run)) return "other-branch";
    if (run.at > (split.to ?? Infinity) || (run.at < (split.from ?? 0) && !isOwn(run))) return "out-of-range";
    if ((side === "before" ? split.from : split.to) !== undefined) return null;
    if (Math.abs(run.at - centre) > SIDE_REACH) return "too-far";
    return run.at >= nextChange || (side === "before" && run.at < previousChange) ? "other-change" : null;
  }

  const placed = runs.map((run): PlacedRun => {
    const [side, reason] = sideOf(run, isOwn(run), mergedAt, split);
    const limit = limitPassed(run, side);
    return { run, side, included: limit === null, reason: limit ?? (isCounted(run) ? reason : "no-result") };
  });
  if (split.from === undefined) stopAtShift(placed, "before", centre);
  if (split.to === undefined) stopAtShift(placed, "after", centre);
  return { runs: placed, anchor, merged: mergedAt !== null, branch };
}

export function testsPull(run: Run, { repo, pull }: Pick<Split, "repo" | "pull">): boolean {
  return pull !== undefined && (run.pull === pull || run.batch.includes(pull)) && isSameRepo(run.repo, repo);
}

/** Tells the PR's runs that had the fix from earlier ones. Revisions are in the order in which they first ran. */
function fixTester(runs: readonly Run[], split: Split): (run: Run) => boolean {
  const { fixRanAt = 0 } = split;
  const earlierHeads = new Set(runs.flatMap((run) => (run.at < fixRanAt && testsPull(run, split) && run.head) || []));
  return ({ at, head }) => at >= fixRanAt && !earlierHeads.has(head ?? "");
}

function sideOf(run: Run, isOwn: boolean, mergedAt: number | null, split: Split): [SideName, Reason] {
  if (isOwn) return ["after", "own-pull"];
  if (testsPull(run, split)) return ["before", "before-fix"];
  if (mergedAt === null) return ["before", "not-merged"];
  const hasChange = run.commit && isSameRepo(run.repo, split.repo) ? split.ancestry?.get(run.commit) : undefined;
  if (hasChange !== undefined) return hasChange ? ["after", "has-change"] : ["before", "lacks-change"];
  return run.at >= mergedAt ? ["after", "started-after"] : ["before", "started-before"];
}

/** The change's branch if it is one of this job's repo; else its PR's; else the branch that the job runs on most. */
function chooseBranch(runs: readonly Run[], split: Split): string | null {
  const known = runs.filter((run) => run.branch !== null);
  if (split.branch && (known.length === 0 || known.some((run) => isSameRepo(run.repo, split.repo))))
    return split.branch;
  const own = known.findLast((run) => testsPull(run, split));
  if (own) return own.branch;
  const near = known.filter((run) => split.at === null || Math.abs(run.at - split.at) <= SIDE_REACH);
  const tally = new Map<string | null, number>();
  for (const { branch } of near.length > 0 ? near : known) tally.set(branch, (tally.get(branch) ?? 0) + 1);
  return [...tally].sort(([, a], [, b]) => b - a)[0]?.[0] ?? null;
}

/** Outside Prow, one job may run both on PRs and on its branch, and those rates are never pooled. An open PR is held
 * against other PRs, and anything else against whichever kind has more runs. */
function otherKindTester(runs: readonly Run[], split: Split, isOpen: boolean): (run: Run) => boolean {
  const isOnPull = ({ type }: Run) => type === "presubmit";
  const isOther = (run: Run) => Boolean(run.type) && !testsPull(run, split);
  const others = runs.filter(isOther);
  const onPulls = others.filter(isOnPull).length;
  const keepsPulls = isOpen ? onPulls > 0 : 2 * onPulls > others.length;
  return (run) => isOther(run) && isOnPull(run) !== keepsPulls;
}

/** Keeps the steady stretch that leads up to the change, or the one that follows it. */
function stopAtShift(placed: PlacedRun[], side: SideName, centre: number): void {
  const members = placed.filter((entry) => entry.side === side && entry.included);
  const counted = members.filter((entry) => isCounted(entry.run));
  const stretches = findStretches(counted.map((entry) => entry.run.outcome === "passed"));
  // Other PRs keep running beside an open one, so its baseline is the stretch in which it began, not the last.
  const kept =
    side === "after"
      ? stretches[0]
      : (stretches.findLast(({ start }) => counted[start]!.run.at < centre) ?? stretches[0]);
  if (!kept) return;
  const first = kept.start === 0 ? 0 : members.indexOf(counted[kept.start]!);
  const end = kept.end === counted.length ? members.length : members.indexOf(counted[kept.end]!);
  for (const entry of [...members.slice(0, first), ...members.slice(end)]) {
    entry.included = false;
    entry.reason = "shift";
  }
}

export const ignoringShifts = (placed: readonly PlacedRun[]): PlacedRun[] =>
  placed.map((entry) => (entry.reason === "shift" ? { ...entry, included: true } : entry));

export function runsOn(side: SideName, placed: readonly PlacedRun[]): Run[] {
  return placed.filter((entry) => entry.side === side && entry.included).map((entry) => entry.run);
}

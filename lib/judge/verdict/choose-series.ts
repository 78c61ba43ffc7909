import type { HistoryRun } from "@/lib/domain/run/history";
import { isFromProw, isSameRepo } from "@/lib/domain/run/run";
import { SIDE_REACH, testsPull, type Split } from "./split";

type Test = (run: HistoryRun) => boolean;

/** The runs of a job that may be compared with each other. */
export interface ChosenSeries {
  branch: string | null;
  includes(run: HistoryRun): boolean;
}

/** Other CI systems schedule one job on several branches at once, but Prow only ever moves a periodic. */
export const isProwPeriodic = ({ type, origin }: Pick<HistoryRun, "type" | "origin">): boolean =>
  type === "periodic" && isFromProw(origin);

/** The branches of a repo on which a job has run. There are none if the job tests another repo. */
export function branchesIn(runs: readonly HistoryRun[], repo: string | undefined): string[] {
  const branches = new Set<string>();
  for (const run of runs)
    if (run.branch !== null && !branches.has(run.branch) && isSameRepo(run.repo, repo)) branches.add(run.branch);
  return [...branches];
}

export function chooseSeries(runs: readonly HistoryRun[], split: Split, isOpen: boolean, isHit: Test): ChosenSeries {
  const branch = chooseBranch(runs, split);
  const branches = branchesIn(runs, split.repo);
  const followsMoves = !split.onlyBranch && (branches.length === 0 || branches.includes(split.branch ?? branches[0]!));
  const isOnBranch = (run: HistoryRun) =>
    branch === null || run.branch === null || run.branch === branch || (followsMoves && isProwPeriodic(run));
  const isOfKind = kindTester(runs, split, isOpen, (run) => isOnBranch(run) && isHit(run));
  return { branch, includes: (run) => isOnBranch(run) && isOfKind(run) };
}

/** The runs within reach of the split or, if there are none, all. */
function nearest(runs: readonly HistoryRun[], { at }: Split): readonly HistoryRun[] {
  const near = at === null ? [] : runs.filter((run) => Math.abs(run.at - at) <= SIDE_REACH);
  return near.length > 0 ? near : runs;
}

/** The change's branch if it is one of this job's repo; else its PR's; else the branch that the job runs on most. */
function chooseBranch(runs: readonly HistoryRun[], split: Split): string | null {
  const known = runs.filter((run) => run.branch !== null);
  if (split.branch && (known.length === 0 || branchesIn(known, split.repo).length > 0)) return split.branch;
  const own = known.findLast((run) => testsPull(run, split));
  if (own) return own.branch;

  const tally = new Map<string | null, number>();
  for (const { branch } of nearest(known, split)) tally.set(branch, (tally.get(branch) ?? 0) + 1);
  return [...tally].sort(([, a], [, b]) => b - a)[0]?.[0] ?? null;
}

/** Outside Prow, one job may run both on PRs and on its branch, and those rates are never pooled. An open PR is held
 * against other PRs, and anything else against whichever kind has more runs near it. But PRs do not speak for a branch that has had the error since. */
function kindTester(runs: readonly HistoryRun[], split: Split, isOpen: boolean, isHit: Test): Test {
  const isOnPull = ({ type }: HistoryRun) => type === "presubmit";
  const isOther = (run: HistoryRun) => Boolean(run.type) && !testsPull(run, split);
  const others = nearest(runs.filter(isOther), split);
  const onPulls = others.filter(isOnPull).length;
  const isSeenOnBranch = others.some((run) => !isOnPull(run) && run.at >= (split.at ?? Infinity) && isHit(run));
  const keepsPulls = isOpen ? onPulls > 0 : 2 * onPulls > others.length && !isSeenOnBranch;
  return (run) => !isOther(run) || isOnPull(run) === keepsPulls;
}

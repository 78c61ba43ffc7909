import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { isSameRepo } from "@/lib/domain/run/run";
import type { BranchJudgement } from "../verdict/branches";
import { isQuiet, type ErrorInSeries } from "./error-in-series";
import { firstState, type BranchState, type ErrorState, type LifeJudgement } from "./state";

const NEW_FOR = 7 * DAY;

/** A change that says that it fixes the error, and that is neither abandoned nor reverted. */
export interface Fix {
  id: string;
  repo?: string;
  branch?: string;
  /** `null` while its PR is open. */
  mergedAt: number | null;
  /** From its verdict. `null` while it is open, or until GitHub has said where it merged. */
  branches: readonly BranchJudgement[] | null;
}

export interface LifeCase {
  /** In the order in which it reached each job and branch. */
  inSeries: readonly ErrorInSeries[];
  fixes: readonly Fix[];
  /** From the verdicts of the fixes that a revert has withdrawn, the branches that had one and lost it. */
  reverted: readonly BranchJudgement[];
  /** When the last of its linked issues was closed as done; `null` if one is open, or none was. */
  issueClosedAt: number | null;
  /** The start of the newest run of any job. */
  newestAt: number;
}

const lastOf = (inSeries: readonly ErrorInSeries[]) => inSeries.reduce((last, { lastAt }) => Math.max(last, lastAt), 0);

function hasGoneQuiet(inSeries: readonly ErrorInSeries[], by: "anywhere" | "onBranch"): boolean {
  const last = lastOf(inSeries);
  return isQuiet(inSeries.map((one) => ({ ...one[by], hadLast: one.lastAt === last })));
}

/** What state is an error in, on each branch that has had it? */
export function judgeLife({ inSeries, fixes, reverted, issueClosedAt, newestAt }: LifeCase): LifeJudgement {
  const [firstAt, lastAt] = [inSeries[0]?.firstAt ?? 0, lastOf(inSeries)];
  const isNew = Boolean(inSeries[0]?.hasEarlierRuns) && firstAt > newestAt - NEW_FOR;
  const places = [...groupBy(inSeries, ({ repo, branch }) => `${repo} ${branch}`).values()].map((own) => ({
    own,
    byFix: stateByFixes(own[0]!, fixes, inSeries),
  }));
  // A rare error may be absent for too long on its branches together, though not on any one of them.
  const areAllQuiet = hasGoneQuiet(
    places.flatMap(({ own, byFix }) => (byFix ? [] : own)),
    "anywhere",
  );

  const branches = places.map(({ own, byFix }): BranchState => {
    const { repo, branch } = own[0]!;
    if (byFix) return { repo, branch, ...byFix };
    const isAbsent = areAllQuiet || hasGoneQuiet(own, "onBranch");
    // Merging a fix closes its issue, and so says nothing of the branches and repos that it has not reached.
    const isBack = fixes.length === 0 && lastOf(own) > (issueClosedAt ?? Infinity) && !isAbsent;
    const isLeftOpen = reverted.some((one) => one.repo === repo && one.branch === branch && one.state === "active");
    const isQuietHere = isAbsent && !isLeftOpen;
    return { repo, branch, fix: null, state: isBack ? "returned" : isNew ? "new" : isQuietHere ? "quiet" : "active" };
  });
  const state = firstState(branches.map((one) => one.state)) ?? "active";
  return { state, fix: branches.find((one) => one.state === state)?.fix ?? null, branches, firstAt, lastAt };
}

type Place = Pick<ErrorInSeries, "repo" | "branch">;

const isMeantFor = ({ repo, branch }: Fix, place: Place) =>
  isSameRepo(repo, place.repo) && (branch ?? place.branch) === (place.branch ?? branch);

/** `null` if no fix bears on this branch. */
function stateByFixes(
  place: Place,
  fixes: readonly Fix[],
  all: readonly Place[],
): Pick<BranchState, "state" | "fix"> | null {
  // A PR for a branch that never had the error is the first step for those that did.
  const open = fixes.find(
    (fix) =>
      fix.mergedAt === null &&
      (isMeantFor(fix, place) || (isSameRepo(fix.repo, place.repo) && !all.some((one) => isMeantFor(fix, one)))),
  );
  if (open) return { state: "fixing", fix: open.id };

  const said = fixes
    .filter(({ mergedAt }) => mergedAt !== null)
    .sort((a, b) => a.mergedAt! - b.mergedAt!)
    .flatMap(({ id: fix, repo, branches }) => {
      if (!branches) return isSameRepo(repo, place.repo) ? { fix, hasFix: true, state: "verifying" as ErrorState } : [];
      const here = branches.find((one) => one.repo === place.repo && one.branch === place.branch);
      return here?.state ? { fix, hasFix: here.hasFix, state: here.state } : [];
    });
  // A later fix takes over from one that failed, and leaves one that worked its credit.
  const leading =
    said.findLast(({ state }) => state === "fixing") ??
    said.findLast(({ state }) => state === "gone") ??
    said.findLast(({ hasFix }) => hasFix) ??
    said.at(-1);
  return leading ? { state: leading.state, fix: leading.fix } : null;
}

import { groupBy } from "@/lib/base/collections";
import type { Change } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import type { Tracker } from "@/lib/db/github/issues";
import { keyOf } from "@/lib/domain/issue/issue";
import { isSameRepo } from "@/lib/domain/run/run";
import type { Fix } from "@/lib/judge/life/judge-life";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { findVerdicts } from "./verdicts";

/** A change that says that it fixes an error, as it stood at a time. */
export interface JudgedFix {
  change: Change;
  /** `null` if it is reverted or abandoned, or if nothing is known of its PR. */
  fix: Fix | null;
  /** `null` until it has merged. */
  verdict: ChangeJudgement | null;
}

export const listedPullOf = ({ repo }: Change, { pull }: Pick<Landing, "pull">, { pulls }: Tracker) =>
  repo && pull ? pulls.get(keyOf({ repo, number: pull })) : undefined;

/** Gives the fixes of each of these errors. Only its verdict tells which errors a declared change's words stand for. */
export async function fixFinder(
  context: Context,
  watched: readonly Change[],
  tracker: Tracker,
  ids: readonly string[],
  asOf?: number,
  verdictsOf = (changes: readonly Change[]) => findVerdicts(context, changes, { asOf }),
) {
  const wanted = new Set(ids);
  const changes = watched.filter(
    ({ error, origin, isReland }) => error !== undefined && (origin !== "github" || isReland || wanted.has(error)),
  );
  const verdicts = await verdictsOf(changes);
  const pairs = changes.flatMap((change, index) => {
    const judged = judgedFixOf(change, verdicts[index]!, tracker, asOf ?? context.now);
    return judged
      ? [...new Set([change.error!, ...verdicts[index]!.errorIds])].map((errorId) => ({ errorId, judged }))
      : [];
  });
  const byError = groupBy(pairs, ({ errorId }) => errorId);
  return (errorId: string): JudgedFix[] => {
    const all = (byError.get(errorId) ?? []).map(({ judged }) => judged);
    // A PR that is both declared and found on GitHub is one fix, and the declared change is listed first.
    const firstOfPull = ({ repo, pull }: Change) =>
      all.find(({ change }) => change.pull === pull && isSameRepo(change.repo, repo));
    return all.filter((one) => one.change.origin !== "github" || firstOfPull(one.change) === one);
  };
}

/** `null` if the change did not exist yet. */
function judgedFixOf(change: Change, verdict: ChangeJudgement, tracker: Tracker, until: number): JudgedFix | null {
  const { id, repo, branch } = change;
  const listed = listedPullOf(change, change, tracker);
  // A list of updates tells of a merge before the PR's own lookup gives its branch.
  const mergedAt = change.mergedAt ?? listed?.mergedAt ?? Infinity;
  if (mergedAt > until) {
    if ((listed?.openedAt ?? (mergedAt < Infinity ? mergedAt : 0)) > until) return null;
    const isOpen = !change.abandoned && (listed !== undefined || !change.lookup);
    return { change, verdict: null, fix: isOpen ? { id, repo, branch, mergedAt: null, branches: null } : null };
  }
  if (change.mergedAt === undefined)
    return { change, verdict: null, fix: { id, repo, branch, mergedAt, branches: null } };
  // A revert on the change's own branch withdraws it, whatever its cherry-picks do.
  const isReverted = (change.revert?.mergedAt ?? Infinity) <= until;
  return { change, verdict, fix: isReverted ? null : { id, repo, branch, mergedAt, branches: verdict.branches } };
}

import type { JobComparison } from "@/lib/contracts/comparison";
import { total } from "@/lib/stats/counts";
import { isTooLong } from "./outlook-words";
import { canOneFailureUndo } from "./verdict-words";

/** What a maintainer should do about one job's verdict, or `null` where there is nothing to do. A change's own advice is
 * in its overall verdict, and the two are never shown together. */
export function nextStepOf(comparison: JobComparison): string | null {
  const { verdict, before, after, relapsed, provisional, reliable, closed, placedBy, type, checks } = comparison;
  const isOpen = placedBy === "pull";
  if (isOpen && closed && verdict !== "improved") return null;
  if (verdict === "regressed" && checks.some(({ check, survives }) => check === "without-own-pull" && !survives))
    return "Look at the errors: this rests on the PR's own runs, which may be of earlier revisions.";
  if (relapsed) return "Find what changed when it relapsed.";
  if (verdict === "regressed")
    return `Look at the errors that are new${isOpen ? " before merging" : ", and consider a revert"}.`;
  if (total(before) === 0) return null;
  if (before.failed === 0) return after.failed > 0 ? "Look at the errors that are new." : null;
  if (verdict === "not-improved")
    return after.failed > 0 ? "Keep the issue open, and look at the errors that remain." : null;
  if (verdict === "improved") {
    if (isOpen) return closed ? null : "The runs support merging it. Watching goes on afterwards.";
    if (provisional && !closed && canOneFailureUndo(before, after))
      return "Wait for a few more runs before closing the issue.";
    return reliable || after.failed === 0 ? "Close the issue." : "Keep the fix, and look at the errors that remain.";
  }
  if (closed || isTooLong(comparison.greensNeeded, comparison.waitDays)) return null;
  if (isOpen)
    return type === "presubmit" ? "Rerun the job on the PR." : "Wait for the merge: this job does not run on PRs.";
  return "Wait for more runs.";
}

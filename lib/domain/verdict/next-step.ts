import type { JobComparison } from "@/lib/contracts/comparison";
import { total } from "@/lib/stats/counts";

/** What a maintainer should do about a verdict, or `null` where there is nothing to judge. */
export function nextStepOf(comparison: JobComparison): string | null {
  const { verdict, before, relapsed, provisional, reliable, closed, placedBy, type, greensNeeded, checks } = comparison;
  const isOpen = placedBy === "pull";
  if (isOpen && closed && verdict !== "improved") return null;
  if (verdict === "regressed" && checks.some(({ check, survives }) => check === "without-own-pull" && !survives))
    return "Look at the errors: this rests on the PR's own runs, which may be of earlier revisions.";
  if (relapsed) return "Find what changed when it relapsed.";
  if (verdict === "regressed")
    return `Look at the errors that are new${isOpen ? " before merging" : ", and consider a revert"}.`;
  if (total(before) === 0 || before.failed === 0) return null;
  if (verdict === "not-improved") return "Keep the issue open, and look at the errors that remain.";
  if (verdict === "improved") {
    if (isOpen) return closed ? null : "The runs support merging it. Watching goes on afterwards.";
    if (reliable) return "Close the issue.";
    return provisional && !closed
      ? "Wait for a few more runs before closing the issue."
      : "Keep the fix, and look at the errors that remain.";
  }
  if (closed || greensNeeded === null) return "Judge it by its error, since more runs will not decide it.";
  if (isOpen)
    return type === "presubmit" ? "Rerun the job on the PR." : "Wait for the merge: this job does not run on PRs.";
  return "Wait for more runs.";
}

import { formatDate, plural } from "@/lib/base/format";
import { total } from "@/lib/stats/counts";
import { isTooLong } from "./outlook-words";
import { leansWorse, showsNothing, type Standing } from "./standing";

/** The one thing to do about a change, or `null` if there is none. */
export function nextStepOf(standing: Standing): string | null {
  const { subject, verdict, before, after, open, ended } = standing;
  if (standing.testsStopped || (verdict === "improved" && standing.flattering.length > 0))
    return "Run the tests that stopped again, and keep the issue open until then.";
  if (standing.returnedAt !== null) return "Find what changed when it came back.";
  if (standing.recoveredAt !== null) return "Look at what else changed when it got better.";
  if (standing.looseEnds.length > 0 && verdict !== "regressed" && verdict !== "no-data")
    return `${verdict === "improved" ? "Keep the issue open, and look" : "Look"} at the jobs or backports that are named here.`;
  if (verdict === "regressed") {
    if (standing.restsOnOwnPull)
      return "Look at the errors: this rests on the PR's own runs, which may be of earlier revisions.";
    if (ended && open) return null;
    const then = open
      ? " before merging"
      : standing.gap || ended || standing.laterShiftAt
        ? ""
        : ", and consider a revert";
    return `Look at the runs that ${subject === "error" ? "have the error" : "failed"} since${then}.`;
  }
  if (verdict === "improved") return stepAfterImproving(standing);
  if (standing.baselineLacksError && total(before) === 0)
    return "Add withError to the baseline: how many of its runs had the error.";
  if (total(before) === 0 || (verdict === "no-data" && total(after) > 0 && !standing.plan))
    return `Import older runs${standing.editable ? ", or record a baseline for the change" : ""}.`;
  if (before.failed === 0) {
    if (after.failed > 0) return "Look at the runs that failed since.";
    return subject === "error" && standing.editable && !standing.errorIsKnown
      ? "Check that the change's error is in the words of a failure."
      : null;
  }
  if (verdict === "not-improved" || leansWorse(standing))
    return after.failed > 0 ? "Keep the issue open, and look at the failures that remain." : null;
  return stepWhileUndecided(standing);
}

function stepAfterImproving({ subject, after, open, ended, fragile, otherFailures }: Standing): string | null {
  if (open) return ended ? null : "The runs support merging it. Watching goes on afterwards.";
  if (fragile && !ended) return "Keep the fix. Wait for a few more runs before closing the issue.";
  if (after.failed > 0) return "Keep the fix, and look at the failures that remain.";
  return subject === "error" && otherFailures > 0
    ? `Close its issue. ${plural(otherFailures, "run")} since failed with other errors.`
    : "Close the issue.";
}

function stepWhileUndecided(standing: Standing): string | null {
  const { subject, plan, open, ended, silentSince, editable } = standing;
  if (ended || showsNothing(standing) || !plan || isTooLong(plan.each, plan.days))
    return subject === "jobs" && editable
      ? "If it was meant to remove one error, name that as the change's error."
      : null;
  if (open === "runs-on-pull") return "Rerun the job on the PR.";
  if (open) return "Wait for the merge: its jobs do not run on PRs.";
  return silentSince === null
    ? "Wait for more runs."
    : `Sync or import newer runs: the newest that is stored is from ${formatDate(silentSince)}.`;
}

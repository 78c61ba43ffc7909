import { formatDate, plural } from "@/lib/base/format";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import { listInWords } from "./outlook-words";
import {
  branchesThatAre,
  isUnsettled,
  leansWorse,
  onBranchBehind,
  showsNothing,
  type ToldVerdict,
} from "./told-verdict";

const IMPORT_TESTS = "If the imported runs' tests can still be had, import them too.";

/** The one thing to do about a change, or `null` if there is none. */
export function nextStepOf(told: ToldVerdict): string | null {
  const step = stepOf(told);
  if (told.untoldRuns === 0 || !isUnsettled(told)) return step;
  return told.answer === "no-data" || !step ? IMPORT_TESTS : `${step} ${IMPORT_TESTS}`;
}

function stepOf(told: ToldVerdict): string | null {
  const { subject, answer, before, after, open, ended, laterStretch } = told;
  const verdict = VERDICT_OF[answer];
  if (answer === "untested" || (verdict === "improved" && told.stoppedTests.length > 0))
    return "Run the tests that stopped again, and keep the issue open until then.";
  if (answer === "replaced") return "Keep the issue open, and look at the error that took its place.";
  if (told.behind) return `Keep the issue open, and look at the failures that remain ${onBranchBehind(told.behind)}.`;
  if (told.doubt) return "Keep the issue open, and look at that other error.";
  if (told.reverts.some(({ isOwn }) => isOwn) && (verdict === "improved" || answer === "came-back"))
    return "Keep the issue open, and look at why it was reverted.";
  if (answer === "came-back") return "Find what changed when it came back.";
  if (verdict !== "improved" && laterStretch?.verdict === "improved")
    return "Look at what else changed when it got better.";
  if (told.looseEnds.length > 0 && verdict !== "regressed" && verdict !== "no-data")
    return `${verdict === "improved" ? "Keep the issue open, and look" : "Look"} at the jobs or backports that are named here.`;
  if (verdict === "regressed") {
    if (told.restsOnOwnPull)
      return "Look at the errors: this rests on the PR's own runs, which may be of earlier revisions.";
    if (ended && open) return null;
    const then = open ? " before merging" : told.gap || ended || told.earlyShiftAt ? "" : ", and consider a revert";
    return `Look at the runs that ${subject ? "have the error" : "failed"} since${then}.`;
  }
  if (verdict === "improved") return stepAfterImproving(told);
  if (told.baselineLacksError && before.runs === 0)
    return "Add withError to the baseline: how many of its runs had the error.";
  if (before.runs === 0 || (answer === "no-data" && after.runs > 0 && !told.plan))
    return `Import older runs${told.editable ? ", or record a baseline for the change" : ""}.`;
  if (before.hits === 0) {
    if (after.hits > 0) return "Look at the runs that failed since.";
    return subject && told.editable && told.errorIds.length === 0
      ? "Check that the change's error is in the words of a failure."
      : null;
  }
  if (verdict === "not-improved" || leansWorse(told))
    return after.hits > 0 ? "Keep the issue open, and look at the failures that remain." : null;
  return stepWhileUndecided(told);
}

/** An issue is to be closed only once its error's state is "gone". */
function stepAfterImproving(told: ToldVerdict): string | null {
  const { subject, answer, after, open, ended, fragile, otherFailures, state } = told;
  if (open) return ended ? null : "The runs support merging it. Watching goes on afterwards.";
  const [lacking, picked] = [branchesThatAre(told, "needs-backport"), branchesThatAre(told, "fixing")];
  if (lacking.length > 0) return `Cherry-pick the fix to ${listInWords(lacking)}, and keep the issue open.`;
  if (fragile && !ended) return "Keep the fix. Wait for a few more runs before closing the issue.";
  if (after.hits > 0 || answer === "rarer") return "Keep the fix, and look at the failures that remain.";
  if (!subject) return "Close the issue.";
  if (state === "fixing")
    return `Keep the issue open until the PR ${picked.length > 0 ? `for ${listInWords(picked)} ` : ""}has merged.`;
  if (state === "verifying")
    return `Keep the issue open until ${listInWords(branchesThatAre(told, "verifying")) || "every branch"} has shown it too.`;
  if (state !== "gone") return "Keep the issue open: the error's page says where it stands now.";
  return otherFailures > 0
    ? `Close its issue. ${plural(otherFailures, "run")} since failed with other errors.`
    : "Close the issue.";
}

function stepWhileUndecided(told: ToldVerdict): string | null {
  const { subject, answer, plan, open, silentSince, editable, after } = told;
  if (answer === "undecided" || showsNothing(told) || (answer === "no-data" && !plan))
    return !subject && editable ? "If it was meant to remove one error, name that as the change's error." : null;
  if (open === "runs-on-pull") return "Rerun the job on the PR.";
  if (open) return "Wait for the merge: its jobs do not run on PRs.";
  if (silentSince !== null)
    return `Sync or import newer runs: the newest that is stored is from ${formatDate(silentSince)}.`;
  return after.unreached > after.runs + 1
    ? "Mend what stops the runs from getting there, and wait for more."
    : "Wait for more runs.";
}

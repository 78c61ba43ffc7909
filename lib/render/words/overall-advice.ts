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

const LOOSE_ENDS = "the jobs or backports that are named here";
const IMPORT_TESTS = "If the imported runs' tests can still be had, import them too.";

/** The one thing to do about a change, or `null` if there is none. */
export function nextStepOf(told: ToldVerdict): string | null {
  const step = stepOf(told);
  if (told.untoldRuns === 0 || !isUnsettled(told)) return step;
  return told.answer === "no-data" || !step ? IMPORT_TESTS : `${step} ${IMPORT_TESTS}`;
}

/** Whether to reopen a closed issue rests on all of an error's fixes, so that is left to the error's page. */
const lookAt = ({ isIssueClosed }: ToldVerdict, what: string) =>
  `${isIssueClosed ? "Look" : "Keep the issue open, and look"} at ${what}.`;
const waitUntil = ({ isIssueClosed }: ToldVerdict, what: string) =>
  `${isIssueClosed ? "Wait" : "Keep the issue open"} until ${what}.`;

function stepOf(told: ToldVerdict): string | null {
  const { subject, answer, before, after, open, ended, laterStretch } = told;
  const verdict = VERDICT_OF[answer];
  if (told.relandedBy !== null) return `Look at #${told.relandedBy}, which landed it again.`;
  if (answer === "untested" || (verdict === "improved" && told.stoppedTests.length > 0))
    return `Run the tests that stopped again${told.isIssueClosed ? "" : ", and keep the issue open until then"}.`;
  if (answer === "replaced") return lookAt(told, "the error that took its place");
  if (told.behind) return lookAt(told, `the failures that remain ${onBranchBehind(told.behind)}`);
  if (told.doubt) return lookAt(told, "that other error");
  if (told.reverts.some(({ isOwn }) => isOwn) && (verdict === "improved" || answer === "came-back"))
    return lookAt(told, "why it was reverted");
  if (answer === "came-back") return "Find what changed when it came back.";
  if (verdict !== "improved" && laterStretch?.verdict === "improved")
    return "Look at what else changed when it got better.";
  if (told.looseEnds.length > 0 && verdict !== "regressed" && verdict !== "no-data")
    return verdict === "improved" ? lookAt(told, LOOSE_ENDS) : `Look at ${LOOSE_ENDS}.`;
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
    return after.hits > 0 ? lookAt(told, "the failures that remain") : null;
  return stepWhileUndecided(told);
}

/** An issue is to be closed only once its error's state is "gone". */
function stepAfterImproving(told: ToldVerdict): string | null {
  const { subject, answer, after, open, ended, fragile, otherFailures, state, isIssueClosed } = told;
  if (open) return ended ? null : "The runs support merging it. Watching goes on afterwards.";
  const [lacking, picked] = [branchesThatAre(told, "needs-backport"), branchesThatAre(told, "fixing")];
  if (lacking.length > 0)
    return `Cherry-pick the fix to ${listInWords(lacking)}${isIssueClosed ? "" : ", and keep the issue open"}.`;
  if (fragile && !ended)
    return `Keep the fix. Wait for a few more runs${isIssueClosed ? "" : " before closing the issue"}.`;
  if (after.hits > 0 || answer === "rarer") return "Keep the fix, and look at the failures that remain.";
  const close = isIssueClosed ? "Leave the issue closed." : "Close the issue.";
  if (!subject) return close;
  if (state === "fixing")
    return waitUntil(told, `the PR ${picked.length > 0 ? `for ${listInWords(picked)} ` : ""}has merged`);
  if (state === "verifying")
    return waitUntil(told, `${listInWords(branchesThatAre(told, "verifying")) || "every branch"} has shown it too`);
  if (state !== "gone")
    return `${isIssueClosed ? "The" : "Keep the issue open: the"} error's page says where it stands now.`;
  return otherFailures > 0
    ? `${isIssueClosed ? close : "Close its issue."} ${plural(otherFailures, "run")} since failed with other errors.`
    : close;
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

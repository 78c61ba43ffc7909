import type { ErrorDetail } from "@/lib/contracts/errors";
import type { IssueReport, LeadingFix } from "@/lib/contracts/life";
import { formatDate, plural } from "@/lib/base/format";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { isOpenState } from "@/lib/judge/life/state";
import type { Answer } from "@/lib/judge/verdict/answer";
import { ANSWER_WORDS } from "./answer-words";
import { githubDoubt, STATE_NAMES } from "./board-words";
import { outageRunsInWords, sharedBreakageInWords } from "./cost-words";
import { listInWords } from "./outlook-words";
import { hitRunsInWords, hitsInWords } from "./overall-words";
import { nameOfFix } from "./shared-words";
import { branchesThatAre } from "./told-verdict";

/** Why an issue belongs, or may belong, to an error. */
export const REASON_WORDS: Record<IssueReport["reason"], string> = {
  config: "The config names it.",
  page: "It links this page.",
  triage: "Its Triage link matches this error.",
  "similar-triage": "Its Triage link matches, but may mean another error.",
  run: "It links a run that had this error.",
  text: "It quotes this error.",
  test: "It names a test that failed with this error.",
};

/** A fix's counts, which are those of its verdict. Runs without it may come after its merge, on a branch that got it late. */
export function fixCountsInWords(fix: LeadingFix): string | null {
  const { before, after } = fix;
  if (!before || !after || before.runs === 0) return null;
  const withIt =
    after.runs > 0
      ? `${hitsInWords(after)} with it`
      : after.unreached > 0
        ? "no run with it got that far"
        : "nothing has run with it";
  return `in ${hitRunsInWords(before)} without ${nameOfFix(fix)}, and ${withIt}`;
}

function restOf(error: ErrorDetail): string {
  const { state, fix, failingIn, story, firstSeenEver, lastSeenEver } = error;
  const failing =
    failingIn.length > 0 &&
    `has failed each of the latest runs of ${failingIn.length > 1 ? plural(failingIn.length, "job") : failingIn[0]}`;
  const last = formatDate(lastSeenEver);
  const lately = failing || `was last seen on ${last}`;
  if (state === "new") {
    const first = formatDate(firstSeenEver);
    // With no clean run before it, the error may be older than its first hit.
    const began = error.onset && !error.onset.lastClean ? "was first seen" : "began";
    return `it ${began} on ${first}, and ${failing || (first === last ? "has not been seen since that day" : lately)}`;
  }
  const wasReverted = story.some(({ kind }) => kind === "fix-reverted");
  const unfixed = fix ? "no fix has reached it there" : wasReverted ? "its fix was reverted" : "no fix is known";
  if (state === "quiet") return `it has not been seen since ${last}, though ${unfixed}`;
  if (state === "active") return `it ${lately}, and ${unfixed}`;
  const returnedAt = story.findLast(({ kind }) => kind === "returned")?.at;
  const again = returnedAt ? ` on ${formatDate(returnedAt)}` : "";
  const why = wasReverted ? `and ${unfixed}` : "after its issue was closed";
  if (!fix) return `it was seen again${again}, ${why}${failing ? `, and ${failing}` : ""}`;
  if (state === "fixing") return `it ${lately}, and ${nameOfFix(fix)} says that it fixes it`;
  const counts = fixCountsInWords(fix);
  const withCounts = (said: string) => (counts ? `${said}; it was ${counts}` : said);
  if (state === "gone") return counts ? `it was ${counts}` : `${nameOfFix(fix)} worked`;
  if (state === "needs-backport") {
    const gone = branchesThatAre(error, "gone");
    const lacking = `${nameOfFix(fix)} has not reached ${listInWords(branchesThatAre(error, "needs-backport"))}`;
    return gone.length > 0 ? `it is gone on ${listInWords(gone)}, but ${lacking}` : lacking;
  }
  if (state === "verifying") {
    const where =
      fix.answer === "gone" ? ` on ${listInWords(branchesThatAre(error, "verifying")) || "every branch"}` : "";
    return withCounts(
      fix.answer === "untested"
        ? `its tests no longer run, so ${nameOfFix(fix)} is not shown to work`
        : `${nameOfFix(fix)} is not yet shown to work${where}`,
    );
  }
  if (state === "returned")
    return `${nameOfFix(fix)} held until it was seen again${again}${failing ? `, and it ${failing}` : ""}`;
  if (fix.answer === "replaced") return withCounts(`another error has taken its place since ${nameOfFix(fix)}`);
  if (fix.answer === "gone") return `${nameOfFix(fix)} ended it in the jobs that it is judged on, but it ${lately}`;
  return withCounts(
    `${nameOfFix(fix)} ${fix.answer === "rarer" ? "made it rarer, but" : "did not end it, and"} it ${lately}`,
  );
}

const HOW_IT_PERSISTS: Answer[] = ["replaced", "rarer", "still-happening", "more-frequent"];

/** An error that persists has its fix's own word for how, so that its page and the change's say the same. */
export const stateInWords = ({ state, fix }: Pick<ErrorDetail, "state" | "fix">): string =>
  state === "persists" && fix?.answer && HOW_IT_PERSISTS.includes(fix.answer)
    ? ANSWER_WORDS[fix.answer]
    : STATE_NAMES[state];

const UNEXPLAINED =
  "Nothing says why these runs failed, so they need have no cause in common. Open one to read its log.";

/** Where an error stands, whichever job or dates are shown. `summary` opens with `headline`. */
export function lifeInWords(error: ErrorDetail): { headline: string; summary: string } {
  if (isUnexplained(error.id)) return { headline: "", summary: UNEXPLAINED };
  const headline = stateInWords(error);
  return { headline, summary: `${headline}: ${restOf(error)}.` };
}

const unfixedInWords = ({ state, unfixedBranches: branches }: ErrorDetail): string | null =>
  branches.length > 0 && state !== "needs-backport"
    ? `No fix is known to have reached ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(branches)}, which had it too.`
    : null;

/** Says that there is no issue only where GitHub has told all of them. */
export function noIssueInWords({ github, issues }: ErrorDetail): string | null {
  const hasLinked = issues.some(({ match }) => match === "linked");
  if (github.status === "off") return hasLinked ? null : "No issues are read for these jobs, so it may have one.";
  return githubDoubt(github) ?? (hasLinked ? null : "No flake or failing-test issue is linked to it.");
}

/** What else a reader should know of where an error stands. */
export function lifeNotes(error: ErrorDetail): string[] {
  const { id, sharedBreakage, onset, state } = error;
  if (isUnexplained(id)) return [];
  const isMystery = sharedBreakage && (onset?.kind ?? "unknown") === "unknown" && isOpenState(state);
  return [
    unfixedInWords(error),
    outageRunsInWords(error.outageRuns),
    isMystery && `${sharedBreakageInWords(sharedBreakage)} Look for something that they share.`,
  ].filter((note) => typeof note === "string");
}

export const firstSeenInWords = ({ firstSeenEver }: ErrorDetail): string =>
  `First seen on ${formatDate(firstSeenEver)}.`;

export const NOT_OVER = "It is not over: reopen its issue, or file another.";

import type { ErrorDetail } from "@/lib/contracts/errors";
import type { IssueReport, LeadingFix } from "@/lib/contracts/life";
import { formatCount, formatDate, plural } from "@/lib/base/format";
import { STATE_NAMES } from "./board-words";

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

const nameOf = ({ pull, title }: LeadingFix) => (pull ? `#${pull}` : `"${title}"`);

/** `when` names the fix. */
function countsOf({ before, after }: LeadingFix, when: string): string | null {
  if (!before || !after || before.runs === 0) return null;
  const since = after.runs === 0 ? "nothing has run" : `in ${formatCount(after.hits)} of ${formatCount(after.runs)}`;
  return `it was in ${formatCount(before.hits)} of ${plural(before.runs, "run")} before ${when}, and ${since} since`;
}

function restOf({ state, fix, failingIn, story, firstSeenEver, lastSeenEver }: ErrorDetail): string {
  const failing =
    failingIn.length > 0 &&
    `has failed each of the latest runs of ${failingIn.length > 1 ? plural(failingIn.length, "job") : failingIn[0]}`;
  const last = formatDate(lastSeenEver);
  const lately = failing || `was last seen on ${last}`;
  if (state === "new") {
    const first = formatDate(firstSeenEver);
    return `it began on ${first}, and ${failing || (first === last ? "has not been seen since that day" : lately)}`;
  }
  if (state === "quiet") return `it has not been seen since ${last}, though no fix is known`;
  if (state === "active") return `it ${lately}, and no fix is known`;
  const returnedAt = story.findLast(({ kind }) => kind === "returned")?.at;
  const again = returnedAt ? ` on ${formatDate(returnedAt)}` : "";
  if (!fix) return `it was seen again${again}, after its issue was closed${failing ? `, and ${failing}` : ""}`;
  if (state === "fixing") return `it ${lately}, and ${nameOf(fix)} says that it fixes it`;
  if (state === "gone") return countsOf(fix, nameOf(fix)) ?? `${nameOf(fix)} worked`;
  if (state === "verifying")
    return [`${nameOf(fix)} is not yet shown to work`, countsOf(fix, "the fix")].filter(Boolean).join("; ");
  const hasHeld = story.some(({ kind, change }) => kind === "gone" && change === fix.change);
  return hasHeld
    ? `${nameOf(fix)} held until it was seen again${again}${failing ? `, and it ${failing}` : ""}`
    : `${nameOf(fix)} did not end it, and it ${lately}`;
}

/** Where an error stands, whichever job or dates are shown. `summary` opens with `headline`. */
export function lifeInWords(error: ErrorDetail): { headline: string; summary: string } {
  const headline = STATE_NAMES[error.state];
  return { headline, summary: `${headline}: ${restOf(error)}.` };
}

export const unfixedInWords = ({ unfixedBranches: branches }: ErrorDetail): string | null =>
  branches.length > 0
    ? `No fix is known to have reached ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(branches)}, which had it too.`
    : null;

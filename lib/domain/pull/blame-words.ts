import type { Cause, Finding } from "./blame";
import { formatCount, formatDate, plural } from "@/lib/base/format";
import type { Outcome } from "../run/run";

export const CAUSE_WORDS: Record<Cause, string> = {
  "known-flake": "Known flake",
  "broken-for-everyone": "Broken for everyone",
  "likely-this-pr": "Likely this PR",
  "cant-tell": "Can't tell",
};

/** The most pressing first. */
export const ADVICE = ["look", "rerun", "wait", "none"] as const;
export type Advice = (typeof ADVICE)[number];

export const ADVICE_WORDS: Record<Advice, string> = {
  look: "Look at your change",
  rerun: "Rerun",
  wait: "Wait",
  none: "All green",
};

const DOUBTS = {
  "no-trace": "The run left no failed test and no log that says why.",
  unseen: "Its error was seen nowhere else lately, but many flakes are new when they strike.",
  "partly-seen": "Some of its errors are known flakes, and some were seen nowhere else lately.",
  "one-other-pr": "Its error was seen on just one other PR, which may have had the same mistake.",
};

/** The evidence for a finding. */
export function findingInWords(finding: Finding): string {
  if (finding.cause === "broken-for-everyone") {
    const ending = finding.hasEnded ? " The job has passed since." : "";
    return `${plural(finding.failures, "run")} in a row failed without this PR, from ${formatDate(finding.since)}.${ending}`;
  }
  if (finding.cause === "likely-this-pr") {
    if (finding.why === "conflict") return "It has a merge conflict with its base.";
    const here = finding.why === "streak" ? "failures in a row here" : "failures here have the same error";
    return `${formatCount(finding.times)} ${here}, while ${formatCount(finding.othersPassed)} of ${plural(finding.othersRuns, "other run")} passed.`;
  }
  const cleared = finding.passedSince ? " The same revision has also passed." : "";
  if (finding.cause === "cant-tell") {
    const { why, othersPassed, othersRuns } = finding;
    const usual = ` The job failed in ${formatCount(othersRuns - othersPassed)} of ${plural(othersRuns, "other run")}.`;
    return DOUBTS[why] + (cleared || (othersRuns > 0 ? usual : ""));
  }
  const subject =
    finding.errors === 1 ? "This error hit" : `Each of its ${formatCount(finding.errors)} errors hit at least`;
  return `${subject} ${plural(finding.runs, "run")} elsewhere lately.${cleared}`;
}

/** What to do about a job whose newest run on the PR ended so. */
export function advise(outcome: Outcome, finding: Finding | undefined): { advice: Advice; adviceText: string } {
  const say = (advice: Advice, adviceText: string) => ({ advice, adviceText });
  if (outcome === "passed") return say("none", "It passed.");
  if (outcome === "running") return say("wait", "Wait: it is running.");
  if (!finding) return say("rerun", "Rerun it: it ended with no result.");
  if (finding.cause === "likely-this-pr")
    return say("look", finding.why === "conflict" ? "Rebase your change." : "Look at your change.");
  if (finding.cause === "broken-for-everyone")
    return finding.hasEnded ? say("rerun", "Rerun it.") : say("wait", "Wait: a rerun would fail too.");
  return say("rerun", finding.cause === "known-flake" ? "Rerun it." : "Rerun it: another result will say more.");
}

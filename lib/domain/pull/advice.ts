import type { Outcome } from "../run/run";
import type { Blame, Finding } from "./blame";

/** The most pressing first. */
export const ADVICE = ["look", "rerun", "wait", "none"] as const;
export type Advice = (typeof ADVICE)[number];

/** What an author can be told to do about one result, and the kind of advice that each is. */
export const ADVICE_OF = {
  rebase: "look",
  "look-at-change": "look",
  "look-at-change-then-wait": "look",
  "look-at-error-then-wait": "look",
  "look-into-run": "look",
  rerun: "rerun",
  "rerun-to-learn": "rerun",
  "rerun-for-result": "rerun",
  "queue-again": "rerun",
  "wait-for-outage": "wait",
  "wait-for-other-job": "wait",
  "wait-for-run": "wait",
  "wait-for-revision": "wait",
  "may-not-run": "none",
  passed: "none",
  "not-open": "none",
} as const satisfies Record<string, Advice>;
export type Step = keyof typeof ADVICE_OF;

/** After this many unexplained failures in a row, one more rerun will teach nothing. */
const ENOUGH_RERUNS = 3;

export const isOngoingOutage = (finding: Finding): boolean =>
  finding.cause === "broken-for-everyone" && !finding.hasEnded && !finding.isJobPassing;

/** What to do about a run that ended so, if it stands for its job on the PR's newest revision. */
export function advise(outcome: Outcome, blame: Blame | undefined): Step {
  if (outcome === "passed") return "passed";
  if (outcome === "running") return "wait-for-run";
  if (!blame) return "rerun-for-result";
  const { finding, errors } = blame;
  const isDown = errors.some((error) => isOngoingOutage(error.finding));
  if (finding.cause === "likely-this-pr")
    return finding.why === "conflict" ? "rebase" : isDown ? "look-at-change-then-wait" : "look-at-change";
  if (finding.cause !== "cant-tell") return isDown ? "wait-for-outage" : "rerun";
  if (finding.why === "after-failure") return finding.isWaiting ? "wait-for-other-job" : "rerun-to-learn";
  if (isDown) return "look-at-error-then-wait";
  return finding.why !== "may-be-outage" && finding.times >= ENOUGH_RERUNS ? "look-into-run" : "rerun-to-learn";
}

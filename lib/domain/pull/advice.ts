import type { Outcome } from "../run/run";
import type { Blame, Finding } from "./blame";

/** The most pressing first. */
export const ADVICE = ["look", "rerun", "wait", "none"] as const;
export type Advice = (typeof ADVICE)[number];

export const ADVICE_WORDS: Record<Advice, string> = {
  look: "Look at your change",
  rerun: "Rerun",
  wait: "Wait",
  none: "All green",
};

/** After this many unexplained failures in a row, one more rerun will teach nothing. */
const ENOUGH_RERUNS = 3;

export interface NextStep {
  advice: Advice;
  adviceText: string;
}

export const nextStep = (advice: Advice, adviceText: string): NextStep => ({ advice, adviceText });

const isOngoingOutage = (finding: Finding) => finding.cause === "broken-for-everyone" && !finding.hasEnded;

/** What to do about a run that ended so, if it is the newest on the PR. */
export function advise(outcome: Outcome, blame: Blame | undefined): NextStep {
  if (outcome === "passed") return nextStep("none", "It passed.");
  if (outcome === "running") return nextStep("wait", "Wait: it is running.");
  if (!blame) return nextStep("rerun", "Rerun it: it ended with no result.");
  const { finding, errors } = blame;
  const isDown = errors.some((error) => isOngoingOutage(error.finding));
  if (finding.cause === "likely-this-pr") {
    if (finding.why === "conflict") return nextStep("look", "Rebase your change.");
    return nextStep("look", `Look at your change.${isDown ? " Then wait for the outage to end." : ""}`);
  }
  if (finding.cause !== "cant-tell")
    return isDown ? nextStep("wait", "Wait: a rerun would fail too.") : nextStep("rerun", "Rerun it.");
  if (isDown)
    return nextStep("look", "Look at the error that the outage does not explain. Then wait for the outage to end.");
  if (finding.why !== "may-be-outage" && finding.times >= ENOUGH_RERUNS)
    return nextStep("look", "Look into the run itself: one more rerun is unlikely to settle it.");
  return nextStep("rerun", "Rerun it: another result will say more.");
}

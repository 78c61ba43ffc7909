import { formatPercent, formatShare, plural } from "@/lib/base/format";
import type { Readiness } from "@/lib/domain/pull/readiness";
import { passRate, type Counts } from "@/lib/stats/counts";

const HEADLINES = { yes: "Yes", no: "No", "not-yet": "Not yet" };

/** Whether a presubmit can become required, or stay so, by its first attempts. */
export const readinessInWords = (readiness: Readiness, attempts: Counts, target: number, isRequired: boolean) => ({
  answer: readiness.answer,
  headline: isRequired && readiness.answer === "not-yet" ? "Not shown" : HEADLINES[readiness.answer],
  reason: `${formatShare(attempts)} first attempts passed, or ${formatPercent(passRate(attempts)!)}. ${reasonOf(readiness, `the target of ${formatPercent(target)}`)}`,
});

function reasonOf(readiness: Readiness, goal: string): string {
  if (readiness.answer !== "not-yet")
    return readiness.answer === "yes"
      ? `Even at its likely worst, that reaches ${goal}.`
      : `Even at its likely best, that is below ${goal}.`;
  switch (readiness.why) {
    case "stopped":
      return "The job has stopped running, so that says little about it today.";
    case "failing":
      return "But it is failing now.";
    case "no-result":
      return "But its latest runs have no result.";
    case "worse-lately":
      return `That reaches ${goal}, but only ${formatShare(readiness.lately)} passed in the last 30 days.`;
    case "below":
      return `That is below ${goal}, though chance could explain it.`;
    case "few-runs":
      return `${plural(readiness.passes, "more pass", "more passes")} in a row would show that it reaches ${goal}.`;
    case "too-close":
      return `That is too close to ${goal} to tell.`;
  }
}

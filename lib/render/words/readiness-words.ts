import { formatPercent, formatShare, plural } from "@/lib/base/format";
import type { Readiness } from "@/lib/domain/pull/readiness";

const HEADLINES = { yes: "Yes", no: "No", "not-yet": "Not yet" };

/** Whether a presubmit can become required. The reason follows a sentence that gives its rate. */
export const readinessInWords = (readiness: Readiness, target: number) => ({
  answer: readiness.answer,
  headline: HEADLINES[readiness.answer],
  reason: reasonOf(readiness, `the target of ${formatPercent(target)}`),
});

function reasonOf(readiness: Readiness, goal: string): string {
  if (readiness.answer !== "not-yet")
    return readiness.answer === "yes"
      ? `Even at its likely worst, that reaches ${goal}.`
      : `Even at its likely best, that is below ${goal}.`;
  switch (readiness.why) {
    case "stopped":
      return "The job has stopped running, so that says little about it today.";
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

import { formatCount, formatDuration, plural } from "@/lib/base/format";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { CHECKS, JobComparison } from "@/lib/contracts/comparison";
import { sentences } from "./shared-words";

export const CHECK_WORDS: Record<(typeof CHECKS)[number], string> = {
  "ignoring-shifts": "ignoring shifts in the rate",
  "first-attempts": "counting only each revision's first attempt",
  "without-own-pull": "leaving out the change's own PR",
  "merged-revisions": "counting only revisions that went on to merge",
};

export function driftInWords({ splits, asStrong, decisive }: Breakdown["drift"]): string {
  if (splits === 0) return "The job has too few runs to tell how much its rate drifts by itself.";
  return `Of ${plural(splits, "arbitrary split")} of this job's own history, ${asStrong || "none"} ${asStrong > 1 ? "look" : "looks"} as strong as this one, and ${decisive || "none"} would be called improved or regressed.`;
}

export function durationsInWords({
  before: { medianSeconds: before },
  after: { medianSeconds: after },
}: Breakdown["durations"]): string | null {
  if (before === null || after === null) return null;
  const difference =
    Math.abs(after - before) < 0.02 * before
      ? "about the same"
      : `${formatDuration(Math.abs(after - before))} ${after > before ? "longer" : "shorter"}`;
  return `A pass took ${formatDuration(before)} before and ${formatDuration(after)} after, at the median: ${difference}.`;
}

const PLACING_WORDS: Record<JobComparison["placedBy"], string> = {
  pull: "Runs on the PR are after, and all others before.",
  ancestry: "A run is after if the commit that it tested contains the change.",
  "start-time": "Runs are placed by when they started, since no commit's ancestry is known.",
};

/** How a job's runs were given their sides. */
export const placingInWords = ({ placedBy, placedByTime, branch, pulls }: JobComparison): string =>
  sentences(
    PLACING_WORDS[placedBy],
    placedBy === "ancestry" &&
      placedByTime > 0 &&
      `For ${plural(placedByTime, "run")} GitHub has not said, so the start decides.`,
    branch && `Only the ${branch} branch counts.`,
    pulls &&
      `The runs before come from ${plural(pulls.before, "PR")}, and those after from ${formatCount(pulls.after)}.`,
  );

export const otherJobsInWords = (moved: number, compared: number): string =>
  compared === 0
    ? "No other job of this repo has runs on both sides."
    : `${moved || "None"} of the repo's ${plural(compared, "other job")} moved at the same time.`;

export const NO_LATER_SHIFT = "The rate has not shifted again.";

import { formatDate } from "@/lib/base/format";
import type { Obstacle } from "@/lib/judge/verdict/obstacle";

const MOST_BRANCHES = 5;

export interface ObstacleWords {
  headline: string;
  reason: string;
  remedy: string;
}

export function obstacleInWords(obstacle: Obstacle): ObstacleWords {
  if (obstacle.kind === "other-branch") {
    const stored = new Intl.ListFormat("en-GB").format(obstacle.stored.slice(0, MOST_BRANCHES));
    return {
      headline: "Other branch",
      reason: `the change is on ${obstacle.branch}, and the stored runs are on ${stored}`,
      remedy: "Correct the change's branch or, if it was cherry-picked, list that under its backports.",
    };
  }
  if (obstacle.kind === "future") {
    return {
      headline: "Can't judge",
      reason: `its mergedAt, ${formatDate(obstacle.at)}, is in the future`,
      remedy: "Correct the change's mergedAt, or leave it out until the PR merges.",
    };
  }
  const [why, remedy] =
    obstacle.kind === "not-found"
      ? ["GitHub knows no such PR", "Check the PR's number. A private repo needs GITHUB_TOKEN."]
      : ["GitHub has not answered for it", "The next sync asks GitHub again. Or add mergedAt to the change."];
  const reason = `${obstacle.repo}#${obstacle.pull} could not be looked up: ${why}, so whether and when it merged is unknown`;
  return { headline: "Can't judge", reason, remedy };
}

export function noJobsInWords({ jobs, repo }: { jobs: readonly string[]; repo?: string }): ObstacleWords {
  return {
    headline: "No data",
    reason: `no stored job ${jobs.length > 0 ? `matches ${jobs.join(" or ")}` : `runs on ${repo}`}`,
    remedy: `Run "flakeproof sync", and check the change's ${jobs.length > 0 ? "jobs" : "repo"}.`,
  };
}

import { formatDate } from "@/lib/base/format";
import type { Run } from "../run/run";
import { branchesIn } from "./series";
import { testsPull, type Split } from "./split";

/** Why a job cannot be judged as the change is declared. More runs would not help. */
export interface Obstacle {
  headline: string;
  reason: string;
  remedy: string;
}

export type Lookup = "unanswered" | "not-found";

export function lookupObstacle(lookup: Lookup, { repo, pull }: Pick<Split, "repo" | "pull">): Obstacle {
  const [why, remedy] =
    lookup === "not-found"
      ? ["GitHub knows no such PR", "Check the PR's number. A private repo needs GITHUB_TOKEN."]
      : ["GitHub has not answered for it", "The next sync asks GitHub again. Or add mergedAt to the change."];
  const reason = `${repo}#${pull} could not be looked up: ${why}, so whether and when it merged is unknown`;
  return { headline: "Can't judge", reason, remedy };
}

export function findObstacle(runs: readonly Run[], split: Split, lookup: Lookup | undefined, now: number) {
  // A PR's own runs can be judged without knowing what became of it.
  if (lookup && !runs.some((run) => testsPull(run, split))) return lookupObstacle(lookup, split);
  if (split.at !== null && split.at > now) {
    const reason = `its mergedAt, ${formatDate(split.at)}, is in the future`;
    return {
      headline: "Can't judge",
      reason,
      remedy: "Correct the change's mergedAt, or leave it out until the PR merges.",
    };
  }
  const branches = branchesIn(runs, split.repo);
  if (!split.branch || branches.length === 0 || branches.includes(split.branch)) return null;
  return {
    headline: "Other branch",
    reason: `the change is on ${split.branch}, and the stored runs are on ${new Intl.ListFormat("en-GB").format(branches.slice(0, 5))}`,
    remedy: "Correct the change's branch or, if it was cherry-picked, list that under its backports.",
  } satisfies Obstacle;
}

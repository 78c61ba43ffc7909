import type { HistoryRun } from "@/lib/domain/run/history";
import { branchesIn } from "./choose-series";
import { testsPull, type Split } from "./split";

/** Why a job cannot be judged as the change is declared. More runs would not help. */
export type Obstacle =
  | { kind: NonNullable<Split["lookup"]>; repo?: string; pull?: number }
  | { kind: "future"; at: number }
  | { kind: "other-branch"; branch: string; stored: string[] };

export function findObstacle(runs: readonly HistoryRun[], split: Split): Obstacle | null {
  const { lookup, repo, pull, at, branch } = split;
  // A PR's own runs can be judged without knowing what became of it.
  if (lookup && !runs.some((run) => testsPull(run, split))) return { kind: lookup, repo, pull };
  if (at !== null && split.isAhead) return { kind: "future", at };
  const stored = branchesIn(runs, repo);
  return !branch || stored.length === 0 || stored.includes(branch) ? null : { kind: "other-branch", branch, stored };
}

export const ONSET_KINDS = ["pull", "suspects", "outside", "long-standing", "unknown"] as const;
export type OnsetKind = (typeof ONSET_KINDS)[number];

/** Why an onset is unknown. */
export type OnsetObstacle = "no-earlier-runs" | "one-hit" | "one-pull" | "no-commits" | "too-many";

export interface Tally {
  hits: number;
  clean: number;
}

/** A run that had the error, or that could have. */
export interface OnsetRun {
  runId: number;
  job: string;
  repo: string | null;
  branch: string | null;
  commit: string | null;
  at: number;
}

/** Where and when a change merged. */
export interface Merge {
  branch: string | null;
  pull: number | null;
  commit: string;
  at: number;
}

/** A PR, or a commit that was pushed without one. */
export interface Suspect extends Merge {
  repo: string;
  title: string;
  chance: number;
  /** The runs that hold it, and the others. */
  exposed: Tally;
  others: Tally;
  /** Those of the runs that hold it that ran on its last revision, before the merge. */
  own: Tally;
  /** Its cherry-picks. With `brought`, the error first came to that branch after one. */
  picks: (Merge & { brought: boolean })[];
  /** The failing file, if it touches that. */
  touches: string | null;
  /** Every commit that carries it. */
  commits: string[];
  /** With `confirms`, the error ended there. */
  revert: (Merge & { confirms: boolean; clean: number }) | null;
}

/** One branch around the onset. A merge's `suspect` is a place among the suspects. */
export interface Lane {
  repo: string | null;
  branch: string | null;
  runs: { job: string; buildId: string; at: number; isHit: boolean }[];
  merges: (Omit<Merge, "branch"> & { suspect: number | null })[];
}

/** How an error began, or came back. Nothing in it depends on the clock. */
export interface OnsetJudgement {
  kind: OnsetKind;
  obstacle: OnsetObstacle | null;
  isReturn: boolean;
  firstHit: OnsetRun;
  /** In the first hit's job and branch, if they have one. */
  lastClean: OnsetRun | null;
  /** The runs that were weighed, before the first hit and from it on. */
  before: Tally;
  since: Tally;
  /** `null` if nothing was weighed. */
  chances: { pulls: number; outside: number; longStanding: number } | null;
  /** Likeliest first. */
  suspects: Suspect[];
  /** How many changes hold 95% of the changes' share. */
  suspectCount: number;
  /** The branches on which a job first had it on the very commit on which it had last been clean. */
  sameCommit: { branch: string | null; commit: string }[];
  /** The one PR whose runs have had it, if no others have. */
  onlyPull: number | null;
  /** For each job and branch, the IDs of the runs up to its first hit, the last of which is that hit. */
  approaches: number[][];
  lanes: Lane[];
}

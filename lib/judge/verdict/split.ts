import { DAY } from "@/lib/base/time";
import type { Counts } from "@/lib/stats/counts";
import { isSameRepo, type Revision } from "@/lib/domain/run/run";

/** How far a side reaches from its own run that is nearest to the change. */
export const SIDE_REACH = 90 * DAY;

/** Another change to the same job. */
export interface OtherChange {
  id: string;
  title: string;
  at: number;
}

export type Revert = Omit<OtherChange, "title"> & { pull: number };

/** A change or a note. A note has no ID. */
export interface Happening {
  id: string | null;
  title: string;
  at: number;
}

/** Counts with a source, which stand in for a before side that has no stored run. */
export interface Baseline extends Counts {
  withError?: number;
  from: number;
  to: number;
  source: string;
}

/** What divides a job's runs in two: a declared change, or just a moment. */
export interface Split {
  /** When it took effect; `null` for a PR that is not merged. */
  at: number | null;
  repo?: string;
  pull?: number;
  branch?: string;
  /** The branch was asked for, so it limits even a periodic. */
  onlyBranch?: boolean;
  /** When any job first ran a revision of the PR that held the fix, where earlier ones did not. */
  fixRanAt?: number;
  /** The PR was closed without being merged. */
  abandoned?: boolean;
  /** Whether a commit of the repo contains the change, where that is known. */
  ancestry?: ReadonlyMap<string, boolean>;
  /** The job's other declared changes, each with its branch if it names one. */
  otherChanges?: readonly (OtherChange & { branch?: string })[];
  /** The change's revert, which ends the after side however soon it came. */
  revert?: Revert;
  /** Why nothing is known of its PR's merge. */
  lookup?: "unanswered" | "not-found";
  /** Its time has not come yet. */
  isAhead?: boolean;
  baseline?: Baseline;
  outages?: readonly { from: number; to: number }[];
  from?: number;
  to?: number;
  asOf?: number;
}

export function testsPull(run: Readonly<Revision>, { repo, pull }: Pick<Split, "repo" | "pull">): boolean {
  return pull !== undefined && (run.pull === pull || run.batch.includes(pull)) && isSameRepo(run.repo, repo);
}

import { groupBy } from "@/lib/base/collections";
import { isStale } from "../run/job-summary";
import type { JobType, Outcome } from "../run/run";

export interface TrackRun {
  runId: number;
  at: number;
  outcome: Outcome;
  pull: number | null;
  /** What failed it, without the errors of tests that passed in the end. */
  errorIds: readonly string[];
}

/** A job's latest runs on one branch: the branch's own runs or, if there are none, those of its PRs. */
export interface Track {
  job: string;
  type: JobType;
  synthetic: boolean;
  repo: string | null;
  branch: string | null;
  isOfPulls: boolean;
  /** A periodic that has since moved to another branch. */
  hasMoved: boolean;
  /** The starts of a periodic's runs on the branches that it has left for this one, oldest first. */
  earlierStarts: number[];
  /** Oldest first. There is at least one, and a streak of failures is never cut short. */
  runs: TrackRun[];
}

const PACE_RUNS = 30;

export const newestOf = (tracks: readonly Track[]): number =>
  tracks.reduce((newest, { runs }) => Math.max(newest, runs.at(-1)!.at), 0);

/** Measured against the newest run of any job, and not the clock, so that old data still makes a board. */
export function hasStopped({ type, isOfPulls, hasMoved, earlierStarts, runs }: Track, newestAt: number): boolean {
  const starts = [...earlierStarts, ...runs.slice(-PACE_RUNS).map(({ at }) => at)].slice(-PACE_RUNS);
  return hasMoved || isStale(isOfPulls ? "presubmit" : type, starts, newestAt);
}

/** Finds the branch on which a periodic runs now, for a track of it that has stopped. `null` if the job has stopped too. */
export function moveFinder(tracks: readonly Track[]): (stopped: Track) => string | null {
  const newestAt = newestOf(tracks);
  const periodics = groupBy(
    tracks.filter(({ type, isOfPulls }) => type === "periodic" && !isOfPulls),
    ({ job }) => job,
  );
  return (stopped) => {
    const own = periodics.get(stopped.job) ?? [];
    const latest = own.find((track) => newestOf([track]) === newestOf(own));
    return latest && latest !== stopped && !stopped.isOfPulls && !hasStopped(latest, newestAt) ? latest.branch : null;
  };
}

const TRUNKS = ["main", "master"];
const byNumbers = new Intl.Collator("en", { numeric: true }).compare;
const rankOf = (branch: string | null) => (branch === null ? 2 : TRUNKS.includes(branch) ? 0 : 1);

/** The trunk, then the newest release first, then the runs that name no branch. */
export const branchOrder = (a: string | null, b: string | null): number =>
  rankOf(a) - rankOf(b) || byNumbers(b ?? "", a ?? "");

/** A branch's name holds no space. */
export const keyOfTrack = ({ job, branch }: Pick<Track, "job" | "branch">): string => `${branch ?? ""} ${job}`;

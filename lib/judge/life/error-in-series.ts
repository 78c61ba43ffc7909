/** With no hit after a split, the pooled evidence is at least half of one over this chance, so it reaches 20. */
const QUIET_CHANCE = 1 / 40;
/** A streak that a flake would give by chance less often than this is taken for a breakage. */
const FLAKE_CHANCE = 1 / 100;

/** One job's part in an error's absence. Its `runs` lie between the error's first and last failure, and `cleanRuns` after. */
export interface Silence {
  hits: number;
  runs: number;
  cleanRuns: number;
}

/** How a job's latest runs have gone: the last `streak` all failed with an error, after `earlierRuns` others. */
export interface Streak {
  hits: number;
  streak: number;
  earlierRuns: number;
}

/** An error in one job and branch. */
export interface ErrorInSeries extends Streak {
  job: string;
  repo: string | null;
  branch: string | null;
  firstAt: number;
  lastAt: number;
  hasEarlierRuns: boolean;
  /** By the error's failures in all jobs, and by those on this branch. */
  anywhere: Silence;
  onBranch: Silence;
  /** The starts of the runs that had it from a time on, oldest first. */
  hitsSince(from: number): number[];
}

/** Whether so long an absence would seldom come by chance. Clean runs of other jobs do not speak for the one that had
 * the error last. */
export const isQuiet = (jobs: readonly (Silence & { hadLast: boolean })[]): boolean =>
  jobs.some(({ hadLast, cleanRuns }) => hadLast && cleanRuns > 0) && chanceOfSilence(jobs) <= QUIET_CHANCE;

/** The chance that none of an error's hits fell on the clean runs, had nothing changed. Each job is taken by itself.
 * @example chanceOfSilence([{ hits: 3, runs: 3, cleanRuns: 3 }]) // 0.05, or 1 in C(6, 3) */
export function chanceOfSilence(jobs: readonly Silence[]): number {
  let chance = 1;
  for (const { hits, runs, cleanRuns } of jobs)
    for (let hit = 0; cleanRuns > 0 && hit < Math.min(hits, runs); hit++)
      chance *= (runs - hit) / (runs + cleanRuns - hit);
  return chance;
}

/** Whether an error fails a job every time, rather than now and then: no run has passed since it first came, or its
 * streak is too long for its earlier rate.
 * @example isBreakage({ hits: 13, streak: 3, earlierRuns: 20 }) // false: it had failed half the runs before */
export function isBreakage({ hits, streak, earlierRuns }: Streak): boolean {
  if (streak === hits) return streak >= 2;
  return streak >= 3 && ((hits - streak + 0.5) / (earlierRuns + 1)) ** streak < FLAKE_CHANCE;
}

import { DAY } from "@/lib/base/time";

export const ERROR_STATES = ["new", "active", "fixing", "verifying", "gone", "returned", "quiet"] as const;
export type ErrorState = (typeof ERROR_STATES)[number];

export const NEW_FOR = 7 * DAY;
/** With no hit after a split, the pooled evidence is at least half of one over this chance, so it reaches 20. */
const QUIET_CHANCE = 1 / 40;

/** An error in one job and branch. `runs` lie between its first and last failure anywhere, and `cleanRuns` after. */
export interface Course {
  hits: number;
  runs: number;
  cleanRuns: number;
}

export interface FixStanding {
  /** `null` while its PR is open. */
  mergedAt: number | null;
  isImproved: boolean;
  /** The branches that hold it, its own first. `null` is a branch that is not known. */
  branches: readonly (string | null)[];
  /** The branches of the runs that have both the fix and the error. */
  relapsedOn: readonly (string | null)[];
}

export interface ErrorFacts {
  firstAt: number;
  lastAt: number;
  /** The start of the newest run of any job. */
  newestAt: number;
  /** Whether the job in which it was first seen had run before. */
  hasEarlierRuns: boolean;
  courses: readonly (Course & { lastAt: number })[];
  /** Those that are open or merged, and not reverted. */
  fixes: readonly FixStanding[];
  /** When the last of its linked issues was closed as done; `null` if one is open, or none was. */
  issueClosedAt: number | null;
}

export function stateOfError({ fixes, firstAt, lastAt, ...facts }: ErrorFacts): ErrorState {
  const merged = fixes.filter(({ mergedAt }) => mergedAt !== null);
  const isOpen = merged.length < fixes.length;
  if (merged.some((fix) => isStillRelapsed(fix, merged))) return isOpen ? "fixing" : "returned";
  if (merged.length > 0) {
    // Where a fix did not hold, it is the one that supersedes it that must be shown to work.
    const proven = merged.filter(({ isImproved }) => isImproved);
    return proven.length > 0 && !merged.some((fix) => isStillRelapsed(fix, proven)) ? "gone" : "verifying";
  }
  if (isOpen) return "fixing";
  // Clean runs of other jobs do not speak for the job that had it last.
  const hasRunSince = facts.courses.some((course) => course.lastAt === lastAt && course.cleanRuns > 0);
  const isQuiet = hasRunSince && hasGoneQuiet(facts.courses);
  if (lastAt > (facts.issueClosedAt ?? Infinity) && !isQuiet) return "returned";
  if (facts.hasEarlierRuns && firstAt > facts.newestAt - NEW_FOR) return "new";
  return isQuiet ? "quiet" : "active";
}

/** A fix that did not hold is superseded by a later one for its own branch, or for the branch where it failed. */
export function isStillRelapsed({ mergedAt, branches, relapsedOn }: FixStanding, all: readonly FixStanding[]): boolean {
  const mended = all.flatMap((other) => ((other.mergedAt ?? 0) > (mergedAt ?? Infinity) ? other.branches : []));
  if (mended.includes(null) || mended.includes(branches[0] ?? null)) return false;
  return relapsedOn.some((branch) => (branch === null ? mended.length === 0 : !mended.includes(branch)));
}

export const hasGoneQuiet = (courses: readonly Course[]): boolean => chanceOfSilence(courses) <= QUIET_CHANCE;

/** The chance that none of an error's hits fell on the clean runs, had nothing changed. Each job is taken by itself.
 * @example chanceOfSilence([{ hits: 3, runs: 3, cleanRuns: 3 }]) // 0.05, or 1 in C(6, 3) */
export function chanceOfSilence(courses: readonly Course[]): number {
  let chance = 1;
  for (const { hits, runs, cleanRuns } of courses)
    for (let hit = 0; cleanRuns > 0 && hit < Math.min(hits, runs); hit++)
      chance *= (runs - hit) / (runs + cleanRuns - hit);
  return chance;
}

/** A streak that a flake would give by chance less often than this is taken for a breakage. */
const FLAKE_CHANCE = 1 / 100;

/** How a job's latest runs have gone: the last `streak` all failed with an error, after `earlierRuns` others. */
export interface Streak {
  hits: number;
  streak: number;
  earlierRuns: number;
}

/** Whether an error fails a job every time, rather than now and then: no run has passed since it first came, or its
 * streak is too long for its earlier rate.
 * @example isFailing({ hits: 13, streak: 3, earlierRuns: 20 }) // false: it had failed half the runs before */
export function isFailing({ hits, streak, earlierRuns }: Streak): boolean {
  if (streak === hits) return streak >= 2;
  return streak >= 3 && ((hits - streak + 0.5) / (earlierRuns + 1)) ** streak < FLAKE_CHANCE;
}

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
  /** The start of the latest run that has both the fix and the error. */
  lastRelapseAt: number | null;
}

export interface ErrorFacts {
  firstAt: number;
  lastAt: number;
  /** The start of the newest run of any job. */
  newestAt: number;
  /** Whether the job in which it was first seen had run before. */
  hasEarlierRuns: boolean;
  courses: readonly Course[];
  /** Those that are open or merged, and not reverted. */
  fixes: readonly FixStanding[];
  /** When the last of its linked issues was closed as done; `null` if one is open, or none was. */
  issueClosedAt: number | null;
}

export function stateOfError({ fixes, firstAt, lastAt, ...facts }: ErrorFacts): ErrorState {
  const merged = fixes.filter(({ mergedAt }) => mergedAt !== null);
  const isOpen = merged.length < fixes.length;
  if (merged.length > 0) {
    // A fix that did not hold is superseded by the next, and says nothing against it.
    const latest = merged.reduce((a, b) => (b.mergedAt! > a.mergedAt! ? b : a));
    if (latest.lastRelapseAt !== null) return isOpen ? "fixing" : "returned";
    return merged.some(({ isImproved, lastRelapseAt }) => isImproved && lastRelapseAt === null) ? "gone" : "verifying";
  }
  if (isOpen) return "fixing";
  const isQuiet = chanceOfSilence(facts.courses) <= QUIET_CHANCE;
  if (lastAt > (facts.issueClosedAt ?? Infinity) && !isQuiet) return "returned";
  if (facts.hasEarlierRuns && firstAt > facts.newestAt - NEW_FOR) return "new";
  return isQuiet ? "quiet" : "active";
}

/** The chance that none of an error's hits fell on the clean runs, had nothing changed. Each job is taken by itself.
 * @example chanceOfSilence([{ hits: 3, runs: 3, cleanRuns: 3 }]) // 0.05, or 1 in C(6, 3) */
export function chanceOfSilence(courses: readonly Course[]): number {
  let chance = 1;
  for (const { hits, runs, cleanRuns } of courses)
    for (let hit = 0; cleanRuns > 0 && hit < Math.min(hits, runs); hit++)
      chance *= (runs - hit) / (runs + cleanRuns - hit);
  return chance;
}

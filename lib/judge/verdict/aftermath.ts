import { bisect } from "@/lib/domain/run/presence";
import type { Counts } from "@/lib/stats/counts";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { PROVISIONAL_BELOW_RUNS, type Verdict } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import { against, countResults, decidePooled, jobCountsOf, sumSides, type Result, type Sides } from "./pool";

/** The other branches' runs prove a fix on one that had the error only once that has so many clean runs of its own. */
export const LEAST_CLEAN_RUNS = 3;

/** Every hit and clean run that has the change, in and past the side after. */
export interface Aftermath {
  before: readonly Counts[];
  results: readonly Result[];
  /** Each holds the jobs that share their sides. */
  groups: readonly (readonly number[])[];
  /** Each group's own results, and the stretches of them that came past its side. */
  ofGroups: { own: Result[]; stretches: ReturnType<typeof laterStretches> }[];
}

export function aftermathFrom(before: Counts[], results: Result[], groups: number[][]): Aftermath {
  const ofGroups = groups
    .map((jobs) => results.filter(({ job }) => jobs.includes(job)))
    .map((own) => ({ own, stretches: laterStretches(own) }));
  return { before, results, groups, ofGroups };
}

/** What came after a later declared change is to that one's credit. */
const isOwn = ({ entry }: Result) => entry.reason !== "other-change";
const isImproved = (before: readonly Counts[], after: readonly Result[]) =>
  decidePooled(against(before, after)) === "improved";

/** The run with which these clean runs first showed that the error was gone. */
export function findProof(before: readonly Counts[], clean: readonly Result[]): Result | undefined {
  return isImproved(before, clean)
    ? clean[bisect(clean.length, (last) => isImproved(before, clean.slice(0, last + 1)))]
    : undefined;
}

/** An error that was gone is back with its first hit. A branch on which it never went has no part in that. */
export function findFirstReturn({ before, results, groups }: Aftermath): { proof: Result; hit: Result } | null {
  let clean = groups;
  for (const hit of results) {
    const group = hit.passed ? undefined : clean.find((jobs) => jobs.includes(hit.job));
    if (!group) continue;
    const jobs = new Set(clean.flat());
    const proof = findProof(
      before,
      results.filter((one) => one.at < hit.at && jobs.has(one.job) && isOwn(one)),
    );
    const own = results.filter((one) => one.at < hit.at && group.includes(one.job));
    const hadIt = group.some((job) => before[job]!.failed > 0);
    if (proof && (clean.length === 1 || own.length >= (hadIt ? LEAST_CLEAN_RUNS : 0))) return { proof, hit };
    clean = clean.filter((one) => one !== group);
  }
  return null;
}

/** The steady stretches that came past a side after, each judged against that side. */
function laterStretches(results: readonly Result[]) {
  const side = countResults(results.filter(({ entry }) => entry.included));
  const later = results.filter(({ entry }) => !entry.included);
  return findSharedShifts(later).map((start, index, starts) => {
    const counts = countResults(later.slice(start, starts[index + 1]));
    return { first: later[start]!, counts, verdict: decideVerdict(side, counts) };
  });
}

/** What was only rarer is back once its rate has shifted up again. This gives the hit with which it last did. */
export function findLastRelapse({ ofGroups }: Aftermath): Result | undefined {
  const relapses = ofGroups.flatMap(({ own, stretches }) => {
    const start = stretches.findLast(
      ({ verdict }, index) => verdict === "regressed" && stretches[index - 1]?.verdict !== verdict,
    );
    return own.find(({ at, passed }) => start && at >= start.first.at && !passed) ?? [];
  });
  return relapses.sort((a, b) => a.at - b.at).at(-1);
}

/** Whether the runs since a return are themselves improved. */
export const hasHealed = ({ before, results }: Aftermath, hit: Result): boolean =>
  isImproved(
    before,
    results.filter((one) => one.at > hit.at && isOwn(one)),
  );

/** What came next, once the side after had ended. */
export interface LaterStretch {
  at: number;
  hits: number;
  runs: number;
  /** Of these runs against the side after. */
  verdict: Verdict;
}

/** The latest stretch past a side after. Where several jobs have one, it is the one that most runs are in. */
export function findLaterStretch({ ofGroups }: Aftermath): LaterStretch | null {
  const latest = ofGroups
    .flatMap(({ stretches }) => stretches.at(-1) ?? [])
    .map(({ first, counts, verdict }) => ({
      at: first.at,
      hits: counts.failed,
      runs: counts.passed + counts.failed,
      verdict,
    }));
  return latest.sort((a, b) => b.runs - a.runs)[0] ?? null;
}

/** Where the rate first shifted within a side after, as it can in one that went on until it was decided. */
export function findEarlyShift({ ofGroups }: Aftermath): number | null {
  const starts = ofGroups.flatMap(({ own }) => {
    const inSide = own.filter(({ entry }) => entry.included);
    return inSide[findSharedShifts(inSide)[1] ?? -1]?.at ?? [];
  });
  return starts.length > 0 ? Math.min(...starts) : null;
}

/** Whether a young verdict of "improved" would be undecided again after one hit, in any of its jobs. */
export function isFragile(sides: readonly Sides[], { results }: Aftermath): boolean {
  if (Math.max(sumSides(sides).after.runs, results.length) >= PROVISIONAL_BELOW_RUNS) return false;
  const jobs = sides.map(jobCountsOf);
  const withHitIn = (hit: unknown) =>
    jobs.map((job) => (job === hit ? { ...job, after: { ...job.after, failed: job.after.failed + 1 } } : job));
  return jobs.some((job) => job.before.failed > 0 && decidePooled(withHitIn(job)) !== "improved");
}

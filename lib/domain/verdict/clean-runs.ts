import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { DECISIVE_EVIDENCE, MAX_GREENS } from "@/lib/stats/thresholds";
import type { JobType } from "../run/run";
import { bisect } from "../run/presence";
import { daysPerRun, hasEnded, silentSince, withGreens } from "./outlook";
import { poolJobs, type Pool, type PoolMember } from "./pool";

/** Jobs whose pace is within this factor of the busiest one's can be waited for together. */
const SIMILAR_PACE = 3;

export interface CleanRuns {
  /** In each of these members. */
  each: number;
  members: number[];
  /** `null` where the pace is not known, or is up to whoever reruns the PR. */
  days: number | null;
}

/** The quickest way for runs without a hit to make the pooled verdict "improved", or `null` if there is none. */
export function planCleanRuns(
  members: readonly (PoolMember & { type: JobType })[],
  pool: Pool,
  clock: number,
): CleanRuns | null {
  const telling = members
    .map(({ placement, type }, member) => ({ member, placement, type, pace: daysPerRun(placement) }))
    .filter(({ member, placement }) => pool.shares[member]!.before.failed > 0 && !hasEnded(placement, clock));
  const open = preferring(
    preferring(telling, ({ placement, type }) => placement.merged || type === "presubmit"),
    ({ placement, type }) => silentSince(type, placement, clock) === null,
  );
  const busiest = Math.min(...open.map(({ pace }) => pace ?? Infinity));
  const busy = open.filter(({ pace }) => (pace ?? Infinity) <= SIMILAR_PACE * busiest);

  const plans = (busy.length < open.length ? [open, busy] : [open]).flatMap((jobs): CleanRuns | [] => {
    const chosen = jobs.map(({ member }) => member);
    const each = countCleanRuns(pool, chosen);
    if (each === null) return [];
    const slowest = Math.max(...jobs.map(({ pace, placement }) => (placement.merged ? pace : null) ?? Infinity));
    return { each, members: chosen, days: Number.isFinite(slowest) ? Number((each * slowest).toPrecision(3)) : null };
  });
  const isKept = ({ each, members: chosen }: CleanRuns) =>
    poolJobs(
      members.map((one, index) =>
        chosen.includes(index) ? { ...one, placement: withGreens(one.placement, each, clock) } : one,
      ),
    ).verdict === "improved";
  return plans.sort((a, b) => (a.days ?? Number.MAX_VALUE) - (b.days ?? Number.MAX_VALUE)).find(isKept) ?? null;
}

/** Those that fit or, if none does, all. */
function preferring<Item>(items: Item[], fits: (item: Item) => boolean): Item[] {
  return items.some(fits) ? items.filter(fits) : items;
}

function countCleanRuns({ shares }: Pool, chosen: readonly number[]): number | null {
  const isEnough = (runs: number) =>
    pooledEvidenceOfImprovement(
      shares.map(({ before, after }, member) => ({
        before,
        after: { failed: after.failed, passed: after.passed + (chosen.includes(member) ? runs : 0) },
      })),
    ) >= DECISIVE_EVIDENCE;
  return chosen.length > 0 && isEnough(MAX_GREENS) ? bisect(MAX_GREENS, isEnough) : null;
}

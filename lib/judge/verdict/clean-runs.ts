import { bisect } from "@/lib/domain/run/presence";
import type { JobType } from "@/lib/domain/run/run";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { DECISIVE_EVIDENCE, MAX_GREENS } from "@/lib/stats/thresholds";
import { daysPerRun, hasEnded, isSilent } from "./outlook";
import type { Placement } from "./placement";
import { jobCountsOf, type Sides } from "./pool";

/** Jobs whose pace is within this factor of the busiest one's can be waited for together. */
const SIMILAR_PACE = 3;

export interface CleanRuns {
  /** In each of these members. */
  each: number;
  members: number[];
  /** `null` where the pace is not known, or is up to whoever reruns the PR. */
  days: number | null;
}

interface Part extends Sides {
  placement: Placement;
  type: JobType;
}

/** The ways in which clean runs would make the pooled evidence decisive, quickest first. */
export function planCleanRuns(parts: readonly Part[], clock: number): CleanRuns[] {
  const telling = parts
    .map((part, member) => ({ ...part, member, pace: daysPerRun(part.placement) }))
    .filter(({ before, placement }) => before.hits > 0 && !hasEnded(placement, clock));
  const open = preferring(
    preferring(telling, ({ placement, type }) => placement.merged || type === "presubmit"),
    ({ placement, type }) => !isSilent(placement, type, clock),
  );
  const busiest = Math.min(...open.map(({ pace }) => pace ?? Infinity));
  const busy = open.filter(({ pace }) => (pace ?? Infinity) <= SIMILAR_PACE * busiest);

  const plans = (busy.length < open.length ? [open, busy] : [open]).flatMap((jobs): CleanRuns | [] => {
    const chosen = jobs.map(({ member }) => member);
    const each = countCleanRuns(parts, chosen);
    if (each === null) return [];
    const slowest = Math.max(...jobs.map(({ pace, placement }) => (placement.merged ? pace : null) ?? Infinity));
    return { each, members: chosen, days: Number.isFinite(slowest) ? Number((each * slowest).toPrecision(3)) : null };
  });
  return plans.sort((a, b) => (a.days ?? Number.MAX_VALUE) - (b.days ?? Number.MAX_VALUE));
}

/** Those that fit or, if none does, all. */
function preferring<Item>(items: Item[], fits: (item: Item) => boolean): Item[] {
  return items.some(fits) ? items.filter(fits) : items;
}

function countCleanRuns(parts: readonly Sides[], chosen: readonly number[]): number | null {
  const isEnough = (runs: number) =>
    pooledEvidenceOfImprovement(
      parts.map(jobCountsOf).map(({ before, after }, member) => ({
        before,
        after: { failed: after.failed, passed: after.passed + (chosen.includes(member) ? runs : 0) },
      })),
    ) >= DECISIVE_EVIDENCE;
  return chosen.length > 0 && isEnough(MAX_GREENS) ? bisect(MAX_GREENS, isEnough) : null;
}

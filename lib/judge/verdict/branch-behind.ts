import { distinct, groupBy } from "@/lib/base/collections";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { MAX_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { OWN_RUNS, type Member } from "./limits";
import { hasEnded } from "./outlook";
import { decidePooled, jobCountsOf, sumSides, type Sides } from "./pool";

/** A branch on which a fix is not shown to work, though the runs of all its branches together are improved. */
export interface BranchBehind extends Sides {
  /** `null` for the jobs of the change's own landing, where they name no branch or several. */
  branch: string | null;
  /** The sides leave out some of its jobs, which have no run after. */
  isPartial: boolean;
  /** Its runs show that the fix does not work there. Otherwise they leave it open. */
  hasFailed: boolean;
  ended: boolean;
}

/** One hit says nothing of a branch's rate. */
const LEAST_HITS = 2;

/** Whether the jobs have at least this share of the hits that their own rates before would give. */
function keepShare(jobs: readonly Sides[], share: number): boolean {
  const compared = jobs.filter(({ before }) => before.runs > 0);
  const expected = compared.reduce((sum, { before, after }) => sum + (before.hits * after.runs) / before.runs, 0);
  return expected > 0 && sumSides(compared).after.hits >= share * expected;
}

/** There are enough runs after to say that the hits are no rarer. */
export const goesOn = (jobs: readonly Sides[]): boolean => sumSides(jobs).after.runs >= OWN_RUNS && keepShare(jobs, 1);

/** A backport is other code on another base, so one branch proves nothing for another whose hits speak against that. They
 * do if they are no rarer, or if they are half as frequent and cut the pooled evidence to a fifth: "nothing changed here"
 * then explains them five times better than the effect that the fix had elsewhere. A branch with too few hits or runs
 * before to show that is held to half the rate of all the branches. `parts` are the jobs that count. */
export function findBranchBehind(parts: readonly (Member & Sides)[], evidence: number, clock: number) {
  const found = [...groupBy(parts, ({ landing }) => landing)].flatMap(([landing, all]): BranchBehind | [] => {
    const own = all.filter(({ after }) => after.runs > 0);
    const { before, after } = sumSides(own);
    if (all.length === parts.length || after.hits === 0) return [];
    const verdict = decidePooled(own.map(jobCountsOf));
    function speaksAgainst() {
      const isUsual = after.hits >= LEAST_HITS && keepShare([{ before: sumSides(parts).before, after }], 1 / 2);
      if (before.hits < LEAST_HITS) return isUsual;
      if (before.runs < OWN_RUNS && isUsual) return true;
      const elsewhere = pooledEvidenceOfImprovement(parts.filter((part) => part.landing !== landing).map(jobCountsOf));
      return keepShare(own, elsewhere >= MAX_EVIDENCE || evidence <= NO_EFFECT_EVIDENCE * elsewhere ? 1 / 2 : 1);
    }
    if (verdict === "improved" || (verdict !== "regressed" && !speaksAgainst())) return [];
    const [branch = null, ...others] = distinct(own.map(({ placement }) => placement.branch));
    return {
      ...{ before, after, isPartial: own.length < all.length },
      branch: others.length === 0 ? branch : null,
      hasFailed: after.hits >= LEAST_HITS && (verdict === "regressed" || verdict === "not-improved" || goesOn(own)),
      ended: all.every(({ placement }) => hasEnded(placement, clock)),
    };
  });
  return found.find(({ hasFailed }) => hasFailed) ?? found[0] ?? null;
}

import { distinct, groupBy } from "@/lib/base/collections";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { MAX_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { OWN_RUNS, type Member } from "./limits";
import { hasEnded } from "./outlook";
import { decidePooled, isNoRarer, jobCountsOf, sumSides, type Sides } from "./pool";

/** A branch on which a fix is not shown to work, though the runs of all its branches together are improved. */
export interface BranchBehind extends Sides {
  /** `null` for the jobs of the change's own landing, where they name no branch or several. */
  branch: string | null;
  /** Its runs show that the fix does not work there. Otherwise they leave it open. */
  hasFailed: boolean;
  ended: boolean;
}

/** One hit says nothing of a branch's rate. */
const LEAST_HITS = 2;

/** There are enough runs after to say that the hits are no rarer. */
export const goesOn = (sides: Sides): boolean => sides.after.runs >= OWN_RUNS && isNoRarer(sides);

/** A backport is other code on another base, so one branch proves nothing for another whose hits speak against that. They
 * do if they are no rarer, or if they are half as frequent and cut the pooled evidence to a fifth: "nothing changed here"
 * then explains them five times better than the effect that the fix had elsewhere. `parts` are the jobs that count. */
export function findBranchBehind(parts: readonly (Member & Sides)[], evidence: number, clock: number) {
  const found = [...groupBy(parts, ({ landing }) => landing)].flatMap(([landing, own]): BranchBehind | [] => {
    if (own.length === parts.length) return [];
    const sides = sumSides(own);
    const { before, after } = sides;
    const verdict = decidePooled(own.map(jobCountsOf));
    function cutsEvidence() {
      const elsewhere = pooledEvidenceOfImprovement(parts.filter((part) => part.landing !== landing).map(jobCountsOf));
      const isHalf = isNoRarer({ before, after: { ...after, hits: 2 * after.hits } });
      return isHalf && (elsewhere >= MAX_EVIDENCE || evidence <= NO_EFFECT_EVIDENCE * elsewhere);
    }
    const isOpen = verdict !== "improved" && before.hits >= LEAST_HITS && after.hits > 0;
    if (verdict !== "regressed" && !(isOpen && (isNoRarer(sides) || cutsEvidence()))) return [];
    const [branch = null, ...others] = distinct(own.map(({ placement }) => placement.branch));
    return {
      ...sides,
      branch: others.length === 0 ? branch : null,
      hasFailed: after.hits >= LEAST_HITS && (verdict !== "inconclusive" || goesOn(sides)),
      ended: own.every(({ placement }) => hasEnded(placement, clock)),
    };
  });
  return found.find(({ hasFailed }) => hasFailed) ?? found[0] ?? null;
}

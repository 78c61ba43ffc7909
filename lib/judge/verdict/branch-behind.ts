import { groupBy } from "@/lib/base/collections";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { MAX_EVIDENCE, NO_EFFECT_EVIDENCE } from "@/lib/stats/thresholds";
import { OWN_RUNS, type Member } from "./limits";
import { hasEnded } from "./outlook";
import { decidePooled, isNoRarer, jobCountsOf, sumSides, type Sides } from "./pool";

/** A branch on which a fix is not shown to work, though the runs of all its branches together are improved. */
export interface BranchBehind extends Sides {
  branch: string | null;
  /** Its runs show that the fix does not work there. Otherwise they leave it open. */
  hasFailed: boolean;
  ended: boolean;
}

/** A backport is other code on another base, so one branch proves nothing for another whose hits speak against that. They
 * do if they cut the pooled evidence to a fifth: "nothing changed here" then explains them five times better than the
 * effect that the fix had elsewhere. `parts` are the jobs that count. */
export function findBranchBehind(parts: readonly (Member & Sides)[], evidence: number, clock: number) {
  const found = [...groupBy(parts, ({ landing }) => landing)].flatMap(([landing, own]): BranchBehind | [] => {
    const sides = sumSides(own);
    if (own.length === parts.length || sides.after.hits === 0) return [];
    const verdict = decidePooled(own.map(jobCountsOf));
    if (verdict === "improved" || verdict === "no-data") return [];
    const elsewhere = pooledEvidenceOfImprovement(parts.filter((part) => part.landing !== landing).map(jobCountsOf));
    if (elsewhere < MAX_EVIDENCE && evidence > NO_EFFECT_EVIDENCE * elsewhere) return [];
    return {
      ...sides,
      branch: own[0]!.placement.branch,
      hasFailed: verdict !== "inconclusive" || (sides.after.runs >= OWN_RUNS && isNoRarer(sides)),
      ended: own.every(({ placement }) => hasEnded(placement, clock)),
    };
  });
  return found.find(({ hasFailed }) => hasFailed) ?? found[0] ?? null;
}

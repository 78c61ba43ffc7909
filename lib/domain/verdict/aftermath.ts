import { total } from "@/lib/stats/counts";
import { findStretches } from "@/lib/stats/shifts";
import { PROVISIONAL_BELOW_RUNS } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import { decidePooled, type Pool } from "./pool";

/** When the steady stretch that the later runs end in began, if it is decidedly better or worse than the side after. */
export function findTurn({ after, later }: Pool, way: "improved" | "regressed"): number | null {
  const last = findStretches(later.map(({ passed }) => passed)).at(-1);
  return last && decideVerdict(after, last) === way ? later[last.start]!.at : null;
}

/** An error that was gone is back with its first hit. One that was only rarer must have shifted back up. */
export function findErrorsReturn(pool: Pool): number | null {
  return pool.after.failed === 0 ? (pool.later.find(({ passed }) => !passed)?.at ?? null) : findTurn(pool, "regressed");
}

/** Whether a young verdict of "improved" would be undecided again after one hit, in any of its jobs. */
export function isFragile({ shares, after, later }: Pool): boolean {
  if (total(after) + later.length >= PROVISIONAL_BELOW_RUNS) return false;
  const withHitIn = (job: unknown) =>
    shares.map((share) =>
      share === job ? { ...share, after: { ...share.after, failed: share.after.failed + 1 } } : share,
    );
  return shares.some((share) => share.before.failed > 0 && decidePooled(withHitIn(share)) !== "improved");
}

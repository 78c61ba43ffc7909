import { findStretches } from "@/lib/stats/shifts";
import { groupBy } from "@/lib/base/collections";
import { isCounted, type Run } from "./run";

/** The counted runs, oldest first, divided wherever their pass rate shifts. */
export function steadyStretches<R extends Pick<Run, "outcome">>(runs: readonly R[]): R[][] {
  const counted = runs.filter(isCounted);
  return findStretches(counted.map(({ outcome }) => outcome === "passed")).map(({ start, end }) =>
    counted.slice(start, end),
  );
}

/** A job's runs, divided by branch. A run whose branch is unknown goes with the branch that has the most. */
export function byBranch<R extends Pick<Run, "branch">>(runs: readonly R[]): Map<string | null, R[]> {
  const known = [...groupBy(runs, ({ branch }) => branch)].filter(([branch]) => branch !== null);
  const usual = known.sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? null;
  return groupBy(runs, ({ branch }) => branch ?? usual);
}

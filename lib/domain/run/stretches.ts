import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { findStretches } from "@/lib/stats/shifts";
import type { JobHistory } from "./history";
import { isCounted, type Run } from "./run";

/** The names that repos give their default branch. */
export const TRUNKS = ["main", "master", "trunk"];
/** A run on the former name may start a little after the first on the new one. */
const STRAGGLING = DAY;

/** The counted runs, oldest first, divided wherever their pass rate shifts. */
export function steadyStretches<R extends Pick<Run, "outcome">>(runs: readonly R[]): R[][] {
  const counted = runs.filter(isCounted);
  return findStretches(counted.map(({ outcome }) => outcome === "passed")).map(({ start, end }) =>
    counted.slice(start, end),
  );
}

/** A job that left one of the trunk's names for another has had its branch renamed. `runs` are oldest first. */
export function findRenaming(runs: readonly Pick<Run, "id" | "at" | "branch">[]): JobHistory["renaming"] {
  const onTrunks = runs.filter(({ branch }) => TRUNKS.includes(branch ?? ""));
  const to = onTrunks.at(-1)?.branch;
  const last = onTrunks.findLast(({ branch }) => branch !== to);
  const first = onTrunks.find(({ branch }) => branch === to);
  if (!to || !last || !first) return null;
  // A job that runs on both has not left either, and a day without the former is the least that tells the two apart.
  const isInTurn =
    last.at < first.at || (last.at < first.at + STRAGGLING && onTrunks.at(-1)!.at > last.at + STRAGGLING);
  return isInTurn ? { from: last.branch!, to, lastRunId: last.id } : null;
}

/** A job's runs, oldest first, divided by branch. A renamed branch is one, and a run whose branch is unknown goes with
 * the branch that has the most. */
export function byBranch<R extends Pick<Run, "id" | "at" | "branch">>(runs: readonly R[]) {
  const renaming = findRenaming(runs);
  const branchOf = ({ branch }: R) => (renaming && branch === renaming.from ? renaming.to : branch);
  const known = [...groupBy(runs, branchOf)].filter(([branch]) => branch !== null);
  const usual = known.sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? null;
  return groupBy(runs, (run) => branchOf(run) ?? usual);
}

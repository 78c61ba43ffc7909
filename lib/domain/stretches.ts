import { findStretches } from "../stats/shifts";
import { isCounted, type Run } from "./run";

/** The counted runs, oldest first, divided wherever their pass rate shifts. */
export function steadyStretches<R extends Pick<Run, "outcome">>(runs: readonly R[]): R[][] {
  const counted = runs.filter(isCounted);
  return findStretches(counted.map(({ outcome }) => outcome === "passed")).map(({ start, end }) =>
    counted.slice(start, end),
  );
}

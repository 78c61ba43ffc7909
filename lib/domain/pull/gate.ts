import { MINUTE } from "@/lib/base/time";
import type { Run } from "../run/run";
import type { Finding } from "./blame";

/** A job that only looks at the results of others is over in this time. */
const BRIEF = 3 * MINUTE;
/** A job gets its runner this soon after the last one that it needs has ended. */
const AT_ONCE = MINUTE;

type Timed = Pick<Run, "outcome" | "failureKind" | "startedAt" | "finishedAt">;

/** Of the other runs in a failed run's pipeline, those whose failure it may merely pass on, as a job with `if: always()`
 * does. No CI system's API says which jobs one needs, so this goes by their times. */
export function failuresBehind<Other extends Timed>(run: Timed, others: readonly Other[]): Other[] {
  const { outcome, failureKind, startedAt, finishedAt } = run;
  if (outcome !== "failed" || failureKind !== "outside" || startedAt === null || finishedAt === null) return [];
  const longestWait = finishedAt - startedAt <= BRIEF ? Infinity : AT_ONCE;
  return others.filter(
    ({ outcome, finishedAt: end }) =>
      outcome !== "passed" && end !== null && end <= startedAt && startedAt - end <= longestWait,
  );
}

/** Any job may follow a failure by waiting for a runner, but a gate has its error only then. `followedElsewhere` says of
 * the job's other runs with that error whether each followed one. With none, only a flake is taken back. */
export const isGate = ({ cause }: Finding, followedElsewhere: readonly boolean[]): boolean =>
  followedElsewhere.length === 0
    ? cause === "known-flake"
    : 2 * followedElsewhere.filter(Boolean).length > followedElsewhere.length;

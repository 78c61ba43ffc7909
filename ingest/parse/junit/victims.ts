import { hasCrashed, isEcho, isUnfinished, stopReasonIn } from "@/lib/domain/failure/victims";
import type { JUnitCase } from "../junit-case";
import { isStep, onlyExited, onlyRanTests } from "./steps";

type Cases = readonly JUnitCase[];

/** Leaves out the tests that failed only because something else did, as if they had been skipped. `stopReason` is why
 * the runner stopped, as a suite or else the first of them says. */
export function withoutVictims(files: readonly Cases[], suitesReason?: string) {
  const failures = files.flatMap((cases) => cases.filter(({ status }) => status === "failed"));
  const textOf = ({ message }: JUnitCase) => message ?? "";
  const victims = new Set(failures.filter((failure) => stopReasonIn(textOf(failure)) !== null));
  const [stopped] = victims;
  const stopReason = suitesReason ?? (stopped ? stopReasonIn(textOf(stopped)) : null);

  /** The failures that follow from another are victims only in a run that has such a cause. */
  function addIfCaused(follows: (failure: JUnitCase) => boolean, isCause: (failure: JUnitCase) => boolean) {
    const followers = new Set(failures.filter(follows));
    if (failures.some((failure) => !followers.has(failure) && isCause(failure)))
      for (const follower of followers) victims.add(follower);
  }
  addIfCaused(
    (failure) => isEcho(textOf(failure)),
    (failure) => !isStep(failure),
  );
  addIfCaused(
    (failure) => isUnfinished(textOf(failure)),
    (failure) => hasCrashed(textOf(failure)),
  );
  addIfCaused(onlyRanTests, (failure) => !isStep(failure));
  if (stopReason) for (const step of failures.filter(onlyRanTests)) victims.add(step);
  // Once a step has failed, so do those that need what it should have made.
  const [, ...laterSteps] = failures.filter((failure) => isStep(failure) && !victims.has(failure));
  for (const step of laterSteps.filter(onlyExited)) victims.add(step);

  return {
    files: victims.size === 0 ? files : files.map((cases) => cases.filter((testCase) => !victims.has(testCase))),
    stopReason,
  };
}

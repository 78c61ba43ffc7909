import { isEcho, isUnfinished, stopReasonIn } from "@/lib/domain/failure/victims";
import type { JUnitCase } from "../junit-case";
import { isCrash } from "./go-subtests";
import { isStep, onlyExited, onlyRanTests, wasCutShort } from "./steps";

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
  // A crash stops only its own package, which is its class or, if it has none, its suite.
  const crashIn = new Map(failures.filter(isCrash).map((crash) => [`${crash.suite}\n${crash.classname}`, crash]));
  const hung = new Map<JUnitCase, JUnitCase>();
  for (const test of failures.filter((failure) => isUnfinished(textOf(failure)))) {
    const crash = crashIn.get(`${test.suite}\n${test.classname}`) ?? crashIn.get(`${test.suite}\n`);
    if (!crash || crash === test) continue;
    // A timeout lists the tests that were running, one of which is to blame.
    if (textOf(crash).includes(`\t${test.name} (`)) hung.set(test, { ...test, message: crash.message });
    else victims.add(test);
  }
  addIfCaused(wasCutShort, (failure) => isStep(failure) && textOf(failure).includes("--timeout triggered"));
  const ranTests = (failure: JUnitCase) => onlyRanTests(failure, failures);
  addIfCaused(ranTests, (failure) => !isStep(failure));
  if (stopReason) for (const step of failures.filter(ranTests)) victims.add(step);
  // Once a step has failed, so do those that need what it should have made.
  const [, ...laterSteps] = failures.filter((failure) => isStep(failure) && !victims.has(failure));
  for (const step of laterSteps.filter(onlyExited)) victims.add(step);

  const kept = (cases: Cases) => cases.filter((test) => !victims.has(test)).map((test) => hung.get(test) ?? test);
  return { files: victims.size + hung.size === 0 ? files : files.map(kept), stopReason };
}

import { groupBy } from "@/lib/base/collections";
import { listsTests } from "@/lib/domain/failure/stopped-tests";
import type { HistoryRun, RunFailure } from "@/lib/domain/run/history";
import { legNamer } from "@/lib/domain/run/legs";
import { isCounted } from "@/lib/domain/run/run";

/** A run that had the error, that could have had it, or that could not. */
export const COUNTS_AS = ["hit", "clean", "unreached"] as const;
export type CountsAs = (typeof COUNTS_AS)[number];

/** `null` for a run that has no result. */
export type Counter = (run: HistoryRun) => CountsAs | null;

/** The failures that a change is meant to remove. */
export interface Subject {
  /** Every failure of these errors is one. */
  errorIds: string[];
  /** So is each of these, by `keyOfFailure`, where only some of an error's failures have the change's words. */
  failures: string[];
  /** The tests that have had one. */
  testIds: string[];
}

export const keyOfFailure = (runId: number, errorId: string): string => `${runId} ${errorId}`;

function hitTester({
  errorIds,
  failures,
}: Omit<Subject, "testIds">): (run: HistoryRun, failure: RunFailure) => boolean {
  const [whole, some] = [new Set(errorIds), new Set(failures)];
  return (run, { errorId }) => whole.has(errorId) || (some.size > 0 && some.has(keyOfFailure(run.id, errorId)));
}

/** Gives those of a run's failures that are the subject's. */
export function hitFinder(subject: Omit<Subject, "testIds">): (run: HistoryRun) => RunFailure[] {
  const isHit = hitTester(subject);
  return (run) => run.failures.filter((failure) => isHit(run, failure));
}

/** The errors that some words stand for. `saying` are the failures that have them. An error that always had them until
 * the change is still the same error if its text then loses them. */
export function findErrorsSaying(runs: readonly HistoryRun[], saying: ReadonlySet<string>, changedAt: number) {
  const sightings = runs.flatMap(({ id, at, failures }) =>
    failures.map(({ errorId }) => ({ errorId, at, key: keyOfFailure(id, errorId) })),
  );
  const found: Omit<Subject, "testIds"> = { errorIds: [], failures: [] };
  for (const [errorId, own] of groupBy(sightings, (one) => one.errorId)) {
    const earlier = own.filter(({ at }) => at < changedAt);
    if ((earlier.length > 0 ? earlier : own).every(({ key }) => saying.has(key))) found.errorIds.push(errorId);
    else for (const { key } of own) if (saying.has(key)) found.failures.push(key);
  }
  return found;
}

export function withTests(subject: Omit<Subject, "testIds">, runs: readonly HistoryRun[]): Subject {
  const [isHit, testIds] = [hitTester(subject), new Set<string>()];
  for (const run of runs)
    for (const failure of run.failures) if (failure.testId !== null && isHit(run, failure)) testIds.add(failure.testId);
  return { errorIds: subject.errorIds, failures: subject.failures, testIds: [...testIds] };
}

/** One subject is counted in each of a thousand jobs. */
const testSets = new WeakMap<Subject, Set<string>>();

function testsOf(subject: Subject): ReadonlySet<string> {
  if (!testSets.has(subject)) testSets.set(subject, new Set(subject.testIds));
  return testSets.get(subject)!;
}

/** Where a change names no error, a hit is a failed run. */
export const byOutcome: Counter = ({ outcome }) =>
  outcome === "passed" ? "clean" : outcome === "failed" ? "hit" : null;

type LegNamer = ReturnType<typeof legNamer>;

/** Tells the runs of a matrix's legs that never had the error, which say as little of it as such a job does. */
export function otherLegTester(withHits: readonly HistoryRun[], legOf: LegNamer): (run: HistoryRun) => boolean {
  const legs = new Set(withHits.map(legOf));
  return (run) => legs.size > 0 && !legs.has(legOf(run));
}

/** Says of each of one job's runs whether it could have had the error. A recorded baseline does not say which tests its
 * runs reached, so against one only a pass is clean. Given the job's legs, it needs only the runs that had the error. */
export function counterOf(
  subject: Subject,
  runs: readonly HistoryRun[],
  { isRecorded = false, legOf = legNamer(runs) } = {},
): Counter {
  const isHit = hitTester(subject);
  function hasHit(run: HistoryRun): boolean {
    for (const failure of run.failures) if (isHit(run, failure)) return true;
    return false;
  }
  const withHits = runs.filter(hasHit);
  const testsHere = withTests(subject, withHits).testIds;
  const isInTests = !isRecorded && testsHere.length > 0;
  const stopsEarly = !isRecorded && withHits.length > 0 && !withHits.some(({ listing }) => listsTests(listing));
  const tests = testsOf(subject);
  const isInOtherLeg = otherLegTester(withHits, legOf);

  function isClean(run: HistoryRun): boolean {
    if (run.isUntold || isInOtherLeg(run)) return false;
    if (!isInTests) return run.outcome === "passed" || (stopsEarly && listsTests(run.listing));
    for (const { testId, isFlaky } of run.failures) if (!isFlaky && testId !== null && tests.has(testId)) return false;
    // A common error is in thousands of tests, and a run has most likely reached one that had it in this job.
    for (const testId of testsHere) if (run.hasReached(testId) && tests.has(testId)) return true;
    for (const testId of tests) if (run.hasReached(testId)) return true;
    return false;
  }
  // A run that was aborted after it had the error has still had it.
  return (run) => (hasHit(run) ? "hit" : !isCounted(run) ? null : isClean(run) ? "clean" : "unreached");
}

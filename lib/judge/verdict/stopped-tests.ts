import { LISTING, absenceFinder } from "@/lib/domain/failure/stopped-tests";
import type { HistoryRun, RunFailure } from "@/lib/domain/run/history";
import { presenceAt } from "@/lib/domain/run/presence";
import { isCounted } from "@/lib/domain/run/run";
import { hitFinder, type Subject } from "./counts-as";
import { entriesOn, runsOn, type PlacedRun, type Placement } from "./placement";
import { decidePooled, jobCountsOf, tallyOf, type Sides } from "./pool";

/** So many runs that all end before the error's tests are no bad luck. */
const LEAST_CUT_SHORT = 3;

/** A test that failed before a change, and that the job has since passed without. */
export interface StoppedTest {
  id: string;
  since: number;
}

const testsOf = (failures: readonly RunFailure[]) => failures.flatMap(({ testId }) => testId ?? []);

/** The tests that had the subject before, or else that failed, and that the side after ends without. */
export function findStoppedTests({ runs: placed }: Placement, subject: Subject | null): StoppedTest[] {
  const [before, after] = [runsOn("before", placed).filter(isCounted), runsOn("after", placed).filter(isCounted)];
  if (after.length === 0) return [];
  const failuresIn = subject ? hitFinder(subject) : (run: HistoryRun) => run.failures.filter(({ isFlaky }) => !isFlaky);
  const failed = new Set<string>();
  for (const run of before)
    if (run.failures.length > 0) for (const { testId } of failuresIn(run)) if (testId !== null) failed.add(testId);
  const suspects = [...failed].filter((id) => after.at(-1)?.hasReached(id) === false);
  if (suspects.length === 0) return [];
  const runs = [...before, ...after];
  const findAbsence = absenceFinder({
    outcomes: runs.map(({ outcome }) => outcome[0]).join(""),
    listings: runs.map(({ listing }) => listing).join(""),
    end: runs.length,
  });
  return suspects.flatMap((id) => {
    const absence = findAbsence(presenceAt([...runs.keys()].filter((place) => runs[place]!.hasReached(id))));
    return absence?.hasPassedWithout ? { id, since: runs[absence.since]!.at } : [];
  });
}

/** A pass with no report, or one that lists only failures, does not show that a test was left out. */
const saysWhatRan = ({ listing }: HistoryRun) => listing === LISTING.passes || listing === LISTING.noTests;

interface Part extends Sides {
  placement: Placement;
  stopped: readonly StoppedTest[];
}

/** Whether the error's tests stopped running before anything was shown of it. `parts` are the jobs that count. */
export function isUntested(parts: readonly Part[], subject: Subject): boolean {
  const compared = parts.filter(({ before, after }) => before.hits > 0 && after.runs + after.unreached > 0);
  if (compared.length === 0 || subject.testIds.length === 0) return false;
  const after = compared
    .flatMap(({ placement }) => runsOn("after", placement.runs))
    .filter((run) => isCounted(run) && !run.isUntold && (run.outcome === "failed" || saysWhatRan(run)));
  const ranNone =
    compared.every((part) => part.after.runs === 0) &&
    !after.some(({ failures }) => testsOf(failures).some((id) => subject.testIds.includes(id)));
  if (ranNone) return after.length >= LEAST_CUT_SHORT || after.some(({ outcome }) => outcome === "passed");
  if (!compared.some(({ stopped }) => stopped.length > 0)) return false;

  const hitsIn = hitFinder(subject);
  /** The sides if only the tests that stopped, or only the others, had ever had the error. */
  const sidesOfTests = (haveStopped: boolean) =>
    compared.map(({ placement, stopped }) => {
      const isMeant = (testId: string | null) => stopped.some(({ id }) => id === testId) === haveStopped;
      const recount = ({ run, countsAs }: PlacedRun): Pick<PlacedRun, "countsAs"> => {
        if (countsAs === "hit") return { countsAs: hitsIn(run).some(({ testId }) => isMeant(testId)) ? "hit" : null };
        return { countsAs: subject.testIds.some((id) => isMeant(id) && run.hasReached(id)) ? countsAs : null };
      };
      const [before, since] = (["before", "after"] as const).map((side) =>
        tallyOf(entriesOn(side, placement.runs).map(recount)),
      );
      return { before: before!, after: since! };
    });
  const isImproved = (sides: readonly Sides[]) => decidePooled(sides.map(jobCountsOf)) === "improved";
  const [ofStopped, ofOthers] = [sidesOfTests(true), sidesOfTests(false)];
  if (isImproved(ofStopped) || isImproved(ofOthers)) return false;
  return isImproved(compared) || ofOthers.every(({ before, after }) => before.hits + after.hits === 0);
}

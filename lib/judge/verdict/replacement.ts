import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { hitFinder, type Subject } from "./counts-as";
import { OWN_RUNS } from "./limits";
import { hasChange, type PlacedRun, type Placement } from "./placement";
import { resultsOf, type Sides } from "./pool";

/** One failure in another way is an ordinary flake. */
const LEAST_HITS = 2;
/** The new error must come at this share of the old one's rate, and the old one at less. */
const SHARE = 1 / 2;

export interface Replacement {
  errorId: string;
  /** Since the change, in the jobs that had the old error. */
  hits: number;
  runs: number;
}

/** The error that has taken the subject's place in these jobs, whose totals are `before` and `after`. */
export function findReplacement(
  placements: readonly Placement[],
  subject: Subject,
  { before, after }: Sides,
): Replacement | null {
  const leastRate = (SHARE * before.hits) / before.runs;
  if (before.hits === 0 || (after.hits > 0 && after.hits >= leastRate * (after.runs + after.unreached))) return null;
  const [hitsIn, tests] = [hitFinder(subject), new Set(subject.testIds)];
  /** A run's other errors in the subject's tests or, for one outside any test, outside them. */
  function rivalsIn({ run }: PlacedRun): string[] {
    const own = hitsIn(run);
    const isInPlace = (testId: string | null) => (testId === null ? tests.size === 0 : tests.has(testId));
    return run.failures.flatMap((one) =>
      isInPlace(one.testId) && !own.includes(one) && !isUnexplained(one.errorId) ? one.errorId : [],
    );
  }

  const earlier = placements.flatMap(({ runs }) =>
    runs.filter(({ side, reason }) => side === "before" && reason !== "other-branch"),
  );
  const known = new Set(earlier.flatMap(({ run }) => run.failures.map(({ errorId }) => errorId)));
  const later = placements.map(({ runs, split }) => runs.filter((entry) => entry.countsAs && hasChange(entry, split)));
  const arrivals = new Set(
    later.flatMap((runs) => runs.slice(0, OWN_RUNS).flatMap(rivalsIn)).filter((id) => !known.has(id)),
  );

  const found = [...arrivals].map((errorId) => {
    const recount = (entry: PlacedRun): PlacedRun => ({
      ...entry,
      countsAs: rivalsIn(entry).includes(errorId) ? "hit" : entry.countsAs === "unreached" ? null : "clean",
    });
    const results = resultsOf(later.map((runs) => runs.map(recount)));
    // It has replaced the old error even if something else ended it later.
    const side = results.slice(
      0,
      findSharedShifts(results).find((start) => start >= OWN_RUNS),
    );
    return { errorId, hits: side.filter(({ passed }) => !passed).length, runs: side.length };
  });
  return (
    found
      .filter(({ hits, runs }) => hits >= LEAST_HITS && hits >= leastRate * runs)
      .sort((a, b) => b.hits - a.hits)[0] ?? null
  );
}

import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { DECISIVE_EVIDENCE } from "@/lib/stats/thresholds";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { hitFinder, type Subject } from "./counts-as";
import { OWN_RUNS } from "./limits";
import { entriesOn, hasChange, type PlacedRun, type Placement } from "./placement";
import { against, countResults, countsOf, resultsOf, sumSides, type Result, type Sides } from "./pool";

/** One failure in another way is an ordinary flake. */
const LEAST_HITS = 2;
/** The new error must come at this share of the old one's rate, and the old one at less. */
const SHARE = 1 / 2;

/** Runs in which the old error would have come this often are enough to show that a new one is rarer. */
const TELLING_HITS = 15;
/** "Gone" claims more than "rarer", so it takes this many times the evidence where a new error's runs stand as hits. */
const DESPITE_RIVAL = 3;

export interface Replacement {
  errorId: string;
  /** Since the change, in the jobs that had the old error. */
  hits: number;
  runs: number;
}

/** Gives a run's errors that these jobs never had before the change, and that are where the subject was: in its tests
 * or, for one outside any test, outside them. */
function rivalFinder(placements: readonly Placement[], subject: Subject): (entry: PlacedRun) => string[] {
  const [hitsIn, tests] = [hitFinder(subject), new Set(subject.testIds)];
  const earlier = placements.flatMap(({ runs }) =>
    runs.filter(({ side, reason }) => side === "before" && reason !== "other-branch"),
  );
  const known = new Set(earlier.flatMap(({ run }) => run.failures.map(({ errorId }) => errorId)));
  const isInPlace = (testId: string | null) => (testId === null ? tests.size === 0 : tests.has(testId));
  return ({ run }) =>
    run.failures.flatMap((one) =>
      isInPlace(one.testId) && !known.has(one.errorId) && !isUnexplained(one.errorId) && !hitsIn(run).includes(one)
        ? one.errorId
        : [],
    );
}

/** A new error that is too rare so far to have replaced the subject, but without which nothing is proven: had it been
 * the subject, the jobs would at no time have been improved. */
export function findDoubt(parts: readonly (Sides & { placement: Placement })[], subject: Subject): Replacement | null {
  const rivalsIn = rivalFinder(
    parts.map(({ placement }) => placement),
    subject,
  );
  const recount = (entry: PlacedRun): PlacedRun => (rivalsIn(entry).length > 0 ? { ...entry, countsAs: "hit" } : entry);
  const results = resultsOf(parts.map(({ placement }) => entriesOn("after", placement.runs).map(recount)));
  const [errorId] = results.flatMap(({ entry }) => rivalsIn(entry));
  if (errorId === undefined) return null;
  const before = parts.map((part) => countsOf(part.before));
  const old = sumSides(parts).before;
  const expected = (results.length * old.hits) / old.runs;
  if (expected >= TELLING_HITS && countResults(results).failed < SHARE * expected) return null;
  // The evidence peaks just before a hit, or at the end.
  const peaks = [...results.keys()].filter((place) => results[place]!.passed && !results[place + 1]?.passed);
  const isProven = (since: readonly Result[]) =>
    pooledEvidenceOfImprovement(against(before, since)) >=
    DECISIVE_EVIDENCE * (since.some(({ entry }) => rivalsIn(entry).length > 0) ? DESPITE_RIVAL : 1);
  if (peaks.some((place) => isProven(results.slice(0, place + 1)))) return null;
  return {
    errorId,
    hits: results.filter(({ entry }) => rivalsIn(entry).includes(errorId)).length,
    runs: results.length,
  };
}

/** The error that has taken the subject's place in these jobs, whose totals are `before` and `after`. */
export function findReplacement(
  placements: readonly Placement[],
  subject: Subject,
  { before, after }: Sides,
): Replacement | null {
  const leastRate = (SHARE * before.hits) / before.runs;
  if (before.hits === 0 || (after.hits > 0 && after.hits >= leastRate * (after.runs + after.unreached))) return null;
  const rivalsIn = rivalFinder(placements, subject);
  const later = placements.map(({ runs, split }) => runs.filter((entry) => entry.countsAs && hasChange(entry, split)));
  const arrivals = new Set(later.flatMap((runs) => runs.slice(0, OWN_RUNS).flatMap(rivalsIn)));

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

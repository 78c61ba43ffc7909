import { distinct, groupBy } from "@/lib/base/collections";
import { isTimeout, isUnexplained } from "@/lib/domain/failure/failure-label";
import type { HistoryRun, RunFailure } from "@/lib/domain/run/history";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { legNamer } from "@/lib/domain/run/legs";
import { DECISIVE_EVIDENCE } from "@/lib/stats/thresholds";
import { LONGEST_OUTAGE } from "../outage/outage";
import { hitFinder, otherLegTester, type Subject } from "./counts-as";
import { OWN_RUNS } from "./limits";
import { entriesOn, findGap, hasChange, type PlacedRun, type Placement } from "./placement";
import { against, countResults, countsOf, decidePooled, resultsOf, sumSides, type Result, type Sides } from "./pool";

/** One failure in another way is an ordinary flake. One job among several has more chances of two. */
const LEAST_HITS = { inAll: 2, inOneJob: 3 };
/** The new error must come at this share of the old one's rate, and the old one at less. */
const SHARE = 1 / 2;
/** An error that came before at under this share of the old one's rate may be its new form as much as a new one may. */
const RARE = 1 / 4;
/** Runs in which the old error would have come this often are enough to show that a new one is rarer. */
const TELLING_HITS = 15;
/** "Gone" claims more than "rarer", so it takes this many times the evidence where a new error's runs stand as hits. */
const DESPITE_RIVAL = 3;

export interface Replacement {
  errorId: string;
  /** Since the change, in the jobs that had the old error. */
  hits: number;
  runs: number;
  /** The one job, if it holds only there. */
  only?: { job: string; branch: string | null };
}

type Part = Sides & { placement: Placement; job: { name: string } };

const oldRateIn = (parts: readonly Part[]) => {
  const { before } = sumSides(parts);
  return before.hits / before.runs;
};

const hasTimedOut = ({ passed, entry }: Result) => !passed && entry.run.errorIds.some(isTimeout);

/** A test that hangs shows only as a run that timed out, and so does an outage. These results are without the timeouts
 * and clean runs up to the time by which an outage would have ended. */
function withoutFirstTimeouts(results: readonly Result[]): Result[] {
  const end = (results.find(hasTimedOut)?.at ?? -Infinity) + LONGEST_OUTAGE.ongoing;
  return results.filter((one) => one.at > end || !(one.passed || hasTimedOut(one)));
}

/** The other errors that some jobs have where the subject was: in its tests or, for one outside any test, outside them. */
export class Rivals {
  private readonly hitsIn;
  private readonly tests;
  /** For each job, the runs before that had each error. */
  private readonly earlier = new Map<Part, Map<string, { entry: PlacedRun }[]>>();
  private readonly inOtherLegs = new Set<HistoryRun>();

  constructor(
    readonly parts: readonly Part[],
    subject: Subject,
  ) {
    this.hitsIn = hitFinder(subject);
    this.tests = new Set(subject.testIds);
    for (const part of parts) {
      const runs = part.placement.runs.map(({ run }) => run);
      const withHits = runs.filter((run) => this.hitsIn(run).length > 0);
      for (const run of runs.filter(otherLegTester(withHits, legNamer(runs)))) this.inOtherLegs.add(run);
      const entries = part.placement.runs.filter(
        ({ run, reason }) => reason !== "other-branch" && !this.inOtherLegs.has(run),
      );
      const sightings = entries
        .filter(({ side }) => side === "before")
        .flatMap((entry) => distinct(entry.run.failures.map(({ errorId }) => errorId)).map((id) => ({ id, entry })));
      this.earlier.set(
        part,
        groupBy(sightings, ({ id }) => id),
      );
    }
  }

  /** A run that was imported without its tests may have failed anywhere. */
  in({ run }: PlacedRun): string[] {
    if (this.inOtherLegs.has(run)) return [];
    if (run.isUntold) return [...run.errorIds];
    const mayHaveHung = (errorId: string) => isTimeout(errorId) && ![...this.tests].some((id) => run.hasReached(id));
    const isInPlace = ({ testId, errorId }: RunFailure) =>
      testId === null ? this.tests.size === 0 || mayHaveHung(errorId) : this.tests.has(testId);
    return run.failures.flatMap((one) =>
      isInPlace(one) && !isUnexplained(one.errorId) && !this.hitsIn(run).includes(one) ? one.errorId : [],
    );
  }

  isNew = (errorId: string, parts: readonly Part[]): boolean =>
    !parts.some((part) => this.earlier.get(part)!.has(errorId));

  wasRare(errorId: string): boolean {
    const { runs, unreached } = sumSides(this.parts).before;
    const hits = this.parts.flatMap((part) => this.earlier.get(part)!.get(errorId) ?? []);
    return hits.filter(({ entry }) => entry.included).length < RARE * oldRateIn(this.parts) * (runs + unreached);
  }

  hasGrown(errorId: string, parts = this.parts): boolean {
    const countsIn = (entries: readonly PlacedRun[]) => {
      const counted = entries.filter(({ countsAs }) => countsAs);
      return countsOf({
        hits: counted.filter((entry) => this.in(entry).includes(errorId)).length,
        runs: counted.length,
      });
    };
    const sidesOf = ({ placement: { runs } }: Part) => ({
      before: countsIn(entriesOn("before", runs)),
      after: countsIn(entriesOn("after", runs)),
    });
    return decidePooled(parts.map(sidesOf)) === "regressed";
  }
}

/** An error that has not been shown to have replaced the subject, but without which nothing is proven: had it been the
 * subject, the jobs would at no time have been improved. */
export function findDoubt(rivals: Rivals): Replacement | null {
  const { parts } = rivals;
  const after = parts.map(({ placement }) => entriesOn("after", placement.runs));
  const seen = distinct(after.flat().flatMap((entry) => rivals.in(entry)));
  const suspects = new Set(seen.filter((id) => rivals.wasRare(id) || rivals.hasGrown(id)));
  const suspectsIn = (entry: PlacedRun) => rivals.in(entry).filter((id) => suspects.has(id));
  const recount = (entry: PlacedRun): PlacedRun =>
    entry.countsAs && suspectsIn(entry).length > 0 ? { ...entry, countsAs: "hit" } : entry;
  const results = resultsOf(after.map((runs) => runs.map(recount)));
  const [errorId] = results.flatMap(({ entry }) => suspectsIn(entry));
  if (errorId === undefined) return findDoubtOnBaseline(parts);
  const expected = results.length * oldRateIn(parts);
  if (expected >= TELLING_HITS && countResults(results).failed < SHARE * expected) return null;

  const before = parts.map((part) => countsOf(part.before));
  const isProven = (since: readonly Result[]) =>
    pooledEvidenceOfImprovement(against(before, since)) >=
    DECISIVE_EVIDENCE * (since.some(({ entry }) => suspectsIn(entry).length > 0) ? DESPITE_RIVAL : 1);
  // The evidence peaks just before a hit, or at the end.
  const wasProven = (all: readonly Result[]) =>
    all.some(({ passed }, place) => passed && !all[place + 1]?.passed && isProven(all.slice(0, place + 1)));
  if (wasProven(results) || (results.some(hasTimedOut) && wasProven(withoutFirstTimeouts(results)))) return null;
  const hits = results.filter(({ entry }) => suspectsIn(entry).includes(errorId)).length;
  return { errorId, hits, runs: results.length };
}

/** A recorded baseline does not say in which tests its error was. So any one error that came with the change, and comes
 * as often as a replacement would, may be in them. */
function findDoubtOnBaseline(parts: readonly Part[]): Replacement | null {
  const after = parts.flatMap(({ placement }) =>
    placement.recorded && !findGap(placement) ? entriesOn("after", placement.runs).filter((one) => one.countsAs) : [],
  );
  const sightings = after.flatMap(({ run, countsAs }) =>
    countsAs === "unreached" ? distinct(run.failures.flatMap(({ errorId, testId }) => (testId ? errorId : []))) : [],
  );
  const found = [...groupBy(sightings, (id) => id)].map(([errorId, own]) => ({
    errorId,
    hits: own.length,
    runs: after.length,
  }));
  return commonest(found, LEAST_HITS.inAll, SHARE * oldRateIn(parts) + otherRateIn(parts));
}

/** The share of the runs before that failed in some other way. */
function otherRateIn(parts: readonly Part[]): number {
  const { runs, unreached } = sumSides(parts).before;
  return unreached && unreached / (runs + unreached);
}

const commonest = (found: readonly Replacement[], leastHits: number, leastRate: number): Replacement | null =>
  found.filter(({ hits, runs }) => hits >= leastHits && hits >= leastRate * runs).sort((a, b) => b.hits - a.hits)[0] ??
  null;

/** The error that has taken the subject's place in the jobs that had it, or else in one of them. */
export function findReplacement(rivals: Rivals): Replacement | null {
  const parts = rivals.parts.filter(({ before }) => before.hits > 0);
  const inOneJob = (part: Part) => {
    const found = findReplacementIn([part], rivals, LEAST_HITS.inOneJob);
    return found ? { ...found, only: { job: part.job.name, branch: part.placement.branch } } : [];
  };
  return (
    findReplacementIn(parts, rivals, LEAST_HITS.inAll) ?? ((parts.length > 1 && parts.flatMap(inOneJob)[0]) || null)
  );
}

function findReplacementIn(parts: readonly Part[], rivals: Rivals, leastHits: number): Replacement | null {
  const { before, after } = sumSides(parts);
  const leastRate = SHARE * oldRateIn(parts);
  if (before.hits === 0 || (after.hits > 0 && after.hits >= leastRate * (after.runs + after.unreached))) return null;
  const later = parts.map(({ placement: { runs, split } }) =>
    runs.filter((entry) => entry.countsAs && !entry.run.isUntold && hasChange(entry, split)),
  );
  const arrivals = distinct(later.flatMap((runs) => runs.slice(0, OWN_RUNS).flatMap((entry) => rivals.in(entry))));
  // A recorded baseline does not name its other errors, so any of them looks new.
  const rate = leastRate + otherRateIn(parts.filter(({ placement }) => placement.recorded));
  const found = arrivals
    .filter((errorId) => rivals.isNew(errorId, parts) || rivals.hasGrown(errorId, parts))
    .flatMap((errorId) => {
      const recount = (entry: PlacedRun): PlacedRun => ({
        ...entry,
        countsAs: rivals.in(entry).includes(errorId) ? "hit" : entry.countsAs === "unreached" ? null : "clean",
      });
      const results = resultsOf(later.map((runs) => runs.map(recount)));
      // It has replaced the old error even if something else ended it later.
      const end = findSharedShifts(results).find((start) => start >= OWN_RUNS);
      const side = results.slice(0, end);
      const tally = (own: readonly Result[]) => ({ errorId, hits: countResults(own).failed, runs: own.length });
      return !isTimeout(errorId) || commonest([tally(withoutFirstTimeouts(side))], leastHits, rate) ? tally(side) : [];
    });
  return commonest(found, leastHits, rate);
}

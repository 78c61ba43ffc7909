import { distinct, groupBy } from "@/lib/base/collections";
import { isTimeout, isUnexplained } from "@/lib/domain/failure/failure-label";
import type { HistoryRun, RunFailure } from "@/lib/domain/run/history";
import { pooledEvidenceOfImprovement } from "@/lib/stats/pooled";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { DECISIVE_EVIDENCE } from "@/lib/stats/thresholds";
import { hitFinder, type Subject } from "./counts-as";
import { OWN_RUNS } from "./limits";
import { entriesOn, findGap, hasChange, type PlacedRun, type Placement } from "./placement";
import {
  against,
  countResults,
  countsOf,
  decidePooled,
  jobCountsOf,
  resultsOf,
  sumSides,
  tallyOf,
  type Result,
  type Sides,
} from "./pool";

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

/** A test that hangs is reported as no failure of its own, but as a run that timed out without it. So is a bad day of the
 * machines, which is why these count only until the runs since the last of them prove the fix by themselves. */
function findHung(parts: readonly Part[]): Set<HistoryRun> {
  const hung = parts.flatMap(({ placement }) =>
    placement.runs.filter(
      ({ run, countsAs, reason }) =>
        countsAs === "unreached" && reason !== "other-branch" && run.errorIds.some(isTimeout),
    ),
  );
  const lastAt = hung.reduce((last, { run }) => Math.max(last, run.at), -Infinity);
  const since = parts.map(({ before, placement: { runs, split } }) => ({
    before,
    after: tallyOf(runs.filter((entry) => entry.run.at > lastAt && hasChange(entry, split))),
  }));
  return new Set(
    hung.length > 0 && decidePooled(since.map(jobCountsOf)) !== "improved" ? hung.map(({ run }) => run) : [],
  );
}

/** The other errors that some jobs have where the subject was: in its tests or, for one outside any test, outside them. */
export class Rivals {
  private readonly hitsIn;
  private readonly tests;
  /** For each job, the runs before that had each error. */
  private readonly earlier = new Map<Part, Map<string, { entry: PlacedRun }[]>>();
  private readonly hung;

  constructor(
    readonly parts: readonly Part[],
    subject: Subject,
  ) {
    this.hitsIn = hitFinder(subject);
    this.tests = new Set(subject.testIds);
    this.hung = findHung(parts);
    for (const part of parts) {
      const entries = part.placement.runs.filter(({ reason }) => reason !== "other-branch");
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
    if (run.isUntold) return [...run.errorIds];
    const isInPlace = ({ testId, errorId }: RunFailure) =>
      testId === null ? this.tests.size === 0 || (this.hung.has(run) && isTimeout(errorId)) : this.tests.has(testId);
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
  const peaks = [...results.keys()].filter((place) => results[place]!.passed && !results[place + 1]?.passed);
  if (peaks.some((place) => isProven(results.slice(0, place + 1)))) return null;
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
  const { runs, unreached } = sumSides(parts).before;
  return commonest(found, LEAST_HITS.inAll, SHARE * oldRateIn(parts) + unreached / (runs + unreached));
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
  const found = arrivals
    .filter((errorId) => rivals.isNew(errorId, parts) || rivals.hasGrown(errorId, parts))
    .map((errorId) => {
      const recount = (entry: PlacedRun): PlacedRun => ({
        ...entry,
        countsAs: rivals.in(entry).includes(errorId) ? "hit" : entry.countsAs === "unreached" ? null : "clean",
      });
      const results = resultsOf(later.map((runs) => runs.map(recount)));
      // It has replaced the old error even if something else ended it later.
      const end = findSharedShifts(results).find((start) => start >= OWN_RUNS);
      const side = results.slice(0, end);
      return { errorId, hits: countResults(side).failed, runs: side.length };
    });
  return commonest(found, leastHits, leastRate);
}

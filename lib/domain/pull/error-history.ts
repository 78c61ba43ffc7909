import { groupBy } from "@/lib/base/collections";
import {
  BRANCH,
  countStartedBefore,
  isBefore,
  isBetween,
  isOwn,
  passesAround,
  seriesIndexOf,
  type CountedRun,
  type CountedRuns,
} from "./counted-runs";
import { isQueued } from "./merge-queue";

/** What became of one error in the series that met it. */
export interface ErrorHistory {
  errorId: string;
  /** Of each of those series, the runs that it failed. One that failed otherwise may not have got that far. */
  hits: Map<CountedRuns, CountedRuns>;
  /** Its failures in outages. These end by themselves, so a later pass says nothing about the error. */
  inOutage: Set<CountedRun>;
  /** The same, in the outages that are over. */
  inPastOutage: Set<CountedRun>;
  /** The runs that met it on code that then passed. */
  proofs: CountedRun[];
  /** For each time that another PR passed only after a new push, the failures that led up to it. */
  cures: CountedRun[][];
}

/** A PR with a bug fails as often as it is run, so its failures count once. */
export function countIndependent(failures: readonly CountedRun[]): number {
  return new Set(failures.map((run) => (run.owner === BRANCH ? run : run.owner))).size;
}

export function followError(errorId: string, all: readonly CountedRuns[]): ErrorHistory {
  const met = all.filter(
    (series) => seriesIndexOf(series).hits.has(errorId) || seriesIndexOf(series).survivors.has(errorId),
  );
  const hits = new Map(met.map((series) => [series, seriesIndexOf(series).hits.get(errorId) ?? []]));
  const { inOutage, inPastOutage } = findOutageFailures(errorId, hits);
  const proofs = met.flatMap((series) => seriesIndexOf(series).survivors.get(errorId) ?? []);
  const cures: CountedRun[][] = [];
  for (const [series, own] of hits) {
    const index = seriesIndexOf(series);
    const telling = own.filter((run) => run.revision !== null && !inOutage.has(run));
    for (const run of telling) if (index.hasPassedSince(run)) proofs.push(run);
    // A merge queue makes a new commit for each try, with no push.
    const neverPassed = telling.filter(
      (run) => !isOwn(run) && !isQueued(run) && run.owner !== BRANCH && index.lastPassOf(run) === undefined,
    );
    const byNextPass = groupBy(neverPassed, (run) =>
      index.passesOf(run.owner).find((pass) => isBefore(run, pass) && pass.revision !== null),
    );
    for (const [pass, failures] of byNextPass) if (pass) cures.push(failures);
  }
  return { errorId, hits, inOutage, inPastOutage, proofs, cures };
}

/** An error's failures in a row, with the passes on either side. */
function streaksOf(series: CountedRuns, hits: CountedRuns) {
  const { passes } = seriesIndexOf(series);
  return [...groupBy(hits, (run) => passesAround(passes, run).next).values()].map((failures) => ({
    failures,
    ...passesAround(passes, failures[0]!),
  }));
}

/** An error's streaks in an outage, or while a job was failing with it for several PRs. */
function findOutageFailures(
  errorId: string,
  hits: ErrorHistory["hits"],
): Pick<ErrorHistory, "inOutage" | "inPastOutage"> {
  const streaks = [...hits].flatMap(([series, own]) => streaksOf(series, own));
  const outages = streaks
    .filter(({ failures }) => failures.some((run) => run.sharedErrors?.includes(errorId)))
    .sort((a, b) => a.failures[0]!.at - b.failures[0]!.at);
  const starts = outages.map(({ failures }) => failures[0]!);
  // A job that seldom runs may fail just once in an outage that another job shows.
  const holdsOutage = (streak: (typeof streaks)[number]) =>
    outages
      .slice(
        countStartedBefore(starts, streak.last?.at ?? 0),
        countStartedBefore(starts, (streak.next?.at ?? Infinity) + 1),
      )
      .some(({ failures }) => isBetween(failures[0]!, streak) && isBetween(failures.at(-1)!, streak));
  const parts = streaks.filter((streak) => streak.failures.some(({ isInOutage }) => isInOutage) || holdsOutage(streak));
  return {
    inOutage: new Set(parts.flatMap(({ failures }) => failures)),
    inPastOutage: new Set(parts.flatMap(({ failures, next }) => (next ? failures : []))),
  };
}

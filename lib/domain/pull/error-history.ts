import type { RunFailure } from "../run/history";
import type { Run } from "../run/run";

/** A passed or failed run. */
export interface CountedRun extends Pick<Run, "at" | "outcome" | "commit" | "branch"> {
  /** The errors that failed it. */
  errors: readonly string[];
  failures: readonly RunFailure[];
  /** The errors that it met and got past, as when a test passes on a retry. */
  survived: readonly string[];
  /** `OWN`, `BRANCH`, or a name that the runs of one other PR share. */
  owner: string;
  /** A PR's head or a branch's commit, if it is known. */
  revision: string | null;
  /** It failed in an outage that the board shows. */
  isInOutage?: boolean;
  /** It passed, yet the board shows its series as still failing with these errors. Its PR may hold a fix. */
  stillFailing?: readonly string[];
}

/** The owner of the runs of the PR in question. */
export const OWN = "own";
/** The owner of a periodic's or a postsubmit's runs, which test no PR. */
export const BRANCH = "branch";

/** The runs of one job, on one branch and with the same labels, oldest first. */
export type Series = readonly CountedRun[];

/** What became of one error in the series that it hit. */
export interface ErrorHistory {
  errorId: string;
  /** Of each series, the runs that passed or that it failed. One that failed otherwise may not have got that far. */
  reached: Map<Series, CountedRun[]>;
  /** Its failures in outages. These end by themselves, so a later pass says nothing about the error. */
  inOutage: Set<CountedRun>;
  /** The same, in the outages that are over. */
  inPastOutage: Set<CountedRun>;
  /** The runs that met it on code that then passed. */
  proofs: CountedRun[];
  /** For each time that another PR passed only after a new push, the failures that led up to it. */
  cures: CountedRun[][];
}

/** Among all the streaks of a month, only one this unlikely is taken for an outage in hindsight. */
const OUTAGE_IN_HINDSIGHT = 0.002;
const LEAST_OUTAGE = 3;

export const hasFailed = ({ outcome }: CountedRun): boolean => outcome === "failed";
export const isSameCode = (a: CountedRun, b: CountedRun): boolean =>
  a.revision !== null && a.revision === b.revision && a.owner === b.owner;

/** A PR with a bug fails as often as it is run, so its failures count once. */
export function countIndependent(failures: readonly CountedRun[]): number {
  return new Set(failures.map((run) => (run.owner === BRANCH ? run : run.owner))).size;
}

export function followError(errorId: string, all: readonly Series[]): ErrorHistory {
  const reached = new Map(
    all.map((series) => [series, series.filter((run) => !hasFailed(run) || run.errors.includes(errorId))]),
  );
  const { inOutage, inPastOutage } = findBrokenSpells([...reached.values()]);
  const proofs = all.flatMap((series) => series.filter(({ survived }) => survived.includes(errorId)));
  const cures: CountedRun[][] = [];
  for (const runs of reached.values()) {
    const lastPassOf = lastPassesOfFailedCode(runs);
    const uncured = new Map<string, CountedRun[]>();
    for (const run of runs) {
      if (inOutage.has(run) || run.revision === null) continue;
      if (!hasFailed(run)) {
        if (uncured.has(run.owner)) cures.push(uncured.get(run.owner)!);
        uncured.delete(run.owner);
      } else if ((lastPassOf.get(codeOf(run)) ?? -Infinity) > run.at) {
        proofs.push(run);
      } else if (run.owner !== OWN && run.owner !== BRANCH && !lastPassOf.has(codeOf(run))) {
        uncured.set(run.owner, [...(uncured.get(run.owner) ?? []), run]);
      }
    }
  }
  return { errorId, reached, inOutage, inPastOutage, proofs, cures };
}

const codeOf = ({ owner, revision }: CountedRun) => `${owner} ${revision}`;

/** When each known revision that failed here last passed, by `codeOf`. */
function lastPassesOfFailedCode(runs: readonly CountedRun[]): Map<string, number> {
  const failed = new Set(runs.filter(hasFailed).map(({ revision }) => revision));
  const passes = runs.filter((run) => !hasFailed(run) && run.revision !== null && failed.has(run.revision));
  return new Map(passes.map((run) => [codeOf(run), run.at]));
}

/** Failures in a row, with the times of the passes on either side. */
interface Streak {
  failures: CountedRun[];
  after: number;
  before: number;
}

function streaksOf(runs: readonly CountedRun[]): Streak[] {
  const streaks: Streak[] = [{ failures: [], after: -Infinity, before: Infinity }];
  for (const run of runs) {
    const last = streaks.at(-1)!;
    if (hasFailed(run)) last.failures.push(run);
    else if (last.failures.length === 0) last.after = run.at;
    else {
      last.before = run.at;
      streaks.push({ failures: [], after: run.at, before: Infinity });
    }
  }
  return streaks.filter(({ failures }) => failures.length > 0);
}

/** The streaks in which an error failed everyone: those of an outage, and those too long for its usual rate, as when one
 * job is broken for a day. */
function findBrokenSpells(reached: readonly CountedRun[][]): Pick<ErrorHistory, "inOutage" | "inPastOutage"> {
  const streaks = reached.map(streaksOf);
  const outages = reached.flatMap((runs, index) => {
    const failed = runs.filter(hasFailed).length;
    const passed = lastPassesOfFailedCode(runs);
    return streaks[index]!.filter(({ failures }) => {
      const rate = (failed - failures.length + 1) / (runs.length - failures.length + 2);
      // Code that also passed has no bug, so each of its failures counts.
      const uncleared = failures.filter((run) => !passed.has(codeOf(run)));
      const times = failures.length - uncleared.length + countIndependent(uncleared);
      return times >= LEAST_OUTAGE && rate ** times < OUTAGE_IN_HINDSIGHT;
    });
  });
  // A job that seldom runs may fail just once in an outage that another job shows.
  const parts = streaks
    .flat()
    .filter(
      ({ after, before, failures: own }) =>
        own.some(({ isInOutage }) => isInOutage) ||
        outages.some(({ failures }) => after <= failures[0]!.at && before >= failures.at(-1)!.at),
    );
  return {
    inOutage: new Set(parts.flatMap(({ failures }) => failures)),
    inPastOutage: new Set(parts.flatMap(({ failures, before }) => (before < Infinity ? failures : []))),
  };
}

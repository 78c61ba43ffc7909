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
  /** It failed while its series counted as failing, since several PRs had these errors. */
  sharedErrors?: readonly string[];
  /** It passed, yet the board shows its series as still failing with these errors. Its PR may hold a fix. */
  stillFailing?: readonly string[];
}

/** The owner of the runs of the PR in question. */
export const OWN = "own";
/** The owner of a periodic's or a postsubmit's runs, which test no PR. */
export const BRANCH = "branch";

/** The runs of one job, on one branch and with the same labels, oldest first. */
export type CountedRuns = readonly CountedRun[];

/** What became of one error in the series that it hit. */
export interface ErrorHistory {
  errorId: string;
  /** Of each series, the runs that passed or that it failed. One that failed otherwise may not have got that far. */
  reached: Map<CountedRuns, CountedRun[]>;
  /** Its failures in outages. These end by themselves, so a later pass says nothing about the error. */
  inOutage: Set<CountedRun>;
  /** The same, in the outages that are over. */
  inPastOutage: Set<CountedRun>;
  /** The runs that met it on code that then passed. */
  proofs: CountedRun[];
  /** For each time that another PR passed only after a new push, the failures that led up to it. */
  cures: CountedRun[][];
}

export const hasFailed = ({ outcome }: CountedRun): boolean => outcome === "failed";
export const isSameCode = (a: CountedRun, b: CountedRun): boolean =>
  a.revision !== null && a.revision === b.revision && a.owner === b.owner;

/** A PR with a bug fails as often as it is run, so its failures count once. */
export function countIndependent(failures: readonly CountedRun[]): number {
  return new Set(failures.map((run) => (run.owner === BRANCH ? run : run.owner))).size;
}

export function followError(errorId: string, all: readonly CountedRuns[]): ErrorHistory {
  const reached = new Map(
    all.map((series) => [series, series.filter((run) => !hasFailed(run) || run.errors.includes(errorId))]),
  );
  const { inOutage, inPastOutage } = findOutageFailures(errorId, [...reached.values()]);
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
interface HitsInARow {
  failures: CountedRun[];
  after: number;
  before: number;
}

function streaksOf(runs: readonly CountedRun[]): HitsInARow[] {
  const streaks: HitsInARow[] = [{ failures: [], after: -Infinity, before: Infinity }];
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

/** An error's streaks in an outage, or while a job was failing with it for several PRs. */
function findOutageFailures(
  errorId: string,
  reached: readonly CountedRuns[],
): Pick<ErrorHistory, "inOutage" | "inPastOutage"> {
  const streaks = reached.map(streaksOf);
  const outages = streaks.flat().filter(({ failures }) => failures.some((run) => run.sharedErrors?.includes(errorId)));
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

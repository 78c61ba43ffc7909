import { errorOf } from "../failure/describe-error";
import { ENDINGS, labelFailure } from "../failure/failure-label";
import {
  BRANCH,
  countStartedBefore,
  hasFailed,
  seriesIndexOf,
  isOwn,
  isSameCode,
  type CountedRun,
  type CountedRuns,
} from "./counted-runs";
import type { ErrorHistory } from "./error-history";
import { findOtherTests, type OtherTests } from "./other-tests";
import { failuresAround, findSharedStreak, LATELY, type SharedStreak } from "./streak";

export const CAUSES = ["known-flake", "broken-for-everyone", "likely-this-pr", "cant-tell"] as const;
export type Cause = (typeof CAUSES)[number];

/** An error that nothing explains may be the PR's, so it outranks those that are known not to be. */
const WORST_FIRST: readonly Cause[] = ["likely-this-pr", "cant-tell", "broken-for-everyone", "known-flake"];

/** Failures in a row that chance gives less often than this are more than bad luck. */
const UNLIKELY = 0.02;
/** Asked where the error has another explanation. Flakes are common, and each one is a chance to be wrong. */
const VERY_UNLIKELY = 0.001;
/** Between this and `VERY_UNLIKELY`, that other explanation is in doubt. */
const DOUBTFUL = 0.005;
/** "Seen nowhere else" means nothing unless the job has passed this often without the PR. */
const LEAST_PASSES = 3;
/** A flake mostly passes when it is rerun. If pushes cure an error this many times as often, a stray pass is no proof. */
const CURES_PER_PROOF = 4;

const CONFLICT = errorOf(ENDINGS.conflict).id;
/** Two runs that left no trace of why they failed share nothing. */
export const NO_TRACE = labelFailure("", null).id;

export interface Surroundings {
  /** The series that holds the failure. */
  home: CountedRuns;
  /** Each history covers `home`. */
  historyOf(errorId: string): ErrorHistory;
  isCompilers(errorId: string): boolean;
  isEviction(errorId: string): boolean;
  /** The run's text for this error shows that it ended on a merge conflict. */
  isConflict(errorId: string): boolean;
}

export type Finding =
  | { cause: "likely-this-pr"; why: "conflict" | "compiler" }
  | { cause: "likely-this-pr"; why: "cured-by-pushes"; pulls: number }
  | { cause: "likely-this-pr"; why: "repeats"; times: number; othersHit: number; othersRuns: number }
  | ({ cause: "likely-this-pr"; why: "other-tests" } & OtherTests)
  | ({ cause: "cant-tell"; why: "other-tests" } & OtherTests)
  | ({ cause: "broken-for-everyone" } & SharedStreak)
  | { cause: "known-flake"; why: "passed-since" }
  | { cause: "known-flake"; why: "proven"; proofs: number }
  | { cause: "cant-tell"; why: "unseen" | "unproven" | "few-runs" | "passed-before" | "evicted"; times: number }
  | { cause: "cant-tell"; why: "after-failure"; isWaiting: boolean }
  | { cause: "cant-tell"; why: "may-be-outage"; runs: number }
  | { cause: "cant-tell"; why: "no-trace"; times: number; othersFailed: number; othersRuns: number };

export interface Blame {
  /** The worst of the errors' findings. */
  finding: Finding;
  /** Worst first. */
  errors: { id: string; finding: Finding }[];
}

/** Whose fault one of a PR's failed runs is, judged by each of its errors. */
export function blame(failure: CountedRun, surroundings: Surroundings): Blame {
  const errors = failure.errors
    .filter((id) => id !== NO_TRACE || surroundings.isConflict(id))
    .map((id) => ({ id, finding: blameError(failure, id, surroundings) }))
    .sort((a, b) => WORST_FIRST.indexOf(a.finding.cause) - WORST_FIRST.indexOf(b.finding.cause));
  return { finding: errors[0]?.finding ?? blameWithoutError(failure, surroundings.home), errors };
}

function blameError(failure: CountedRun, id: string, surroundings: Surroundings): Finding {
  const { home, historyOf, isCompilers, isEviction, isConflict } = surroundings;
  if (id === CONFLICT) return { cause: "likely-this-pr", why: "conflict" };
  const history = historyOf(id);
  const record = recordOf(failure, history);
  const streak = findSharedStreak(failure, home, history);
  // A job may merge something else too. If the branch's own runs conflict, no rebase will help.
  if (isConflict(id) && !record.isOnBranch && !streak?.isOnBranch) return { cause: "likely-this-pr", why: "conflict" };
  const isCompiler = isCompilers(id);
  const isFlake =
    !isCompiler &&
    record.proofs > 0 &&
    (record.isSeen || !record.proven.every(isOwn)) &&
    record.curedPulls <= CURES_PER_PROOF * record.proofs;
  const { own, othersPasses } = seriesIndexOf(home);
  const reached = own.filter((run) => !hasFailed(run) || run.errors.includes(id));
  const inRow = failuresAround(reached, failure);
  const times = inRow.length;
  // One push may have been a rerun by another name, so it takes two, or a failure that repeated there or here.
  const isCuredByPushes =
    record.proofs === 0 && !record.isOnBranch && record.curedPulls > 0 && record.curedFailures + times > 2;

  if (streak) {
    const limit = isFlake || (isCuredByPushes && !streak.isOnBranch) ? VERY_UNLIKELY : UNLIKELY;
    // A compiler gives the same answer every time, so one failure of the branch itself is enough.
    if (streak.isOnBase && ((streak.independent > 1 && streak.chance < limit) || (isCompiler && streak.isOnBranch)))
      return { cause: "broken-for-everyone", ...streak };
  }
  if (seriesIndexOf(home).hasPassedSince(failure)) return { cause: "known-flake", why: "passed-since" };
  if (streak && (!(isFlake || isCuredByPushes) || (streak.independent > 1 && streak.chance < DOUBTFUL)))
    return { cause: "cant-tell", why: "may-be-outage", runs: streak.runs };

  const otherTests = isFlake && findOtherTests(id, failure, inRow, record.proven);
  const flake = isFlake && !otherTests && ({ cause: "known-flake", why: "proven", proofs: record.proofs } as const);
  // On another base, an earlier pass clears nothing: the PR and its base may have come to clash since.
  if (own.some((run) => !hasFailed(run) && isSameCode(run, failure) && run.commit === failure.commit))
    return flake || { cause: "cant-tell", why: "passed-before", times };
  // A node that is short of memory or disk evicts any PR's pod, and may do so again on the rerun.
  if (isEviction(id)) return flake || { cause: "cant-tell", why: "evicted", times };
  if (isCompiler) return { cause: "likely-this-pr", why: "compiler" };
  if (isCuredByPushes) return { cause: "likely-this-pr", why: "cured-by-pushes", pulls: record.curedPulls };

  const othersHit = around(history.hits.get(home)!, failure).filter((run) => !isOwn(run)).length;
  const othersRuns = othersHit + around(othersPasses, failure).length;
  const canCompare = othersRuns - othersHit >= LEAST_PASSES;
  if (otherTests) {
    const isSure = canCompare && !streak && otherTests.times >= (otherTests.isWider ? 2 : 3);
    return { cause: isSure ? "likely-this-pr" : "cant-tell", why: "other-tests", ...otherTests };
  }
  // The first failure is why we are looking, so only the repeats are evidence.
  const chance = ((othersHit + 1) / (othersRuns + 2)) ** (times - 1);
  const isTooOften = record.isSeen || isFlake ? times > 2 && chance < VERY_UNLIKELY : times > 1;
  if (canCompare && isTooOften && !streak)
    return { cause: "likely-this-pr", why: "repeats", times, othersHit, othersRuns };
  return flake || { cause: "cant-tell", why: record.isSeen ? "unproven" : canCompare ? "unseen" : "few-runs", times };
}

function blameWithoutError(failure: CountedRun, home: CountedRuns): Finding {
  if (seriesIndexOf(home).hasPassedSince(failure)) return { cause: "known-flake", why: "passed-since" };
  const others = around(home, failure).filter((run) => !isOwn(run));
  const own = seriesIndexOf(home).own.filter((run) => !run.errors.includes(CONFLICT));
  return {
    cause: "cant-tell",
    why: "no-trace",
    times: failuresAround(own, failure).length,
    othersFailed: others.filter(hasFailed).length,
    othersRuns: others.length,
  };
}

/** What an error did around the time of a failure. */
function recordOf(failure: CountedRun, { hits, inOutage, proofs, cures }: ErrorHistory) {
  const elsewhere = [...hits.values()].flatMap((runs) => around(runs, failure).filter((run) => !isOwn(run)));
  const cured = cures.filter((failures) => isNear(failures.at(-1)!, failure)).flat();
  const proven = proofs.filter((run) => run !== failure && isNear(run, failure));
  return {
    isSeen: elsewhere.length > 0,
    isOnBranch: elsewhere.some((run) => run.owner === BRANCH && !inOutage.has(run)),
    proven,
    proofs: proven.length,
    curedPulls: new Set(cured.map(({ owner }) => owner)).size,
    curedFailures: cured.length,
  };
}

const isNear = (run: CountedRun, failure: CountedRun) => Math.abs(run.at - failure.at) <= LATELY;
const around = (runs: CountedRuns, { at }: CountedRun) =>
  runs.slice(countStartedBefore(runs, at - LATELY), countStartedBefore(runs, at + LATELY + 1));

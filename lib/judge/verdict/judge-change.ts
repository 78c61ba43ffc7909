import { distinct, joined } from "@/lib/base/collections";
import { weighPooledEvidence } from "@/lib/stats/pooled";
import type { Verdict } from "@/lib/stats/thresholds";
import {
  aftermathFrom,
  findEarlyShift,
  findFirstReturn,
  findLastRelapse,
  findProof,
  findLaterStretch,
  hasHealed,
  isFragile,
} from "./aftermath";
import type { Aftermath } from "./aftermath";
import { VERDICT_OF, type Answer } from "./answer";
import { findBranchBehind, goesOn, type BranchBehind } from "./branch-behind";
import { judgeBranches } from "./branches";
import { findCircumstances } from "./circumstances";
import { planCleanRuns, type CleanRuns } from "./clean-runs";
import { hitFinder, withTests, type Subject } from "./counts-as";
import { keyOfLimits, type ChangeJudgement, type Share, type Sighting } from "./judgement";
import { findLimits, findTelling, groupMembers, withEnds, within, type Limits } from "./limits";
import { hasEnded, isTooLong, withCleanRuns } from "./outlook";
import { hasChange, type PlacedRun } from "./placement";
import {
  chooseCounted,
  countsOf,
  decidePooled,
  jobCountsOf,
  recordedTally,
  resultsOf,
  sidesOf,
  sumSides,
} from "./pool";
import type { Result, Sides } from "./pool";
import { findDoubt, findReplacement, Rivals } from "./replacement";
import { seatJob, type JobCase, type Seat } from "./seats";
import type { Split } from "./split";
import { findStoppedTests, isUntested } from "./stopped-tests";
import { findWitnesses } from "./witnesses";

export interface ChangeCase {
  /** The change on its own branch, and then its backports. */
  landings: readonly Split[];
  jobs: readonly JobCase[];
  /** The jobs that have had its error, and that it was not declared for. */
  otherJobs: readonly JobCase[];
  /** The failures that it is meant to remove, if it names an error. */
  error: Omit<Subject, "testIds"> | null;
  hasOtherFixes?: boolean;
  /** The end of the dates that were asked for has passed. */
  isOver?: boolean;
}

/** Did this change work? */
export function judgeChange({
  landings,
  jobs,
  otherJobs,
  error,
  hasOtherFixes = false,
  isOver = false,
}: ChangeCase): ChangeJudgement {
  const runs = joined([...jobs, ...otherJobs].map(({ history }) => history.runs));
  const subject = error && withTests(error, runs);
  const isOfError = subject !== null;
  const clock = runs.reduce((newest, { at }) => Math.max(newest, at), 0);
  const seats = jobs.flatMap((job) => seatJob(job, landings, subject));
  const members = seats.filter(({ obstacle }) => !obstacle);
  const witnesses = subject ? findWitnesses([...jobs, ...otherJobs], members, landings, subject) : [];
  const witnessed = witnesses.map((one) => one.runs);

  const followed = followReturns(members, isOfError, findLimits(members, isOfError, witnessed));
  const { limits, parts, counted, sides, evidence, verdict, aftermath, proof } = followed;
  const reverted = isOfError && verdict === "improved" && !followed.comeback ? findRunsSinceRevert(members) : [];
  const comeback = followed.comeback ?? reverted.find(({ passed }) => !passed);
  const isBetter = sides.after.hits * sides.before.runs < sides.before.hits * sides.after.runs;
  const stopping = (isOfError || isBetter ? counted : []).map((part) => ({
    ...part,
    stopped: findStoppedTests(part.placement, subject),
  }));
  const rivals = subject && new Rivals(counted, subject);
  const replacement = rivals && findReplacement(rivals);
  const mayBeProven = rivals !== null && !replacement && !comeback && verdict === "improved";
  const doubt = mayBeProven ? findDoubt(rivals) : null;
  const behind = mayBeProven ? findBranchBehind(counted, evidence.improved, clock) : null;
  const ended = counted.length > 0 && (isOver || counted.every(({ placement }) => hasEnded(placement, clock)));
  const plans = ended || (verdict !== "inconclusive" && verdict !== "no-data") ? [] : planCleanRuns(parts, clock);
  function isKept({ each, members: chosen }: CleanRuns): boolean {
    const future = members.map((seat, index) =>
      chosen.includes(index) ? { ...seat, placement: withCleanRuns(seat.placement, each, clock) } : seat,
    );
    const then = followReturns(future, isOfError, withEnds(future, isOfError, limits));
    if (then.verdict !== "improved" || then.comeback) return false;
    return (
      !subject ||
      !(findBranchBehind(then.counted, then.evidence.improved, clock) || findDoubt(new Rivals(then.counted, subject)))
    );
  }
  const plan = plans.find(isKept);

  const answer = chooseAnswer({
    ...{ isOfError, verdict, sides, behind, isReplaced: replacement !== null, hasComeBack: comeback !== undefined },
    isInDoubt: doubt !== null,
    isUntested: subject !== null && isUntested(stopping, subject),
    hasHits: aftermath.results.some(({ passed }) => !passed),
    hasTried: counted.some(({ before, placement }) => before.runs > 0 && placement.runs.some(isTried)),
    isClosed: ended || (plans.length > 0 && !plan),
    canDecide:
      !ended &&
      (sides.before.hits === 0 ? sides.after.hits > 0 : !isTooLong(plans[0]?.each ?? null, plans[0]?.days ?? null)),
  });
  const isOpen = answer === "too-early" || answer === "undecided" || answer === "no-data";
  const sighting = ({ job, entry: { run } }: Result): Sighting => ({
    at: run.at,
    job: members[job]!.job.name,
    branch: run.branch,
  });
  const firstHit = aftermath.results.find(({ passed, entry }) => !passed && entry.reason !== "own-pull");
  const since = (reverted.length > 0 ? reverted : aftermath.results).filter(({ at }) => comeback && at >= comeback.at);
  const beforeFrom = limits[0]?.beforeFrom ?? null;
  const shares = counted.map(shareOf);
  const wasGoneUntilRevert = comeback && !followed.comeback && aftermath.results.every(({ passed }) => passed);
  const goneWith =
    answer === "gone" || wasGoneUntilRevert
      ? findProof(aftermath.before, aftermath.results)
      : replacement || doubt
        ? undefined
        : proof;
  return {
    ...{ answer, subject, evidence, shares, ended, replacement, doubt, behind, hasOtherFixes, ...sides },
    ...findCircumstances(
      counted.map((part, index) => ({ ...part, share: shares[index]! })),
      { answer, isOfError, ended, beforeFrom, landings, seats, witnesses },
    ),
    errorIds: error
      ? distinct([...error.errorIds, ...runs.flatMap(hitFinder(error)).map(({ errorId }) => errorId)])
      : [],
    limits: Object.fromEntries(
      members.map(({ landing, job }, index) => [keyOfLimits(subject, landing, job.name), limits[index]!]),
    ),
    branches: judgeBranches(parts, witnesses, {
      answer,
      isOfError,
      isInDoubt: doubt !== null,
      replacedOnlyIn: replacement?.only,
      own: landings[0]!,
      returnedAt: comeback?.at ?? null,
      beforeFrom,
      clock,
    }),
    obstacle: members.length === 0 ? (seats[0]?.obstacle ?? null) : null,
    goneAt: goneWith ? Math.max(goneWith.entry.run.finishedAt ?? goneWith.at, landings[0]!.at ?? 0) : null,
    firstHit: firstHit ? sighting(firstHit) : null,
    comeback:
      comeback && answer === "came-back"
        ? { ...sighting(comeback), hits: since.filter(({ passed }) => !passed).length, runs: since.length }
        : null,
    laterStretch: findLaterStretch(aftermath),
    earlyShiftAt:
      VERDICT_OF[answer] === verdict && (verdict === "improved" || verdict === "regressed")
        ? findEarlyShift(aftermath)
        : null,
    stoppedTests: [...new Map(stopping.flatMap(({ stopped }) => stopped).map((test) => [test.id, test])).values()],
    plan:
      plan && isOpen
        ? { each: plan.each, days: plan.days, jobs: plan.members.map((index) => members[index]!.job.name) }
        : null,
    fragile: VERDICT_OF[answer] === "improved" && isFragile(counted, aftermath),
  };
}

/** The hits and clean runs since the change was reverted on its own branch. */
const findRunsSinceRevert = (members: readonly Seat[]) =>
  resultsOf(
    members.map(({ landing, placement: { runs, split } }) =>
      runs.filter(
        ({ run, reason }) => landing === 0 && reason === "other-change" && run.at >= (split.revert?.at ?? Infinity),
      ),
    ),
  );

/** A run after that passed or failed, and that could have shown the error had it got that far. */
const isTried = ({ side, included, countsAs, run }: PlacedRun) =>
  side === "after" && included && countsAs !== null && !run.isUntold;

function shareOf({ job, landing, placement, before, after, recorded }: Weighed["parts"][number]): Share {
  return { job: job.name, landing, branch: placement.branch, before, after, isRecorded: recorded !== null };
}

type Weighed = ReturnType<typeof weigh>;

/** The members within these limits, and what their hits say. */
function weigh(members: readonly Seat[], isOfError: boolean, limits: readonly Limits[]) {
  const limited = members.map((seat, index) => {
    const placement = within(seat.placement, limits[index]!);
    return {
      ...seat,
      placement,
      type: seat.job.type,
      recorded: recordedTally(placement, isOfError),
      ...sidesOf(placement, isOfError),
    };
  });
  const counts = chooseCounted(limited, isOfError);
  const parts = limited.map((part, index) => ({ ...part, counts: counts[index]! }));
  const counted = parts.filter((part) => part.counts);
  const evidence = weighPooledEvidence(counted.map(jobCountsOf));
  return {
    limits,
    parts,
    counted,
    evidence,
    sides: sumSides(counted),
    verdict: decidePooled(counted.map(jobCountsOf), evidence),
  };
}

function aftermathOf({ parts }: Weighed, members: readonly Seat[], isOfError: boolean): Aftermath {
  const telling = findTelling(members, isOfError);
  return aftermathFrom(
    parts.map(({ before }) => countsOf(before)),
    resultsOf(
      parts.map(({ placement: { runs, split }, counts }, index) =>
        (isOfError ? telling[index] : counts) ? runs.filter((entry) => hasChange(entry, split)) : [],
      ),
    ),
    groupMembers(members, isOfError),
  );
}

/** Finds whether it was gone, or better, and is back. Once the runs since then are improved too, the side after takes them
 * in, so that its counts hold the hits that make it only rarer. */
function followReturns(members: readonly Seat[], isOfError: boolean, limits: readonly Limits[]) {
  const weighed = weigh(members, isOfError, limits);
  const aftermath = aftermathOf(weighed, members, isOfError);
  const first = isOfError ? findFirstReturn(aftermath) : null;
  const relapse = first || weighed.verdict === "improved" ? findLastRelapse(aftermath) : undefined;
  const returns = [first?.hit, relapse].flatMap((hit) => hit ?? []).sort((a, b) => a.at - b.at);
  const asItIs = { ...weighed, aftermath, proof: first?.proof, comeback: returns.at(-1) };
  if (!asItIs.comeback || !hasHealed(aftermath, asItIs.comeback)) return asItIs;
  // One job of several may relapse while the jobs as a whole stay better.
  if (!isOfError && weighed.counted.length > 1) return { ...asItIs, comeback: undefined };
  const whole = weigh(
    members,
    isOfError,
    limits.map((own) => ({ ...own, afterUntil: null })),
  );
  return whole.verdict === "improved"
    ? { ...asItIs, ...whole, aftermath: aftermathOf(whole, members, isOfError), comeback: undefined }
    : asItIs;
}

interface Findings {
  isOfError: boolean;
  /** By the pooled evidence alone. */
  verdict: Verdict;
  sides: Sides;
  isReplaced: boolean;
  isInDoubt: boolean;
  behind: BranchBehind | null;
  hasComeBack: boolean;
  isUntested: boolean;
  /** Some run that has the change is a hit, within the side after or past it. */
  hasHits: boolean;
  /** Some job with runs before has passed or failed since. */
  hasTried: boolean;
  /** The side after has ended, or clean runs from now on would be a shift that ends it. */
  isClosed: boolean;
  canDecide: boolean;
}

function chooseAnswer({ isOfError, verdict, sides, behind, ...found }: Findings): Answer {
  const either = (ofError: Answer, ofJobs: Answer) => (isOfError ? ofError : ofJobs);
  if (found.isReplaced) return "replaced";
  if (found.hasComeBack) return "came-back";
  if (verdict === "regressed") return either("more-frequent", "worse");
  if (behind?.hasFailed) return "still-happening";
  if (verdict !== "not-improved" && found.isUntested) return "untested";
  if (behind) return found.isClosed || behind.ended ? "undecided" : "too-early";
  if (found.isInDoubt) return found.isClosed ? "undecided" : "too-early";
  if (verdict === "improved") return either(found.hasHits ? "rarer" : "gone", "better");
  if (verdict === "no-data" && !found.hasTried) return "no-data";
  if (verdict === "not-improved" || (found.isClosed && goesOn([sides]))) return either("still-happening", "unchanged");
  return found.canDecide ? "too-early" : "undecided";
}

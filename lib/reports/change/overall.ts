import { areIssuesClosed } from "@/lib/answers/error-issues";
import { findRelandOf } from "@/lib/answers/fix-changes";
import { isFromEarlierRules } from "@/lib/answers/frozen";
import { findLives } from "@/lib/answers/lives";
import { toIso } from "@/lib/base/time";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import type { Overall } from "@/lib/contracts/overall";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/github/issues";
import { stateOn, firstState } from "@/lib/judge/life/state";
import { branchOrder } from "@/lib/judge/status/series";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { noJobsInWords, obstacleInWords } from "@/lib/render/words/obstacle-words";
import { unknownMergeInWords } from "@/lib/render/words/outlook-words";
import { newRulesInWords, overallInWords, overallNotes } from "@/lib/render/words/overall-words";
import type { ToldVerdict } from "@/lib/render/words/told-verdict";
import { reportGap } from "../comparison/comparison";
import { nameTests } from "../failure/stopped-tests";

/** A change's one answer, from its judgement. */
export async function reportOverall(
  context: Context,
  change: Change,
  judgement: ChangeJudgement,
  window: Window,
  synthetic: boolean,
): Promise<Overall> {
  const told = await tell(context, change, judgement, window);
  const { answer, subject, before, after, evidence, plan, shares, branches } = told;
  const { lookup, repo, pull } = change;
  const unknownMerge = lookup && obstacleInWords({ kind: lookup, repo, pull });
  const obstacle = told.obstacle
    ? obstacleInWords(told.obstacle)
    : shares.length === 0
      ? (unknownMerge ?? noJobsInWords(change))
      : null;
  const notes = [
    isFromEarlierRules(window.frozen) && newRulesInWords(told),
    ...overallNotes(told),
    unknownMerge && !synthetic && unknownMergeInWords(unknownMerge.reason),
  ];
  return {
    ...{ answer, before, after, evidence },
    subject: subject ? "error" : "jobs",
    verdict: VERDICT_OF[answer],
    replacedBy: told.replacement?.errorId ?? null,
    runsNeeded: VERDICT_OF[answer] === "improved" ? 0 : plan && plan.each * plan.jobs.length,
    waitingFor: plan?.jobs.map((job) => ({ job, runs: plan.each })) ?? [],
    waitDays: plan?.days ?? null,
    jobs: shares.map(({ job, branch, before, after }) => ({ job, branch, before, after })),
    branches: branches.toSorted((a, b) => branchOrder(a.branch, b.branch)),
    recorded: shares.some(({ isRecorded }) => isRecorded),
    ...reportGap(told.gap, told.inGap),
    judgedWith: [...new Set(told.judgedWith.map(({ id }) => id))],
    returnedAt: toIso(told.comeback?.at),
    ...(obstacle
      ? { headline: obstacle.headline, summary: `${obstacle.headline}: ${obstacle.reason}.`, nextStep: obstacle.remedy }
      : overallInWords(told)),
    notes: obstacle ? [] : notes.filter((note) => typeof note === "string"),
  };
}

async function tell(
  context: Context,
  change: Change,
  judgement: ChangeJudgement,
  window: Window,
): Promise<ToldVerdict> {
  const { silence } = judgement;
  const rival = judgement.replacement ?? judgement.doubt;
  const [tracker, until] = [await findTracker(), window.asOf ?? context.now];
  return {
    ...judgement,
    ...(await withOtherFixes(context, judgement, window)),
    stoppedTests: await nameTests(judgement.stoppedTests),
    replacementTitle: rival && ((await findErrorTitles([rival.errorId])).get(rival.errorId) ?? null),
    silentSince: silence && until > silence.after ? silence.since : null,
    isIssueClosed: areIssuesClosed(change, judgement.errorIds, tracker, context.config, until),
    relandedBy: judgement.reverts.some(({ isOwn }) => isOwn) ? findRelandOf(change, tracker, until) : null,
    editable: change.origin === undefined || change.origin === "api",
  };
}

/** On a branch that this fix has not reached or has left, another fix or a closed issue may bear on the error. The error's state says so, and it is asked
 * unless the link is frozen or has dates, which the state knows nothing of. */
async function withOtherFixes(
  context: Context,
  { branches, errorIds, hasOtherFixes }: ChangeJudgement,
  { from, to, frozen, asOf }: Window,
) {
  const isPlain = from === undefined && to === undefined && frozen === undefined;
  const lives =
    isPlain && (hasOtherFixes || branches.some(({ hasFix }) => !hasFix))
      ? await findLives(context, errorIds, asOf)
      : [];
  const stateByLives = (place: (typeof branches)[number]) =>
    firstState(
      lives
        .filter((life) => life.branches.some(({ branch }) => branch === place.branch))
        .map((life) => stateOn(life, place)),
    );
  const states = [
    ...branches.flatMap((one) => stateByLives(one) ?? one.state ?? []),
    ...lives.map(({ state }) => state),
  ];
  return {
    branches: branches.map((one) => (one.hasFix ? one : { ...one, state: stateByLives(one) ?? one.state })),
    state: firstState(states) ?? null,
  };
}

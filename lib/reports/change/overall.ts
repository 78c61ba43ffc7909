import { distinct } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { Overall } from "@/lib/contracts/overall";
import { isCounted, type JobType } from "@/lib/domain/run/run";
import { findErrorsReturn, findTurn, isFragile } from "@/lib/domain/verdict/aftermath";
import { planCleanRuns } from "@/lib/domain/verdict/clean-runs";
import { lookupObstacle, type Obstacle } from "@/lib/domain/verdict/obstacle";
import { hasEnded, silentSince } from "@/lib/domain/verdict/outlook";
import { overallInWords } from "@/lib/domain/verdict/words/overall-words";
import type { Standing } from "@/lib/domain/verdict/words/standing";
import { findGap, testsPull, type SideName } from "@/lib/domain/verdict/placement";
import { type Pool, type PoolMember } from "@/lib/domain/verdict/pool";
import { isUndecided } from "@/lib/domain/verdict/words/verdict-words";
import { total, type Counts } from "@/lib/stats/counts";
import { hasBothSides, sumCounts } from "@/lib/stats/pooled";
import { happeningsIn, reportGap } from "../comparison/comparison";
import { findFlattery } from "./flattery";
import { findLooseEnds, notesOf, type Part } from "./overall-notes";
import type { PlacedChange, PlacedJob } from "./place-change";

export interface Member extends PoolMember {
  placement: PlacedJob;
  type: JobType;
}

const hitsOf = (side: Counts) => ({ hits: side.failed, runs: total(side) });

/** The one answer for a change. `comparisons` are those of the members, in the same order. */
export async function reportOverall(
  context: Context,
  placed: PlacedChange,
  members: readonly Member[],
  pool: Pool,
  comparisons: readonly ChangeComparison[],
): Promise<Overall> {
  const { change, jobs, window } = placed;
  const clock = window.asOf ?? context.now;
  const parts = members.map((member, index) => ({
    ...member,
    ...pool.shares[index]!,
    comparison: comparisons[index]!,
  }));
  const counted = parts.filter(({ counts }) => counts);
  const placements = counted.map(({ placement }) => placement);
  const subject = change.error === undefined ? "jobs" : "error";
  const { testsStopped, flattering } = await findFlattery(change, pool, counted);
  const verdict = testsStopped ? "inconclusive" : pool.verdict;
  const plan = isUndecided(pool.verdict) && !testsStopped ? planCleanRuns(members, pool, clock) : null;
  const { gap, inGap } = findOverallGap(counted.filter(hasBothSides));
  const silences = counted.map(({ type, placement }) => silentSince(type, placement, clock));
  const ended = placements.length > 0 && placements.every((placement) => hasEnded(placement, clock));
  const isOpen = change.pull !== undefined && placements.every(({ merged }) => !merged);
  // A job with one side adds no evidence, so its counts would only blur a sentence that compares.
  const compared = counted.some(hasBothSides) ? counted.filter(hasBothSides) : counted;
  const sumOf = (side: SideName) => sumCounts(compared.map((part) => part[side]));
  const hasUncounted = (side: SideName) =>
    placements.some(({ runs }) => runs.some((entry) => entry.side === side && entry.reason !== "other-branch"));

  const standing: Standing = {
    ...{ subject, verdict, evidence: pool.evidence, before: sumOf("before"), after: sumOf("after"), gap, inGap },
    ...{ ended, testsStopped, flattering, jobs: compared.length, hitsAfter: pool.after.failed },
    recorded: counted.some(({ isRecorded }) => isRecorded),
    plan: plan && { ...plan, jobs: plan.members.map((index) => members[index]!.placement.job.name) },
    judgedWith: distinctBy(placements.flatMap(({ judgedWith }) => judgedWith)),
    endedBy: (ended && placements[0]!.endedBy) || null,
    open: !isOpen ? null : counted.some(({ type }) => type === "presubmit") ? "runs-on-pull" : "no-runs-on-pull",
    silentSince: silences.length > 0 && silences.every((at) => at !== null) ? Math.max(...silences) : null,
    returnedAt: verdict !== "improved" ? null : subject === "error" ? findErrorsReturn(pool) : findRelapse(counted),
    recoveredAt: verdict === "not-improved" || verdict === "regressed" ? findTurn(pool, "improved") : null,
    looseEnds: findLooseEnds(placed, pool, counted),
    hasUncounted: { before: hasUncounted("before"), after: hasUncounted("after") },
    isOfSomeJobs: counted.length < jobs.length,
    errorIsKnown: members.some(({ withError }) => withError?.size),
    baselineLacksError: counted.some(({ placement, isRecorded }) => placement.recorded && !isRecorded),
    fragile: verdict === "improved" && isFragile(pool),
    otherFailures: counted.flatMap(({ runs }) => runs.after).filter(({ outcome }) => outcome === "failed").length,
    restsOnOwnPull:
      verdict === "regressed" &&
      counted.every(({ runs, placement }) => runs.after.every((run) => testsPull(run, placement.split))),
    laterShiftAt: verdict === "improved" || verdict === "regressed" ? pool.laterShiftAt : null,
    editable: change.origin === undefined || change.origin === "api",
  };
  const obstacle = findChangeObstacle(change, jobs);
  const untold = countWithoutTests(members);
  const words = overallInWords(standing);
  if (untold > 0 && isUndecided(verdict)) {
    const remedy = "If the imported runs' tests can still be had, import them too.";
    words.nextStep = verdict === "no-data" || !words.nextStep ? remedy : `${words.nextStep} ${remedy}`;
  }
  return {
    subject,
    verdict,
    before: hitsOf(pool.before),
    after: hitsOf(pool.after),
    evidence: pool.evidence,
    runsNeeded: verdict === "improved" ? 0 : plan && plan.each * plan.members.length,
    waitingFor: standing.plan?.jobs.map((job) => ({ job, runs: plan!.each })) ?? [],
    waitDays: plan?.days ?? null,
    jobs: counted.map(({ placement, before, after }) => ({
      job: placement.job.name,
      before: hitsOf(before),
      after: hitsOf(after),
    })),
    recorded: standing.recorded,
    ...reportGap(gap, inGap),
    judgedWith: distinct(placements.flatMap((one) => one.judgedWith.map(({ id }) => id))),
    returnedAt: toIso(standing.returnedAt),
    ...(obstacle
      ? { headline: obstacle.headline, summary: `${obstacle.headline}: ${obstacle.reason}.`, nextStep: obstacle.remedy }
      : words),
    notes: obstacle ? [] : notesOf(placed, pool, counted, untold),
  };
}

const countWithoutTests = (members: readonly Member[]) =>
  members.flatMap(({ placement, withoutTests }) =>
    placement.runs.filter(({ run, included }) => included && isCounted(run) && withoutTests?.has(run.id)),
  ).length;

const distinctBy = <Item extends { title: string }>(items: readonly Item[]) => [
  ...new Map(items.map((item) => [item.title, item])).values(),
];

/** What stands in the way of every job. */
function findChangeObstacle(change: Change, jobs: readonly PlacedJob[]): Obstacle | null {
  if (jobs.length > 0) return jobs.every(({ obstacle }) => obstacle) ? jobs[0]!.obstacle : null;
  if (change.lookup) return lookupObstacle(change.lookup, change);
  const wanted = change.jobs.length > 0 ? `matches ${change.jobs.join(" or ")}` : `runs on ${change.repo}`;
  const remedy = `Run "flakeproof sync", and check the change's ${change.jobs.length > 0 ? "jobs" : "repo"}.`;
  return { headline: "No data", reason: `no stored job ${wanted}`, remedy };
}

/** One slow job among many makes no gap: the jobs that have one must hold at least half of the hits. */
function findOverallGap(compared: readonly { placement: PlacedJob; before: Counts; after: Counts }[]) {
  const weightOf = (parts: typeof compared) =>
    parts.reduce((sum, { before, after }) => sum + before.failed + after.failed, 0);
  const apart = compared.filter(({ placement }) => findGap(placement));
  if (apart.length === 0 || 2 * weightOf(apart) < weightOf(compared)) return { gap: null, inGap: [] };
  const gaps = apart.map(({ placement }) => findGap(placement)!);
  const gap = gaps.reduce((a, b) => (b.to - b.from < a.to - a.from ? b : a));
  return { gap, inGap: distinctBy(apart.flatMap(({ placement }) => happeningsIn(gap, placement))) };
}

/** A change to jobs has relapsed when every job that it improved has. */
function findRelapse(counted: readonly Part[]): number | null {
  const improved = counted.map(({ comparison }) => comparison).filter(({ verdict }) => verdict === "improved");
  if (improved.length === 0 || !improved.every(({ relapsed }) => relapsed)) return null;
  return Math.min(
    ...improved.map((one) => Date.parse(one.later.find(({ verdict }) => verdict === "regressed")!.from!)),
  );
}

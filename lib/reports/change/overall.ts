import { distinct } from "@/lib/base/collections";
import { formatDate } from "@/lib/base/format";
import { toIso } from "@/lib/base/time";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { Overall } from "@/lib/contracts/overall";
import type { JobType } from "@/lib/domain/run/run";
import { planCleanRuns } from "@/lib/domain/verdict/clean-runs";
import { lookupObstacle, type Obstacle } from "@/lib/domain/verdict/obstacle";
import { hasEnded, silentSince } from "@/lib/domain/verdict/outlook";
import { overallInWords, type Standing } from "@/lib/domain/verdict/overall-words";
import { findGap, testsPull } from "@/lib/domain/verdict/placement";
import { decidePooled, type Pool, type PoolMember } from "@/lib/domain/verdict/pool";
import { isUndecided } from "@/lib/domain/verdict/verdict-words";
import { total, type Counts } from "@/lib/stats/counts";
import { hasBothSides } from "@/lib/stats/pooled";
import { PROVISIONAL_BELOW_RUNS } from "@/lib/stats/thresholds";
import { happeningsIn, reportGap } from "./comparison";
import { findFlattery } from "./flattery";
import type { PlacedChange, PlacedJob } from "./place-change";

export interface Member extends PoolMember {
  placement: PlacedJob;
  type: JobType;
}

const hitsOf = (side: Counts) => ({ hits: side.failed, runs: total(side) });

/** The one answer for a change. `comparisons` are those of the members, in the same order. */
export async function reportOverall(
  context: Context,
  { change, jobs, window }: PlacedChange,
  members: readonly Member[],
  pool: Pool,
  comparisons: readonly ChangeComparison[],
): Promise<Overall> {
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

  const standing: Standing = {
    ...{ subject, verdict, evidence: pool.evidence, before: pool.before, after: pool.after, gap, inGap },
    ...{ ended, testsStopped, flattering, jobs: counted.length },
    recorded: counted.some(({ isRecorded }) => isRecorded),
    plan: plan && { ...plan, jobs: plan.members.map((index) => members[index]!.placement.job.name) },
    judgedWith: distinctBy(placements.flatMap(({ judgedWith }) => judgedWith)),
    endedBy: (ended && placements[0]!.endedBy) || null,
    open: !isOpen ? null : counted.some(({ type }) => type === "presubmit") ? "runs-on-pull" : "no-runs-on-pull",
    silentSince: silences.length > 0 && silences.every((at) => at !== null) ? Math.max(...silences) : null,
    returnedAt: verdict === "improved" ? findReturn(subject, pool, counted) : null,
    fragile: verdict === "improved" && isFragile(pool),
    otherFailures: counted.flatMap(({ runs }) => runs.after).filter(({ outcome }) => outcome === "failed").length,
    restsOnOwnPull:
      verdict === "regressed" &&
      counted.every(({ runs, placement }) => runs.after.every((run) => testsPull(run, placement.split))),
    laterShiftAt: verdict === "improved" || verdict === "regressed" ? pool.laterShiftAt : null,
    editable: change.origin === undefined || change.origin === "api",
  };
  const obstacle = findChangeObstacle(change, jobs);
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
      : overallInWords(standing)),
    notes: obstacle ? [] : notesOf(pool, placements, change),
  };
}

const distinctBy = <Item extends { title: string }>(items: readonly Item[]) => [
  ...new Map(items.map((item) => [item.title, item])).values(),
];

/** What stands in the way of every job. */
function findChangeObstacle(change: Change, jobs: readonly PlacedJob[]): Obstacle | null {
  if (jobs.length > 0) return jobs.every(({ obstacle }) => obstacle) ? jobs[0]!.obstacle : null;
  if (change.lookup) return lookupObstacle(change.lookup, change);
  const wanted =
    change.jobs.length > 0
      ? `matches ${change.jobs.join(" or ")}`
      : `runs on ${change.repo}${change.branch ? `'s branch ${change.branch}` : ""}`;
  const remedy = `Run "flakeproof sync", and check the change's ${change.jobs.length > 0 ? "jobs" : "repo and branch"}.`;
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

/** An error that was gone is back with its first hit. Failures that were only rarer must have shifted back up. */
function findReturn(
  subject: Overall["subject"],
  { after, later }: Pool,
  counted: readonly { comparison: ChangeComparison }[],
): number | null {
  if (subject === "error") return after.failed === 0 ? (later.find(({ passed }) => !passed)?.at ?? null) : null;
  const improved = counted.map(({ comparison }) => comparison).filter(({ verdict }) => verdict === "improved");
  if (improved.length === 0 || !improved.every(({ relapsed }) => relapsed)) return null;
  return Math.min(
    ...improved.map((one) => Date.parse(one.later.find(({ verdict }) => verdict === "regressed")!.from!)),
  );
}

function isFragile({ shares, after, later }: Pool): boolean {
  if (total(after) + later.length >= PROVISIONAL_BELOW_RUNS) return false;
  return shares.some(
    (hit) =>
      hit.before.failed > 0 &&
      decidePooled(
        shares.map((share) =>
          share === hit ? { ...share, after: { ...share.after, failed: share.after.failed + 1 } } : share,
        ),
      ) !== "improved",
  );
}

function notesOf({ shiftedAt, shares }: Pool, placements: readonly PlacedJob[], change: Change): string[] {
  const sources = distinct(placements.flatMap(({ recorded }) => recorded?.source ?? []));
  return [
    shiftedAt !== null &&
      `The error's rate last shifted on ${formatDate(shiftedAt)}, so the runs before are counted from then.`,
    shares.some(({ counts, isRecorded }) => counts && isRecorded) &&
      `The runs before are not stored. Their counts are recorded from ${sources.join(" and ")}.`,
    change.lookup &&
      !placements.some(({ job }) => job.synthetic) &&
      `${lookupObstacle(change.lookup, change).reason}. Only its own runs count as after.`,
  ].filter((note) => typeof note === "string");
}

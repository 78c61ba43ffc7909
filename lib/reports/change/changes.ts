import { toIso } from "@/lib/base/time";
import { aliasedMatcher, type Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "@/lib/contracts/changes";
import type { Page, Paging } from "@/lib/contracts/common";
import type { Comparison, PlacedRunReport, PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import { findFailuresSaying } from "@/lib/db/failures";
import type { KnownPull } from "@/lib/db/github/pulls";
import { runsInSeries, type SideName } from "@/lib/domain/verdict/placement";
import { poolJobs, type Share } from "@/lib/domain/verdict/pool";
import { errorInWords } from "@/lib/domain/verdict/trend";
import { paged } from "../paging";
import { sideOfCounts } from "../side";
import { findOtherPulls, mergedRevisionsOf } from "../comparison/checks";
import { compareSides } from "../comparison/compare-sides";
import { compareJob } from "../comparison/comparison";
import { requireChange } from "./find-change";
import { missingHistoryOf } from "./missing-history";
import { findRunsWithoutTests } from "./without-tests";
import { describeNow } from "./now";
import { reportOverall, type Member } from "./overall";
import { placeChange, type PlacedChange, type PlacedJob } from "./place-change";
import { listPlacedRuns } from "../comparison/placed-runs";
import { findStoppedInJob } from "../comparison/stopped-tests";
import { watchedConfig } from "./watched";

export async function reportChange(context: Context, placed: PlacedChange): Promise<ChangeReport> {
  const { change, jobs, window, frozen } = placed;
  const all = await Promise.all(jobs.map((job) => memberOf(change, job)));
  const members = all.filter(({ placement }) => !placement.obstacle);
  const pool = poolJobs(members);
  const pulls = await findOtherPulls(jobs);
  const comparisons = await Promise.all(
    all.map((member) => compareForChange(context, change, member, pool.shares[members.indexOf(member)], pulls)),
  );
  const judged = comparisons.filter((_, index) => !jobs[index]!.obstacle);
  const overall = await reportOverall(context, placed, members, pool, judged);
  const { id, title, repo = null, pull = null, error = null } = change;
  return {
    ...{ id, title, repo, pull, error },
    ...landingOf(change),
    firstRevision: change.firstRevision ?? null,
    lookup: change.lookup ?? null,
    backports: (change.backports ?? []).map((backport) => ({
      ...landingOf(backport),
      branch: backport.branch,
      pull: backport.pull ?? null,
    })),
    jobs: change.origin === "none" || change.origin === "label" ? jobs.map(({ job }) => job.name).sort() : change.jobs,
    claims: claimsOf(change),
    baselines: (change.baselines ?? []).map(({ withError = null, from, to, ...counts }) => ({
      ...counts,
      withError,
      from: toIso(from),
      to: toIso(to),
    })),
    declared: change.origin !== "none",
    origin: change.origin ?? "config",
    synthetic: comparisons.some(({ synthetic }) => synthetic),
    target: context.config.target,
    asOf: toIso(window.asOf),
    frozen,
    overall,
    judgedWith: overall.judgedWith,
    comparisons,
    missingHistory: await missingHistoryOf(context, placed),
  };
}

const landingOf = ({ branch, mergedAt, commit }: Pick<Change, "branch" | "mergedAt" | "commit">) => ({
  branch: branch ?? null,
  mergedAt: toIso(mergedAt),
  commit: commit ?? null,
});

const claimsOf = ({ claims }: Change) => claims.map(({ job, rate, note = null }) => ({ job, rate, note }));

export async function getChangeReport(context: Context, { id, ...window }: ChangeQuery): Promise<ChangeReport> {
  return judgeChange(context, await requireChange(context, id), window);
}

export async function judgeChange(context: Context, change: Change, window: Window = {}): Promise<ChangeReport> {
  return reportChange(context, await placeChange(context, change, window));
}

export async function listChanges(context: Context, paging: Paging): Promise<Page<ChangeReport>> {
  const { items, nextCursor } = paged((await watchedConfig(context)).changes, paging);
  return { items: await Promise.all(items.map((change) => judgeChange(context, change))), nextCursor };
}

export async function listChangeRuns(
  context: Context,
  query: ChangeQuery & PlacedRunsFilter & { job?: string },
): Promise<Page<PlacedRunReport>> {
  const { jobs } = await placeChange(context, await requireChange(context, query.id), query, query.job);
  return listPlacedRuns(context, jobs, query);
}

async function memberOf({ error }: Change, placement: PlacedJob): Promise<Member> {
  const failures = error === undefined ? null : await findFailuresSaying(placement.job, error);
  return {
    placement,
    type: placement.job.type,
    withError: failures && new Set(failures.map(({ runId }) => runId)),
    withoutTests: failures ? await findRunsWithoutTests(placement) : undefined,
  };
}

async function compareForChange(
  context: Context,
  change: Change,
  { placement: placed, withError, withoutTests }: Member,
  share: Share | undefined,
  pulls: ReadonlyMap<string, KnownPull>,
): Promise<ChangeComparison> {
  const { config } = context;
  const comparison = compareJob(context, placed, {
    wentOnToMerge: mergedRevisionsOf(placed, pulls),
    stopped: await findStoppedInJob(placed),
    pooled: true,
  });
  if (change.firstRevision && placed.split.fixRanAt === Infinity) {
    comparison.notes.push(
      `No stored run tested ${change.firstRevision.slice(0, 8)}, the first revision with the fix, so the PR's runs all count as before.`,
    );
  }
  return {
    ...comparison,
    claims: claimsOf(change).filter(({ job }) => aliasedMatcher([job], config)(placed.job.name)),
    obstacle: placed.obstacle && { reason: placed.obstacle.reason, remedy: placed.obstacle.remedy },
    now: describeNow(placed.job.type, runsInSeries(placed), {
      hits: withError,
      withoutTests,
      target: config.target,
      clock: placed.split.asOf ?? context.now,
      mergedAt: placed.merged ? placed.anchor : null,
      isWhole: placed.since === 0,
    }),
    error: withError && compareError(placed, share, config.target),
  };
}

/** The job's share of the overall verdict on the error, judged by itself. */
function compareError({ recorded }: PlacedJob, share: Share | undefined, target: number): ChangeComparison["error"] {
  const sideOf = (side: SideName) =>
    sideOfCounts(share?.[side] ?? {}, share?.runs[side][0]?.at, share?.runs[side].at(-1)?.at);
  const baseline = share?.isRecorded ? recorded : null;
  const before = baseline ? sideOfCounts(share!.before, baseline.from, baseline.to) : sideOf("before");
  const comparison: Comparison = compareSides(before, sideOf("after"), { target });
  return {
    ...comparison,
    before: { ...before, recorded: baseline !== null, source: baseline?.source ?? null },
    ...errorInWords(comparison, baseline !== null),
    notes: [],
  };
}

import { ownJobsOf } from "@/lib/answers/change-case";
import { findVerdicts } from "@/lib/answers/verdicts";
import { watchedConfig } from "@/lib/answers/watched";
import { toIso } from "@/lib/base/time";
import { aliasedMatcher, type Change } from "@/lib/config";
import { withoutLag, type Context } from "@/lib/config/context";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "@/lib/contracts/changes";
import type { Page, Paging } from "@/lib/contracts/common";
import type { Comparison, PlacedRunReport, PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import { findError } from "@/lib/db/failures";
import type { KnownPull } from "@/lib/db/github/pulls";
import { findJobs } from "@/lib/db/jobs";
import { entriesOn, type SideName } from "@/lib/judge/verdict/placement";
import { countsOf, recordedTally, sidesOf } from "@/lib/judge/verdict/pool";
import { obstacleInWords } from "@/lib/render/words/obstacle-words";
import { untestedRevisionInWords } from "@/lib/render/words/outlook-words";
import { errorInWords } from "@/lib/render/words/trend-words";
import { findOtherPulls, mergedRevisionsOf } from "../comparison/checks";
import { compareSides } from "../comparison/compare-sides";
import { compareJob, findStoppedInJob } from "../comparison/comparison";
import { listPlacedRuns } from "../comparison/placed-runs";
import { paged } from "../paging";
import { sideOfCounts } from "../side";
import { requireChange, withJobOfPull } from "./find-change";
import { missingHistoryOf } from "./missing-history";
import { describeNow } from "./now";
import { reportOverall } from "./overall";
import { placeChange, placeJobOfChange, type PlacedChange, type PlacedJob } from "./place-change";

/** What a list shows of a change. */
export type ChangeRow = Pick<ChangeReport, "id" | "title" | "pull" | "mergedAt" | "lookup" | "synthetic" | "overall">;

/** These changes with their one verdict each, for which no run is looked at. */
export async function listChangeRows(
  context: Context,
  changes: readonly Change[],
  asOf?: number,
): Promise<ChangeRow[]> {
  const [judgements, jobs] = [await findVerdicts(context, changes, { asOf }), await findJobs()];
  const rows: ChangeRow[] = [];
  for (const [index, change] of changes.entries()) {
    const { id, title, pull = null, mergedAt, lookup = null } = change;
    const synthetic = ownJobsOf(change, jobs, context.config).some((job) => job.synthetic);
    const overall = await reportOverall(context, change, judgements[index]!, { asOf }, synthetic);
    rows.push({ id, title, pull, lookup, synthetic, overall, mergedAt: toIso(mergedAt) });
  }
  return rows;
}

export async function reportChange(context: Context, placed: PlacedChange): Promise<ChangeReport> {
  const { change, judgement, jobs, window, frozen } = placed;
  const pulls = await findOtherPulls(jobs);
  const comparisons = await Promise.all(jobs.map((job) => compareForChange(context, change, job, pulls)));
  const synthetic = comparisons.some((one) => one.synthetic);
  const overall = await reportOverall(context, change, judgement, window, synthetic);
  const { id, title, repo = null, pull = null, error = null } = change;
  const named = error === null ? null : await findError(error);
  return {
    ...{ id, title, repo, pull, error, synthetic, frozen, overall, comparisons },
    errorId: named?.id ?? (judgement.errorIds.length === 1 ? judgement.errorIds[0]! : null),
    errorTitle: named?.title ?? error,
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
    origin: change.origin ?? "config",
    target: context.config.target,
    asOf: toIso(window.asOf),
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
  return reportOfChange(context, await requireChange(context, id), window);
}

export async function reportOfChange(context: Context, change: Change, window: Window = {}): Promise<ChangeReport> {
  return reportChange(context, await placeChange(context, change, window));
}

export async function listChanges(context: Context, paging: Paging): Promise<Page<ChangeReport>> {
  const { items, nextCursor } = paged((await watchedConfig(context)).changes, paging);
  return { items: await Promise.all(items.map((change) => reportOfChange(context, change))), nextCursor };
}

export async function listWatchedChanges(context: Context, paging: Paging): Promise<Page<ChangeRow>> {
  const { items, nextCursor } = paged((await watchedConfig(context)).changes, paging);
  return { items: await listChangeRows(withoutLag(context), items), nextCursor };
}

export async function listChangeRuns(
  context: Context,
  query: ChangeQuery & PlacedRunsFilter & { job?: string; branch?: string },
): Promise<Page<PlacedRunReport>> {
  const { job, branch } = query;
  const change = await withJobOfPull(context, await requireChange(context, query.id), job);
  const { jobs } = await (job === undefined
    ? placeChange(context, change, query)
    : placeJobOfChange(context, change, query, job, branch));
  return listPlacedRuns(
    context,
    jobs.filter((one) => (branch ?? one.branch) === one.branch),
    query,
  );
}

async function compareForChange(
  context: Context,
  change: Change,
  placed: PlacedJob,
  pulls: ReadonlyMap<string, KnownPull>,
): Promise<ChangeComparison> {
  const { config } = context;
  const comparison = compareJob(context, placed, {
    wentOnToMerge: mergedRevisionsOf(placed, pulls),
    stopped: await findStoppedInJob(placed),
    pooled: true,
  });
  if (change.firstRevision && placed.split.fixRanAt === Infinity)
    comparison.notes.push(untestedRevisionInWords(change.firstRevision));
  const { reason, remedy } = placed.obstacle ? obstacleInWords(placed.obstacle) : {};
  return {
    ...comparison,
    counts: placed.share !== undefined,
    claims: claimsOf(change).filter(({ job }) => aliasedMatcher([job], config)(placed.job.name)),
    obstacle: reason && remedy ? { reason, remedy } : null,
    now: describeNow(placed, config.target, placed.split.asOf ?? context.now),
    error: placed.subject && compareError(placed, config.target),
  };
}

/** The job's hits and clean runs on the change's sides, judged by themselves. */
function compareError(placed: PlacedJob, target: number): ChangeComparison["error"] {
  const sides = sidesOf(placed, true);
  function sideOf(side: SideName) {
    const runs = entriesOn(side, placed.runs).filter(({ countsAs }) => countsAs === "hit" || countsAs === "clean");
    return placed.obstacle
      ? sideOfCounts({})
      : sideOfCounts(countsOf(sides[side]), runs[0]?.run.at, runs.at(-1)?.run.at);
  }
  const baseline = !placed.obstacle && recordedTally(placed, true) ? placed.recorded : null;
  const before = baseline ? sideOfCounts(countsOf(sides.before), baseline.from, baseline.to) : sideOf("before");
  const comparison: Comparison = compareSides(before, sideOf("after"), { target });
  return {
    ...comparison,
    before: { ...before, recorded: baseline !== null, source: baseline?.source ?? null },
    ...errorInWords(comparison, baseline !== null),
    notes: [],
  };
}

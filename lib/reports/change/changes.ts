import type { Context } from "@/lib/config/context";
import { aliasedMatcher, type Change, type Config } from "@/lib/config";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "@/lib/contracts/changes";
import type { Page, Paging } from "@/lib/contracts/common";
import type { Comparison, PlacedRunReport, PlacedRunsFilter, Window } from "@/lib/contracts/comparison";
import { findAncestry } from "@/lib/db/ancestry";
import { findFailuresSaying } from "@/lib/db/failures";
import { findPulls } from "@/lib/db/pulls";
import { findHistory } from "@/lib/db/runs";
import { runsOn, testsPull, type SideName } from "@/lib/domain/verdict/placement";
import { Problem } from "@/lib/base/problem";
import { keyOfPull } from "@/lib/domain/run/pull";
import { isCounted, type Run } from "@/lib/domain/run/run";
import { toIso } from "@/lib/base/time";
import { errorInWords } from "@/lib/domain/verdict/trend";
import { otherChangesOf } from "./job-at-time";
import { compareJob, compareSides, listPlacedRuns, placeJob, runsOnBranch, type PlacedJob } from "./comparison";
import { jobsOfChange, requireChange, withJobOfPull } from "./find-change";
import { missingHistoryOf } from "./missing-history";
import { describeNow } from "./now";
import { paged } from "../paging";
import { findAttempts } from "../pull/pull-jobs";
import { sideOfRuns } from "../side";
import { watchedConfig } from "./watched";

/** Each of the change's jobs, or the one named, with its runs placed. Presubmits come first, since they block PRs. */
export async function placeChange(
  context: Context,
  change: Change,
  { from, to, asOf }: Window,
  only?: string,
): Promise<PlacedJob[]> {
  const config = await watchedConfig(context);
  const jobs = (await jobsOfChange(context, await withJobOfPull(context, change, only))).filter(
    ({ name }) => (only ?? name) === name,
  );
  if (only !== undefined && jobs.length === 0)
    throw new Problem("not-found", `"${only}" is not a stored job of the change ${change.id}.`);
  jobs.sort((a, b) => Number(b.type === "presubmit") - Number(a.type === "presubmit"));
  const { mergedAt = null, repo, pull, branch } = change;
  const known = { fixRanAt: await findFixRanAt(context, change), ancestry: await ancestryOf(change) };
  const split = { at: mergedAt, repo, pull, branch, ...known, abandoned: change.abandoned && !asOf, from, to, asOf };
  return Promise.all(
    jobs.map(async (job) =>
      placeJob(job, await findHistory(context, job), {
        ...split,
        otherChanges: otherChangesOf(job.name, config, change),
      }),
    ),
  );
}

/** In any job, since one may have skipped that very revision. */
async function findFixRanAt(context: Context, { repo, pull, firstRevision }: Change): Promise<number | undefined> {
  if (!repo || !pull || !firstRevision) return undefined;
  return (
    (await findAttempts(context, { repo, pull })).find(({ head }) => head?.startsWith(firstRevision))?.at ?? Infinity
  );
}

async function ancestryOf({ repo, commit }: Change): Promise<Map<string, boolean>> {
  const answers = repo && commit ? await findAncestry(repo, commit) : [];
  return new Map([...answers].filter((answer): answer is [string, boolean] => answer[1] !== null));
}

export async function reportChange(
  context: Context,
  change: Change,
  placed: readonly PlacedJob[],
  { asOf }: Window,
): Promise<ChangeReport> {
  const { config } = context;
  const comparisons = await Promise.all(placed.map((job) => compareForChange(context, change, job, config)));
  const { id, title, repo = null, pull = null, branch = null, commit = null, jobs, error = null } = change;
  return {
    id,
    title,
    repo,
    pull,
    branch,
    mergedAt: toIso(change.mergedAt),
    commit,
    firstRevision: change.firstRevision ?? null,
    jobs,
    error,
    claims: claimsOf(change),
    declared: change.origin !== "none",
    origin: change.origin ?? "config",
    synthetic: comparisons.some(({ synthetic }) => synthetic),
    target: config.target,
    asOf: toIso(asOf),
    comparisons,
    missingHistory: missingHistoryOf(context, change, placed, config),
  };
}

export async function getChangeReport(context: Context, { id, ...window }: ChangeQuery): Promise<ChangeReport> {
  return judgeChange(context, await requireChange(context, id), window);
}

export async function judgeChange(context: Context, change: Change, window: Window = {}): Promise<ChangeReport> {
  return reportChange(context, change, await placeChange(context, change, window), window);
}

export async function listChanges(context: Context, paging: Paging): Promise<Page<ChangeReport>> {
  const { items, nextCursor } = paged((await watchedConfig(context)).changes, paging);
  return { items: await Promise.all(items.map((change) => judgeChange(context, change))), nextCursor };
}

export async function listChangeRuns(
  context: Context,
  query: ChangeQuery & PlacedRunsFilter & { job?: string },
): Promise<Page<PlacedRunReport>> {
  return listPlacedRuns(
    context,
    await placeChange(context, await requireChange(context, query.id), query, query.job),
    query,
  );
}

const claimsOf = ({ claims }: Change) => claims.map(({ job, rate, note = null }) => ({ job, rate, note }));

async function compareForChange(
  context: Context,
  change: Change,
  placed: PlacedJob,
  config: Config,
): Promise<ChangeComparison> {
  const hits =
    change.error === undefined
      ? null
      : new Set((await findFailuresSaying(placed.job, change.error)).map(({ runId }) => runId));
  const comparison = compareJob(context, placed, config.target, await mergedRevisionsOf(placed));
  if (change.firstRevision && placed.split.fixRanAt === Infinity) {
    comparison.notes.push(
      `No stored run tested ${change.firstRevision.slice(0, 8)}, the first revision with the fix, so the PR's runs all count as before.`,
    );
  }
  return {
    ...comparison,
    claims: claimsOf(change).filter(({ job }) => aliasedMatcher([job], config)(placed.job.name)),
    now: describeNow(placed.job.type, runsOnBranch(placed), {
      hits,
      target: config.target,
      clock: placed.split.asOf ?? context.now,
      mergedAt: placed.merged ? placed.anchor : null,
    }),
    error: hits && compareError(placed, hits, { target: config.target, closed: comparison.closed }),
  };
}

/** Tells the runs whose revision went on to merge, if GitHub has said what became of any of the job's PRs. */
async function mergedRevisionsOf({ runs, split }: PlacedJob): Promise<((run: Run) => boolean) | undefined> {
  const nameOf = ({ repo, pull }: Run) => (repo && pull ? { repo, pull } : null);
  const others = runs.filter(({ run, included }) => included && !testsPull(run, split));
  const known = await findPulls(others.flatMap(({ run }) => nameOf(run) ?? []));
  if (![...known.values()].some(({ facts }) => facts)) return undefined;
  return (run) => {
    const name = nameOf(run);
    if (!name || testsPull(run, split)) return true;
    const facts = known.get(keyOfPull(name))?.facts;
    return facts?.mergedAt != null && facts.mergedAt <= (split.asOf ?? Infinity) && facts.head === run.head;
  };
}

/** The same runs, judged only by whether they met the error. */
function compareError(
  { runs }: PlacedJob,
  hits: ReadonlySet<number>,
  context: { target: number; closed: boolean },
): Comparison {
  const sideOf = (side: SideName) =>
    sideOfRuns(
      runsOn(side, runs).map((run) =>
        isCounted(run) ? { at: run.at, outcome: hits.has(run.id) ? "failed" : "passed" } : run,
      ),
    );
  const comparison = compareSides(sideOf("before"), sideOf("after"), context);
  return { ...comparison, ...errorInWords(comparison), notes: [] };
}

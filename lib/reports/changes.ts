import { aliasedMatcher, loadConfig, type Change, type Config } from "../config";
import type { ChangeComparison, ChangeQuery, ChangeReport } from "../contracts/changes";
import type { Page, Paging } from "../contracts/common";
import type { Comparison, PlacedRunReport, PlacedRunsFilter, Window } from "../contracts/comparison";
import { findFailuresSaying } from "../db/failures";
import { findRuns } from "../db/runs";
import { runsOn, type SideName } from "../domain/placement";
import { Problem } from "../domain/problem";
import { isCounted } from "../domain/run";
import { toIso } from "../domain/time";
import { errorInWords } from "../domain/trend";
import { otherChangesOf } from "./compare";
import { compareJob, compareSides, listPlacedRuns, placeJob, runsOnBranch, type PlacedJob } from "./comparison";
import { jobsOfChange, requireChange } from "./find-change";
import { missingHistoryOf } from "./missing-history";
import { describeNow } from "./now";
import { paged } from "./paging";
import { sideOfRuns } from "./side";

/** Each of the change's jobs, or the one named, with its runs placed. Presubmits come first, since they block PRs. */
export async function placeChange(change: Change, { from, to, asOf }: Window, only?: string): Promise<PlacedJob[]> {
  const config = loadConfig();
  const jobs = (await jobsOfChange(change)).filter(({ name }) => (only ?? name) === name);
  if (only !== undefined && jobs.length === 0)
    throw new Problem("not-found", `"${only}" is not a stored job of the change ${change.id}.`);
  jobs.sort((a, b) => Number(b.type === "presubmit") - Number(a.type === "presubmit"));
  const { mergedAt = null, repo, pull, branch } = change;
  const split = { at: mergedAt, repo, pull, branch, from, to, asOf };
  return Promise.all(
    jobs.map(async (job) =>
      placeJob(job, await findRuns(job.id), { ...split, otherChanges: otherChangesOf(job.name, config, change) }),
    ),
  );
}

export async function reportChange(
  change: Change,
  placed: readonly PlacedJob[],
  { asOf }: Window,
): Promise<ChangeReport> {
  const config = loadConfig();
  const comparisons = await Promise.all(placed.map((job) => compareForChange(change, job, config)));
  const { id, title, repo = null, pull = null, branch = null, commit = null, jobs, error = null } = change;
  return {
    id,
    title,
    repo,
    pull,
    branch,
    mergedAt: toIso(change.mergedAt),
    commit,
    jobs,
    error,
    claims: claimsOf(change),
    declared: config.changes.includes(change),
    synthetic: comparisons.some(({ synthetic }) => synthetic),
    target: config.target,
    asOf: toIso(asOf),
    comparisons,
    missingHistory: missingHistoryOf(change, placed, config),
  };
}

export async function getChangeReport({ id, ...window }: ChangeQuery): Promise<ChangeReport> {
  const change = await requireChange(id);
  return reportChange(change, await placeChange(change, window), window);
}

export async function listChanges(paging: Paging): Promise<Page<ChangeReport>> {
  const { items, nextCursor } = paged(loadConfig().changes, paging);
  return { items: await Promise.all(items.map(({ id }) => getChangeReport({ id }))), nextCursor };
}

export async function listChangeRuns(
  query: ChangeQuery & PlacedRunsFilter & { job?: string },
): Promise<Page<PlacedRunReport>> {
  return listPlacedRuns(await placeChange(await requireChange(query.id), query, query.job), query);
}

const claimsOf = ({ claims }: Change) => claims.map(({ job, rate, note = null }) => ({ job, rate, note }));

async function compareForChange(change: Change, placed: PlacedJob, config: Config): Promise<ChangeComparison> {
  const hits =
    change.error === undefined
      ? null
      : new Set((await findFailuresSaying(placed.job.id, change.error)).map(({ runId }) => runId));
  const comparison = compareJob(placed, config.target);
  return {
    ...comparison,
    claims: claimsOf(change).filter(({ job }) => aliasedMatcher([job], config)(placed.job.name)),
    now: describeNow(placed.job.type, runsOnBranch(placed), {
      hits,
      target: config.target,
      clock: placed.split.asOf ?? Date.now(),
    }),
    error: hits && compareError(placed, hits, { target: config.target, closed: comparison.closed }),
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

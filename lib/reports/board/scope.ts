import { findStatuses, findStatusesIn, type JobStatus } from "@/lib/answers/statuses";
import { distinct, groupBy } from "@/lib/base/collections";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { DEFAULT_WINDOW, toIso } from "@/lib/base/time";
import type { Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { blockingMatcher } from "@/lib/config/groups";
import type { BoardQuery } from "@/lib/contracts/board";
import type { Job } from "@/lib/db/jobs";
import { findRequiredRuns } from "@/lib/db/required-runs";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isSameRepo } from "@/lib/domain/run/run";
import { loadWholeHistory, type History } from "@/lib/history";
import { branchOrder, isInSeries } from "@/lib/judge/status/series";
import { isRunning, type SeriesStatus } from "@/lib/judge/status/status";
import { jobsInScope } from "../failure/figures";
import { reportGitHubKnowledge } from "../life/github-knowledge";

export type Scope = Awaited<ReturnType<typeof loadScope>>;

/** A series as it stands, with its stored job. */
export type SeriesRow = SeriesStatus & { stored: Job; isBlocking: boolean };

export const reposOf = (rows: readonly SeriesRow[]): string[] =>
  distinct(rows.flatMap(({ repo }) => repo ?? [])).sort();
const branchesOf = (rows: readonly SeriesRow[]) =>
  distinct(rows.flatMap(({ branch }) => branch ?? [])).sort(branchOrder);

const inRepo = (rows: readonly SeriesRow[], repo: string | undefined) =>
  repo === undefined ? rows : rows.filter((row) => row.repo !== null && isSameRepo(row.repo, repo));
const onBranch = (rows: readonly SeriesRow[], branch: string | undefined) =>
  rows.filter((row) => branch === undefined || row.branch === branch);

function refuseUnknown(ofRepo: readonly SeriesRow[], repos: string[], { repo, branch, asOf }: BoardQuery): void {
  const by = asOf === undefined ? "" : ` that had finished by ${toIso(asOf)}`;
  if (repo !== undefined && ofRepo.length === 0)
    throw new Problem("not-found", `No stored run${by} is of the repo "${repo}".${didYouMean(repo, repos)}`);
  if (branch !== undefined && onBranch(ofRepo, branch).length === 0) {
    const hint = didYouMean(branch, branchesOf(ofRepo));
    throw new Problem(
      "not-found",
      `No stored run${by} is on the branch "${branch}"${repo ? ` of ${repo}` : ""}.${hint}`,
    );
  }
}

/** All series, and what is listed of them whatever the scope. */
interface Overview {
  config: Config;
  everySeries: SeriesRow[];
  repos: string[];
  /** Every stored job, from which each gets its short name. */
  names: { job: string; repo: string | null }[];
}

const overviews = new WeakMap<readonly JobStatus[], Overview>();

/** A job blocks if a blocking group has it, or if it is a presubmit whose latest run was required. */
async function findOverview(context: Context, history: History, asOf: number | undefined): Promise<Overview> {
  const [{ config }, { jobs }] = [context, history];
  const statuses = await (asOf === undefined ? findStatusesIn(context, history) : findStatuses(context, jobs, asOf));
  if (overviews.get(statuses)?.config === config) return overviews.get(statuses)!;
  const required = await findRequiredRuns(
    statuses.flatMap(({ series }) => series.flatMap(({ isOfPulls, latestRunId }) => (isOfPulls ? latestRunId : []))),
  );
  const blocks = blockingMatcher(config);
  const everySeries = statuses.flatMap(({ series }, index) =>
    series.map((one) => ({
      stored: jobs[index]!,
      isBlocking: blocks(one.job) || required.has(one.latestRunId),
      ...one,
    })),
  );
  const names = everySeries.map(({ job, repo }) => ({ job, repo }));
  return overviews.set(statuses, { config, everySeries, names, repos: reposOf(everySeries) }).get(statuses)!;
}

/** The series that a query leaves, or all, in the 30 days up to their newest run. */
export async function loadScope(context: Context, query: BoardQuery) {
  const { repo, branch, asOf } = query;
  const history = await loadWholeHistory(context, asOf);
  const { everySeries, repos, names } = await findOverview(context, history, asOf);
  const inAnyGroup = inRepo(everySeries, repo);
  refuseUnknown(inAnyGroup, repos, query);
  const chosen = new Set((await jobsInScope(context, query)).map(({ id }) => id));
  const ofRepo = inAnyGroup.filter(({ stored }) => chosen.has(stored.id));
  const series = onBranch(ofRepo, branch);
  const newestAt = series.reduce((newest, { lastAt }) => Math.max(newest, lastAt), 0);
  return {
    ...{ ...query, history, series, newestAt, everySeries, repos, names },
    live: series.filter(isRunning),
    from: Math.max(0, newestAt - DEFAULT_WINDOW),
    branches: branchesOf(ofRepo.filter((row) => row.branch === branch || isRunning(row))),
  };
}

/** The history of some of a scope's series in its window. */
export function historyOf({ history, from }: Scope, rows: readonly SeriesRow[]) {
  const ofJob = groupBy(rows, ({ job }) => job);
  return history.narrowedTo(from, (job, branch) => ofJob.get(job)?.some((row) => row.branch === branch) ?? false);
}

/** A series' runs from a time on, and at least so many where it has them. Oldest first. */
export function runsOf({ history }: Scope, row: SeriesRow, from: number, least = 0): HistoryRun[] {
  // Other legs and PRs share the branch's history.
  const runs = history
    .ofJob(row.stored, { moment: Math.min(from, row.lastAt), length: 0, runs: 20 * least })
    .runs.filter(isInSeries(row));
  return runs.filter(({ at }, index) => at >= from || index >= runs.length - least);
}

/** What a reader must know of the data, to trust what is said about a scope. */
export async function reportData(context: Context, { history, series, from, newestAt }: Scope) {
  return {
    from: series.length > 0 ? toIso(from) : null,
    newestAt: series.length > 0 ? toIso(newestAt) : null,
    synthetic: series.some(({ stored }) => stored.synthetic),
    github: await reportGitHubKnowledge(context, reposOf(series)),
    complete: history.complete,
  };
}

import { watchedConfig } from "@/lib/answers/watched";
import { distinct, groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import { changePath, errorPath, jobPath, pullPath, pullUrl, runPath, testPath } from "@/lib/contracts/links";
import type { SearchIndex } from "@/lib/contracts/site/search-index";
import { urlTemplateOf, type Catalog } from "@/lib/contracts/site/site";
import { findPullsWithComment } from "@/lib/db/github/commented-pulls";
import { findJobs } from "@/lib/db/jobs";
import { findErrorEntries, findPrivateSources, findTestEntries } from "@/lib/db/published";
import { findNewestRuns, type StoredRun } from "@/lib/db/runs";
import { findSetUpErrors } from "@/lib/db/search";
import { keyOfPull } from "@/lib/domain/run/pull";
import { MAX_FOUND } from "@/lib/domain/search";
import { findWhereSeen } from "./failure/search-errors";

/** Every reader loads the catalog. At this many runs it is about 200 kB, compressed. */
const MAX_LISTED_RUNS = 20_000;
/** Tests that never failed get pages only while there are fewer than this in all, since a suite can have thousands. */
const FEW_TESTS = 300;

/** How many runs and PRs get a page. */
export interface SiteLimits {
  runs: number;
  pulls: number;
}

export interface SiteContents {
  catalog: Catalog;
  searchIndex: SearchIndex;
  /** The pages that search can lead to, which are published whether or not another page links to them. */
  paths: string[];
  newestRunAt: number | null;
}

export async function listPrivateSources({ config }: Context): Promise<string[]> {
  return distinct([
    ...config.sources.flatMap((source) => (source.private ? source.url : [])),
    ...(await findPrivateSources()),
  ]);
}

/** Chooses what a static site holds, before any page is written, so that every link knows whether it has a page. */
export async function getSiteContents(context: Context, limits: SiteLimits): Promise<SiteContents> {
  const jobNames = new Map((await findJobs()).map(({ id, name }) => [id, name]));
  const stored = new Set(jobNames.values());
  const runs = await findNewestRuns(context, {}, Math.max(MAX_LISTED_RUNS, limits.runs));
  const { changes } = await watchedConfig(context);
  const errors = await findErrorEntries();
  const whereSeen = await findWhereSeen(
    context,
    errors.map(({ id }) => id),
  );
  const { tests: allTests, everFailed } = await findTestEntries();
  const tests = allTests.slice(0, Math.max(everFailed, FEW_TESTS));
  const withPage = chooseRuns(runs, limits.runs);

  const watchedPulls = new Set(changes.flatMap(({ repo, pull }) => (repo && pull ? pullPath(repo, pull) : [])));
  // A comment links to its PR's page, and that page brings the comment's chart with it.
  const commented = new Set((await findPullsWithComment()).map(keyOfPull));
  const isLinked = (path: string, { repo, pull }: StoredRun) =>
    watchedPulls.has(path) || commented.has(keyOfPull({ repo: repo!, pull: pull! }));
  const pulls = [...groupBy(runs, ({ repo, pull }) => repo && pull && pullPath(repo, pull))]
    .flatMap(([path, [run]]) => (path ? { path, run: run! } : []))
    .map(({ path, run }, place) => ({ path, run, hasPage: place < limits.pulls || isLinked(path, run!) }));
  const listed = [
    ...changes.map(({ id }) => changePath(id)),
    ...tests.map(({ id }) => testPath(id)),
    ...pulls.flatMap(({ path, hasPage }) => (hasPage ? path : [])),
  ];
  const elsewhere = pulls.flatMap(({ path, run }) => {
    const url = pullUrl(run, run.pull!);
    return url ? [[path, url] as const] : [];
  });
  return {
    catalog: {
      ...listRuns(runs, withPage, jobNames),
      pages: Object.fromEntries([...elsewhere, ...listed.map((path) => [path, true] as const)]),
      aliases: Object.fromEntries(Object.entries(context.config.aliases).filter(([, job]) => stored.has(job))),
    },
    searchIndex: {
      changes: changes.map(({ id, title, repo, pull }) => ({ id, title, repo, pull })),
      jobs: [...jobNames.values()],
      pulls: pulls.map(({ run }) => ({ repo: run.repo!, pull: run.pull! })),
      errors: errors.map((error, index) => ({ ...error, ...whereSeen[index]! })),
      setUpErrorIds: (await findSetUpErrors(MAX_FOUND)).map(({ id }) => id),
      tests,
    },
    paths: [
      ...[...jobNames.values()].map((job) => jobPath(job)),
      ...listed,
      ...errors.map(({ id }) => errorPath(id)),
      ...[...withPage].map(({ jobId, buildId }) => runPath(jobNames.get(jobId)!, buildId)),
    ],
    newestRunAt: runs[0]?.at ?? null,
  };
}

/** Of runs that are newest first: each job's latest, then those that failed, then the rest. A run's page says most
 * when it failed. */
function chooseRuns(runs: StoredRun[], limit: number): Set<StoredRun> {
  const latest = [...groupBy(runs, ({ jobId }) => jobId).values()].map(([run]) => run!);
  const failed = runs.filter(({ outcome }) => outcome === "failed");
  return new Set(distinct([...latest, ...failed, ...runs]).slice(0, limit));
}

function listRuns(runs: StoredRun[], withPage: Set<StoredRun>, jobNames: Map<number, string>) {
  const templates = new Map<string, number>();
  function entryOf(run: StoredRun, job: string): Catalog["runs"][string][string] {
    if (withPage.has(run)) return [1];
    if (!run.url) return [0];
    const template = urlTemplateOf(run.url, job, run.buildId);
    if (!templates.has(template)) templates.set(template, templates.size);
    return [0, templates.get(template)];
  }
  const byJob = [...groupBy(runs, ({ jobId }) => jobNames.get(jobId)!)].map(
    ([job, ofJob]) => [job, Object.fromEntries(ofJob.map((run) => [run.buildId, entryOf(run, job)]))] as const,
  );
  return { runs: Object.fromEntries(byJob), urlTemplates: [...templates.keys()] };
}

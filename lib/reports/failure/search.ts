import { reportOffThread } from "@/lib/answers/off-thread";
import { watchedConfig } from "@/lib/answers/watched";
import type { Context } from "@/lib/config/context";
import type { Search } from "@/lib/contracts/explore";
import { findJobs } from "@/lib/db/jobs";
import { findNewestRuns } from "@/lib/db/runs";
import { searchTests } from "@/lib/db/search";
import { termsOf } from "@/lib/domain/failure/matching";
import { isSameRepo } from "@/lib/domain/run/run";
import { matchChanges, matchJobs, MAX_FOUND, readSought } from "@/lib/domain/search";
import { loadWholeHistory } from "@/lib/history";
import { reportRun } from "../job/runs";
import { findErrorsFor, findErrorsOfSuspect } from "./search-errors";

const MAX_RUNS = 200;
const NO_ERRORS = { errors: [], searchedSince: null };

/** Nothing is fetched: a link is only read. */
export const search = reportOffThread("search", searchFor);

async function searchFor(context: Context, { q }: { q: string }): Promise<Search> {
  const sought = readSought(q);
  const { words, page, repo, pull, buildId } = sought;
  if (page || !words.trim()) return { page, changes: [], jobs: [], ...NO_ERRORS, tests: [], runs: [], complete: true };

  const jobs = await findJobs();
  const nameOf = new Map(jobs.map(({ id, name }) => [id, name]));
  const ofPull = pull
    ? (await findNewestRuns(context, { pull }, MAX_RUNS)).filter((run) => isSameRepo(run.repo, repo))
    : [];
  const ofBuild = buildId ? await findNewestRuns(context, { buildId }, MAX_FOUND) : [];
  const runs = [...ofBuild, ...ofPull];
  const commit = /(?:^|\/commits?\/)([0-9a-f]{7,64})$/.exec(words.toLowerCase())?.[1];
  const suspected = await findErrorsOfSuspect(context, { repo, pull, commit });
  const worded = runs.length > 0 ? NO_ERRORS : await findErrorsFor(context, q, MAX_FOUND);
  const others = worded.errors.filter(({ id }) => !suspected.some((error) => error.id === id));
  return {
    page: null,
    changes: matchChanges(sought, (await watchedConfig(context)).changes),
    jobs: matchJobs(sought, [...nameOf.values()], context.config.aliases),
    errors: [...suspected, ...others].slice(0, MAX_FOUND),
    searchedSince: worded.searchedSince,
    tests: runs.length > 0 ? [] : await searchTests(termsOf(words), MAX_FOUND),
    runs: runs.map((run) => reportRun(context, nameOf.get(run.jobId)!, run)),
    complete: (await loadWholeHistory(context)).complete,
  };
}

import type { Context } from "@/lib/config/context";
import type { Search } from "@/lib/contracts/explore";
import { findError } from "@/lib/db/failures";
import { findJobs } from "@/lib/db/jobs";
import { findNewestRuns } from "@/lib/db/runs";
import { searchErrors, searchTests } from "@/lib/db/search";
import { describeError } from "@/lib/domain/failure/describe-error";
import { isSameRepo } from "@/lib/domain/run/run";
import { matchChanges, matchJobs, MAX_FOUND, readSought } from "@/lib/domain/search";
import { reportRun } from "../job/runs";
import { watchedConfig } from "../change/watched";

const MAX_RUNS = 200;

/** A message that is pasted whole finds its error, although its names and times are new. */
async function findErrorsLike(pasted: string, words: string): Promise<Search["errors"]> {
  const label = describeError(pasted);
  const own = label && (await findError(label.id));
  const others = (await searchErrors(words, MAX_FOUND)).filter(({ id }) => id !== own?.id);
  return own ? [own, ...others] : others;
}

/** Nothing is fetched: a link is only read. */
export async function search(context: Context, { q }: { q: string }): Promise<Search> {
  const sought = readSought(q);
  const { words, page, repo, pull } = sought;
  if (page || !words) return { page, changes: [], jobs: [], errors: [], tests: [], runs: [] };

  const jobs = await findJobs();
  const nameOf = new Map(jobs.map(({ id, name }) => [id, name]));
  const ofPull = pull
    ? (await findNewestRuns(context, { pull }, MAX_RUNS)).filter((run) => isSameRepo(run.repo, repo))
    : [];
  const ofBuild = /^[\w.-]+$/.test(words) ? await findNewestRuns(context, { buildId: words }, MAX_FOUND) : [];
  const runs = [...ofBuild, ...ofPull];
  return {
    page: null,
    changes: matchChanges(sought, (await watchedConfig(context)).changes),
    jobs: matchJobs(sought, [...nameOf.values()]),
    errors: runs.length > 0 ? [] : await findErrorsLike(q, words),
    tests: runs.length > 0 ? [] : await searchTests(words, MAX_FOUND),
    runs: runs.map((run) => reportRun(context, nameOf.get(run.jobId)!, run)),
  };
}

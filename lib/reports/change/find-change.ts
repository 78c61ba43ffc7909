import { ownJobsOf } from "@/lib/answers/change-case";
import type { Context } from "@/lib/config/context";
import { aliasedMatcher, isCalled, type Change } from "@/lib/config";
import { findJobs, type Job } from "@/lib/db/jobs";
import { findJobsOfPulls, findPulls } from "@/lib/db/github/pulls";
import { literalGlob } from "@/lib/base/job-pattern";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { Problem } from "@/lib/base/problem";
import { keyOfPull, nameOfPull, parsePullName, type PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { didYouMean } from "@/lib/base/suggest";
import { changeOfPull, pullOfChange, watchedConfig, withFacts } from "@/lib/answers/watched";

/** Finds a change by its ID, or by its PR as `org/repo#N`. */
export async function requireChange(context: Context, id: string): Promise<Change> {
  const { changes } = await watchedConfig(context);
  const declared = changes.find((change) => change.id === id);
  if (declared) return declared;
  const name = parsePullName(id);
  if (name) return requireChangeOfPull(context, name);
  const ids = changes.map((change) => change.id);
  const hint =
    didYouMean(id, ids) || (ids.length > 0 ? ` There are ${ids.slice(0, 10).join(", ")}.` : " None is declared.");
  throw new Problem("not-found", `There is no change "${id}".${hint}`);
}

/** A PR with stored runs need not be declared. */
export async function requireChangeOfPull(context: Context, name: PullName): Promise<Change> {
  const { changes } = await watchedConfig(context);
  const declared = changes.find(({ repo, pull }) => pull === name.pull && isSameRepo(repo, name.repo));
  if (declared) return declared;
  const jobs = (await jobsOfPull(name)).map((job) => job.name);
  if (jobs.length === 0)
    throw new Problem(
      "not-found",
      `No run of ${nameOfPull(name)} is stored. Sync its jobs, or declare it as a change.`,
    );
  return withFacts(changeOfPull(name, jobs, "none"), (await findPulls([name])).get(keyOfPull(name))?.facts);
}

export const jobsOfPull = oncePerAnswer(async (name: PullName): Promise<readonly Job[]> => {
  const ids = (await findJobsOfPulls([name]))(name);
  return (await findJobs()).filter(({ id }) => ids.includes(id));
}, keyOfPull);

/** A change can be judged on any job that ran on its PR, also one that it does not list. */
export async function withJobOfPull(context: Context, change: Change, job: string | undefined): Promise<Change> {
  const name = pullOfChange(change);
  if (!name || job === undefined || change.jobs.length === 0 || aliasedMatcher(change.jobs, context.config)(job))
    return change;
  const ran = (await jobsOfPull(name)).find((one) => isCalled(one.name, job, context.config));
  return ran ? { ...change, jobs: [...change.jobs, literalGlob(ran.name)] } : change;
}

/** Those that it names or, if it names none, its repo's. */
export const jobsOfChange = async ({ config }: Context, change: Change): Promise<Job[]> =>
  ownJobsOf(change, await findJobs(), config);

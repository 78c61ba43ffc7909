import { aliasedMatcher, loadConfig, type Change } from "../config";
import { findJobs, type Job } from "../db/jobs";
import { findJobsOfPull } from "../db/runs";
import { Problem } from "../domain/problem";
import { parsePull } from "../domain/prow-path";
import { isSameRepo } from "../domain/run";
import { didYouMean } from "../domain/suggest";

const PULL_NAME = /^(?:https:\/\/github\.com\/)?([\w.-]+\/[\w.-]+)(?:#|\/pull\/)(\d+)\/?$/;

/** Finds a change by its ID, or by its PR as `org/repo#N`. A PR with stored runs need not be declared. */
export async function requireChange(id: string): Promise<Change> {
  const { changes } = loadConfig();
  const [, repo, number] = PULL_NAME.exec(id) ?? [];
  const pull = parsePull(number);
  const declared = changes.find(
    (change) => change.id === id || (pull !== undefined && change.pull === pull && isSameRepo(change.repo, repo)),
  );
  if (declared) return declared;
  if (!repo || !pull) {
    const ids = changes.map((change) => change.id);
    const hint =
      didYouMean(id, ids) ||
      (ids.length > 0 ? ` The config declares ${ids.slice(0, 10).join(", ")}.` : " The config declares none.");
    throw new Problem("not-found", `There is no change "${id}".${hint}`);
  }
  const jobIds = new Set(
    (await findJobsOfPull(pull)).filter((ran) => isSameRepo(ran.repo, repo)).map(({ jobId }) => jobId),
  );
  if (jobIds.size === 0)
    throw new Problem("not-found", `No run of ${repo}#${pull} is stored. Sync its jobs, or declare it in the config.`);
  const jobs = (await findJobs()).filter((job) => jobIds.has(job.id)).map(({ name }) => name);
  return { id: `${repo}#${pull}`, title: `${repo}#${pull}`, repo, pull, jobs, claims: [] };
}

export async function jobsOfChange({ jobs }: Change): Promise<Job[]> {
  const matches = aliasedMatcher(jobs, loadConfig());
  return (await findJobs()).filter(({ name }) => matches(name));
}

import pMap from "p-map";
import { isProwBuildId } from "@/lib/domain/run/build-id";
import { literalPrefix } from "@/lib/base/job-pattern";
import { parseProwPath, parsePull, pullFolders, type ProwPath } from "@/lib/domain/run/prow-path";
import type { NamedPull } from "../address";
import { aliasTarget, RUN_MARKERS, type FoundRun } from "../bucket";
import type { Selection } from "../source";
import type { RemoteBucket } from "./remote-bucket";

const FOLDERS_AT_ONCE = 32;

const lastPart = (name: string) => name.split("/").findLast(Boolean) ?? "";

/** The folders that list runs by job, for the part of the bucket that an address names. */
function indexesOf({ root, area }: ProwPath): string[] {
  const logs = `${root}logs/`;
  const batches = `${root}pr-logs/pull/batch/`;
  // Prow puts no path prefix before its aliases.
  const presubmits = [...new Set([`${root}pr-logs/directory/`, "pr-logs/directory/", batches])];
  return {
    bucket: [logs, ...presubmits],
    logs: [logs],
    "pr-logs": presubmits,
    directory: presubmits,
    batch: [batches],
    pull: [],
  }[area];
}

/** Each matching job, with the folders that list its runs. */
export async function findJobs(bucket: RemoteBucket, place: ProwPath, { patterns, matches }: Selection) {
  const starts = place.job ? [place.job] : [...new Set(patterns.map(literalPrefix))];
  const widest = starts.filter((start) => !starts.some((other) => other !== start && start.startsWith(other)));
  const prefixes = indexesOf(place).flatMap((index) => widest.map((start) => index + start));
  const listings = await Promise.all(prefixes.map((prefix) => bucket.list({ prefix, delimiter: "/" })));
  const jobs = new Map<string, string[]>();
  for (const folder of new Set(listings.flatMap(({ folders }) => folders))) {
    const job = lastPart(folder);
    if (matches(job) && (!place.job || job === place.job)) jobs.set(job, [...(jobs.get(job) ?? []), folder]);
  }
  return jobs;
}

/** A job's runs below `root`, from the folders that list them. */
export async function listJobRuns(bucket: RemoteBucket, root: string, folders: readonly string[], cursor?: string) {
  const runs = await Promise.all(folders.map((folder) => listRuns(bucket, folder, cursor)));
  return runs.flat().filter((run) => isUnder(root, run));
}

/** Aliases are shared by every path prefix of a bucket, so they also list other installations' runs. */
export const isUnder = (root: string, { location }: FoundRun) =>
  typeof location !== "string" || location.startsWith(root);

/** The runs in one of a job's folders: sub-folders, or alias files. `cursor` skips the IDs that sort before it. */
async function listRuns(bucket: RemoteBucket, folder: string, cursor?: string): Promise<FoundRun[]> {
  const job = lastPart(folder);
  const { objects, folders } = await bucket.list({
    prefix: folder,
    delimiter: "/",
    startOffset: cursor && folder + cursor,
  });
  const runs: FoundRun[] =
    parseProwPath(folder).area === "directory"
      ? objects.map((alias) => ({
          bucket,
          job,
          buildId: lastPart(alias.name).replace(/\.txt$/, ""),
          location: alias.link ? aliasTarget(alias.link) : alias,
        }))
      : folders.map((run) => ({ bucket, job, buildId: lastPart(run), location: run.slice(0, -1) }));
  return runs.filter(({ buildId }) => isProwBuildId(buildId));
}

export async function findOneRun(
  bucket: RemoteBucket,
  { area, path, job = "", buildId = "" }: ProwPath,
): Promise<FoundRun[]> {
  if (area === "directory") {
    const { objects } = await bucket.list({ prefix: `${path}.txt` });
    return objects.slice(0, 1).map((alias) => ({ bucket, job, buildId, location: alias }));
  }
  return (await bucket.listRunFiles(path)).length > 0 ? [{ bucket, job, buildId, location: path }] : [];
}

/** Every run of one PR, or of one job on it, whether or not it has an alias. */
export async function listPullRuns(bucket: RemoteBucket, folder: string): Promise<FoundRun[]> {
  const { objects } = await bucket.list({ prefix: folder, matchGlob: `**/{${RUN_MARKERS.join(",")}}` });
  const runs = new Map<string, FoundRun>();
  for (const { name } of objects) {
    const { job, buildId, path } = parseProwPath(name);
    if (job && buildId) runs.set(path, { bucket, job, buildId, location: path });
  }
  return [...runs.values()];
}

export async function findNamedPull(
  bucket: RemoteBucket,
  root: string,
  { repo, pull }: NamedPull,
): Promise<FoundRun[]> {
  for (const folder of pullFolders(root, repo, pull)) {
    const runs = await listPullRuns(bucket, folder);
    if (runs.length > 0) return runs;
  }
  return [];
}

/** The folders of PRs, and of other repos, directly below `pr-logs/pull/` or one of its repos. */
export async function listPullFolders(bucket: RemoteBucket, folder: string) {
  const { folders } = await bucket.list({ prefix: folder, delimiter: "/" });
  const isPull = (name: string) => parsePull(lastPart(name)) !== undefined;
  return {
    pulls: folders.filter(isPull),
    repos: folders.filter((name) => !isPull(name) && lastPart(name) !== "batch"),
  };
}

/** Looks into every PR of some repos. One request each, so it is kept for a first sync. */
export async function searchPulls(
  bucket: RemoteBucket,
  repoFolders: readonly string[],
  matches: (job: string) => boolean,
): Promise<FoundRun[]> {
  const pulls = await pMap(repoFolders, (folder) => listPullFolders(bucket, folder), { concurrency: FOLDERS_AT_ONCE });
  const runs = await pMap(
    pulls.flatMap((listing) => listing.pulls),
    async (folder) => (await listPullRuns(bucket, folder)).filter(({ job }) => matches(job)),
    { concurrency: FOLDERS_AT_ONCE },
  );
  return runs.flat();
}

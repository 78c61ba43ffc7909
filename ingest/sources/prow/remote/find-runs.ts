import { isProwBuildId } from "@/lib/domain/run/build-id";
import { literalPrefix } from "@/lib/base/job-pattern";
import { parseProwPath, type ProwPath } from "@/lib/domain/run/prow-path";
import { aliasTarget, type FoundRun } from "../../bucket";
import type { Selection } from "../../source";

import type { RemoteBucket } from "./remote-bucket";

export const ALIASES = "pr-logs/directory/";

export const lastPart = (name: string) => name.split("/").findLast(Boolean) ?? "";

/** The folders that list runs by job, for the part of the bucket that an address names. */
function indexesOf({ root, area }: ProwPath): string[] {
  const logs = `${root}logs/`;
  const batches = `${root}pr-logs/pull/batch/`;
  // Prow puts no path prefix before its aliases.
  const presubmits = [...new Set([root + ALIASES, ALIASES, batches])];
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
  const listings = await Promise.all(
    indexesOf(place).map((index) =>
      listFolders(
        bucket,
        starts.map((start) => index + start),
      ),
    ),
  );
  const jobs = new Map<string, string[]>();
  for (const folder of new Set(listings.flat())) {
    const job = lastPart(folder);
    if (matches(job) && (!place.job || job === place.job)) jobs.set(job, [...(jobs.get(job) ?? []), folder]);
  }
  return jobs;
}

/** At least the folders whose names have one of these starts. One page often serves them all, and the listing jumps
 * over long stretches between two starts, so it takes no more requests than a listing for each. */
async function listFolders(bucket: RemoteBucket, starts: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (let wanted = starts.toSorted(); wanted.length > 0;) {
    const [first, last] = [wanted[0]!, wanted.at(-1)!];
    let shared = 0;
    while (shared < first.length && first[shared] === last[shared]) shared++;
    const startOffset = shared < first.length ? first : undefined;
    for await (const { folders, token } of bucket.pages({
      prefix: first.slice(0, shared),
      delimiter: "/",
      startOffset,
    })) {
      found.push(...folders);
      const reached = folders.at(-1);
      if (!token) return found;
      // A server that ignores the offset is simply read on, page by page.
      if (reached === undefined || reached < first) continue;
      wanted = wanted.filter((start) => start > reached || reached.startsWith(start));
      if (wanted.every((start) => start > reached)) break;
    }
  }
  return found;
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

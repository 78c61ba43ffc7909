import { access } from "node:fs/promises";
import pMap from "p-map";
import { aliasedMatcher, type Config, type SourceConfig } from "@/lib/config";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import { groupBy } from "@/lib/base/collections";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { parseAddress } from "../../sources/address";
import type { FoundRun } from "../../sources/bucket";
import { DirectoryBucket, findRunsInDirectory } from "../../sources/directory";
import { findJobs, listRuns } from "../../sources/gcs-finder";
import { findKnownRuns } from "../../store/known-runs";
import { findListings } from "../../store/sync-state";
import { logJob } from "../log-work";
import { openBucket, openSource, sinceOf } from "../open-source";

/** Few enough that progress moves, a takeover repeats little, and the job's queue soon has room for a task. */
const RUNS_IN_A_SHARE = 100;
const JOBS_AT_ONCE = 32;

/** Some runs of one job, for any worker to read. */
export interface Share {
  source: SourceConfig;
  job: string;
  runs: (Pick<FoundRun, "buildId" | "location"> & { bucket: Pick<FoundRun["bucket"], "url" | "name"> })[];
}

/** Divides the bulk of a source's work, and gives `onJob` each job's shares, newest runs first. It may leave runs out,
 * such as presubmits with no alias, since a plain sync follows. It must never include one that a plain sync would not. */
export async function divideSource(
  source: SourceConfig,
  config: Config,
  onJob: (job: string, shares: Share[]) => Promise<void>,
): Promise<void> {
  async function divideJob([job, list]: [string, () => Promise<FoundRun[]>]) {
    const runs = (await worthSharing(job, await list(), sinceOf(source)))
      .sort((a, b) => compareBuildIds(b.buildId, a.buildId))
      .map(({ buildId, location, bucket: { url, name } }) => ({ buildId, location, bucket: { url, name } }));
    const shares: Share[] = [];
    while (runs.length > 0) shares.push({ source, job, runs: runs.splice(0, RUNS_IN_A_SHARE) });
    if (shares.length > 0) await onJob(job, shares);
  }
  await pMap(await findListers(source, config), divideJob, { concurrency: JOBS_AT_ONCE });
}

/** Each job of the source, and how to list its runs. */
async function findListers(source: SourceConfig, config: Config): Promise<[string, () => Promise<FoundRun[]>][]> {
  const address = parseAddress(source.url, config.sources);
  const patterns = source.jobs ?? [EVERY_JOB];
  const matches = aliasedMatcher(patterns, config);
  if (address.kind === "directory") {
    const byJob = groupBy(await findRunsInDirectory(address.path), ({ job }) => job);
    return [...byJob].filter(([job]) => matches(job)).map(([job, runs]) => [job, async () => runs]);
  }
  const { place } = address;
  if (place.buildId || place.area === "pull") return [];
  const bucket = await openBucket(source, address);
  const listings = await findListings(`${bucket.url}/${place.root}${place.area === "bucket" ? "" : place.area}`);
  const list = async (job: string, folders: string[]) =>
    (await Promise.all(folders.map((folder) => listRuns(bucket, folder, listings.get(job)?.cursor ?? undefined))))
      .flat()
      .filter(({ location }) => typeof location !== "string" || location.startsWith(place.root));
  const jobs = await findJobs(bucket, place, patterns, matches);
  return [...jobs].map(([job, folders]) => [job, () => list(job, folders)]);
}

/** The runs that are likely to have files to download. */
async function worthSharing(job: string, runs: FoundRun[], since: number | undefined): Promise<FoundRun[]> {
  const stored = await findKnownRuns(job, runs);
  return runs.filter(({ buildId }) => {
    const known = stored.get(buildId);
    if (known) return known.needsVisit && (known.result === null || known.rulesVersion < RULES_VERSION);
    // Where a counted-up ID becomes too old is found by reading in order, which is not work to divide.
    return since === undefined || (timeOfBuildId(buildId) ?? 0) >= since;
  });
}

export async function readShare({ source, job, runs }: Share, config: Config): Promise<void> {
  const { address, sync } = openSource(source, config);
  // A worker that lacks the directory must not conclude that its runs are gone.
  if (address.kind === "directory") await access(address.path);
  const remote = address.kind === "gcs" ? await openBucket(source, address) : null;
  await sync.take(
    runs.map(({ bucket, ...run }) => ({ ...run, job, bucket: remote ?? new DirectoryBucket(bucket.url, bucket.name) })),
  );
  logJob(source.url, job, sync);
}

import pMap from "p-map";
import { timeOfBuildId } from "@/lib/domain/run/build-id";
import { EVERY_JOB, jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { isProblem } from "@/lib/base/problem";
import { parseProwPath, type ProwPath } from "@/lib/domain/run/prow-path";
import { DAY } from "@/lib/base/time";
import type { FoundRun } from "../bucket";
import type { CompleteListing, Intake, Selection, SyncMemory } from "../source";
import { findJobs, findNamedPull, isUnder, listJobRuns, listPullFolders, searchPulls } from "./find-runs";
import type { RemoteBucket } from "./remote-bucket";

const JOBS_AT_ONCE = 32;
/** Listing this many known runs again still takes one page, and catches runs that turned up out of order. */
const OVERLAP_RUNS = 500;
const OVERLAP_TIME = 2 * DAY;
/** A bucket with no more repos than this is searched whole for a job that has no aliases. */
const FEW_REPOS = 25;

/** Listings are kept for each part of the bucket that was asked for, since one part says nothing of another. */
export const scopeOf = (bucket: RemoteBucket, { root, area }: ProwPath): string =>
  `${bucket.url}/${root}${area === "bucket" ? "" : area}`;

/** Finds the runs of the selected jobs, listing only what earlier syncs have not covered. */
export async function followJobs(
  bucket: RemoteBucket,
  place: ProwPath,
  selection: Selection,
  intake: Intake,
): Promise<void> {
  const take = (runs: FoundRun[]) => intake.take(runs.filter(({ job }) => selection.matches(job)));
  const {
    memory,
    options: { full, since },
  } = intake;
  const jobs = await findJobs(bucket, place, selection);
  const scope = scopeOf(bucket, place);
  if (full) await memory.saveListings(scope, [EVERY_JOB, ...jobs.keys()], []);
  const complete = await memory.findListings(scope);
  for (const [job, listing] of complete) if ((listing.since?.getTime() ?? 0) > (since ?? 0)) complete.delete(job);

  const cursors = new Map<string, string | null>();
  const listed = await pMap(
    jobs,
    async ([job, folders]) => {
      try {
        const cursor = complete.get(job)?.cursor ?? undefined;
        const runs = await listJobRuns(bucket, place.root, folders, cursor);
        cursors.set(job, nextCursor(runs, cursor));
        await intake.noteListed(job, bucket.url, cursor);
        // Stored runs go first, since their folders are known and their aliases need not be followed again.
        return [...(await storedRuns(bucket, memory, job)), ...runs];
      } catch (error) {
        if (!isProblem(error, "source-unavailable")) throw error;
        intake.noteUnlisted(job, error);
        return [];
      }
    },
    { concurrency: JOBS_AT_ONCE },
  );
  await take(listed.flat().filter((run) => isUnder(place.root, run)));

  if (place.area !== "logs" && place.area !== "batch") {
    const isWanted = (job: string) => selection.matches(job) && (!place.job || job === place.job);
    const named = await Promise.all(selection.pulls.map((pull) => findNamedPull(bucket, place.root, pull)));
    await take(named.flat().filter(({ job }) => isWanted(job)));

    const unlisted = (await memory.findPresubmitsToVisit(bucket.url)).filter((job) => !jobs.has(job) && isWanted(job));
    const waiting = await Promise.all(unlisted.map((job) => storedRuns(bucket, memory, job)));
    await take(waiting.flat().filter((run) => isUnder(place.root, run)));

    const newJobs = [...jobs].filter(
      ([job, folders]) => !complete.has(job) && folders.some((folder) => folder.includes("pr-logs/")),
    );
    const unfound = (place.job ? [literalGlob(place.job)] : selection.patterns).filter((pattern) =>
      pattern === EVERY_JOB ? !complete.has(EVERY_JOB) : ![...jobs.keys()].some(jobMatcher([pattern])),
    );
    const repos = [
      ...(await reposOfJobs(
        memory,
        newJobs.map(([job]) => job),
      )),
      ...(await reposOfPatterns(bucket, place.root, unfound)),
    ];
    await take(await searchPulls(bucket, [...new Set(repos)], isWanted));
  }

  // Only a job with nothing missing may be listed from a cursor, or be spared the search of its PRs.
  const finished = [...cursors].filter(([job]) => !intake.hasFailed(job));
  // In a bucket that keeps no aliases, searching is the only way to find new presubmits.
  const hasAliases = [...jobs.values()].flat().some((folder) => folder.includes("pr-logs/directory/"));
  const isWhole = !place.job && selection.patterns.includes(EVERY_JOB) && finished.length === jobs.size;
  if (isWhole && hasAliases && !intake.hasFailed()) finished.push([EVERY_JOB, null]);
  const listings: CompleteListing[] = finished.map(([job, cursor]) => ({
    job,
    cursor,
    since: since === undefined ? null : new Date(since),
  }));
  await memory.saveListings(
    scope,
    listings.map(({ job }) => job),
    listings,
  );
}

/** Counted-up IDs do not sort by time, so a job that has any is always listed whole. */
function nextCursor(runs: readonly FoundRun[], cursor: string | undefined): string | null {
  const ids = runs.map(({ buildId }) => buildId).sort();
  if (ids.some((id) => timeOfBuildId(id) === null)) return null;
  const old = ids.slice(0, -OVERLAP_RUNS).findLast((id) => timeOfBuildId(id)! < Date.now() - OVERLAP_TIME);
  return old ?? cursor ?? null;
}

/** The stored runs that may still change. A listing does not show those that are behind its cursor or have no alias. */
async function storedRuns(bucket: RemoteBucket, memory: SyncMemory, job: string): Promise<FoundRun[]> {
  return (await memory.findRunsToVisit(job, bucket.url)).map(({ buildId, path }) => ({
    bucket,
    job,
    buildId,
    location: path!,
  }));
}

/** A presubmit whose pod never started has no alias, but lies beside those that have. */
async function reposOfJobs(memory: SyncMemory, jobs: readonly string[]): Promise<string[]> {
  const folders = new Set<string>();
  for (const job of jobs) {
    for (const path of await memory.findRunPaths(job)) {
      const { root, area, segment } = parseProwPath(path);
      if (area === "pull") folders.add(`${root}pr-logs/pull/${segment ? `${segment}/` : ""}`);
    }
  }
  return [...folders];
}

/** Where jobs with no alias at all might be. Jobs are named after their repo. */
async function reposOfPatterns(bucket: RemoteBucket, root: string, patterns: readonly string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const top = `${root}pr-logs/pull/`;
  const { repos, pulls } = await listPullFolders(bucket, top);
  if (patterns.includes(EVERY_JOB) || repos.length + pulls.length <= FEW_REPOS)
    return pulls.length > 0 ? [top, ...repos] : repos;
  return repos.filter((folder) =>
    patterns.some((pattern) => pattern.includes(folder.slice(top.length, -1).replace(/^[^_]*_/, ""))),
  );
}

import pMap from "p-map";
import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { EVERY_JOB, jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { isProblem } from "@/lib/base/problem";
import { DAY } from "@/lib/base/time";
import { timeOfBuildId } from "@/lib/domain/run/build-id";
import { parseProwPath, type ProwPath } from "@/lib/domain/run/prow-path";
import type { FoundRun } from "../../bucket";
import type { Selection } from "../../source";
import type { BucketIntake, RunToVisit } from "../lister";
import { Coverage } from "./coverage";
import { ALIASES, findJobs, isUnder, listJobRuns } from "./find-runs";
import { findNamedPull } from "./pull-runs";
import type { RemoteBucket } from "./remote-bucket";
import { reposOfJob, reposOfPatterns, searchPulls } from "./search-pulls";

const JOBS_AT_ONCE = 32;
/** Listing this many known runs again still takes one page, and catches runs that turned up out of order. */
const OVERLAP_RUNS = 500;
const OVERLAP_TIME = 2 * DAY;

interface Round {
  bucket: RemoteBucket;
  place: ProwPath;
  selection: Selection;
  intake: BucketIntake;
  coverage: Coverage;
  /** Each selected job, with the folders that list its runs. */
  jobs: Map<string, string[]>;
  /** By job, the stored runs that may still change. */
  toVisit: Map<string, RunToVisit[]>;
  isWanted(job: string): boolean;
}

/** Finds the runs of the selected jobs, listing only what earlier syncs have not covered. */
export async function followJobs(
  bucket: RemoteBucket,
  place: ProwPath,
  selection: Selection,
  intake: BucketIntake,
): Promise<void> {
  const jobs = await findJobs(bucket, place, selection);
  const coverage = await Coverage.load(intake.memory, bucket, place, intake.options.since);
  if (intake.options.full) await coverage.forget((key) => jobs.has(key) || key === EVERY_JOB || key.includes("/"));
  const isWanted = (job: string) => selection.matches(job) && (!place.job || job === place.job);
  const toVisit = groupBy(await intake.memory.findRunsToVisit(bucket.url), ({ job }) => job);
  const round: Round = { bucket, place, selection, intake, coverage, jobs, toVisit, isWanted };

  const listed = await takeListedRuns(round);
  const hasPulls = place.area !== "logs" && place.area !== "batch";
  // A presubmit is covered only once its PRs have been searched for runs without an alias.
  const isNew = (job: string) =>
    hasPulls && !coverage.has(job) && jobs.get(job)!.some((folder) => folder.includes("pr-logs/"));
  const newJobs = [...listed.keys()].filter(isNew).sort();
  // The next listing must show a run that could not be stored, so that job's cursor stays behind.
  const whole = [...listed].filter(([job]) => !intake.hasFailed(job) && !isNew(job));
  await coverage.add(
    whole.map(([job]) => job),
    new Map(whole.map(([job, runs]) => [job, nextCursor(runs, coverage.cursorOf(job))])),
  );
  if (hasPulls) {
    await takeUnlistedStoredRuns(round);
    await takeNamedPulls(round);
    await searchForUnaliased(round, newJobs, listed);
  }
  // The counts are kept, so the sync that changed a job makes its count, and an idle one makes none.
  for (const job of listed.keys()) await coverage.countRunsBehind(job);
}

/** Returns the runs of each job that could be listed. */
async function takeListedRuns(round: Round): Promise<Map<string, FoundRun[]>> {
  const { bucket, place, intake, coverage, jobs } = round;
  const listed = new Map<string, FoundRun[]>();
  async function list([job, folders]: [string, string[]]) {
    try {
      const runs = await listJobRuns(bucket, place.root, folders, coverage.cursorOf(job));
      listed.set(job, runs);
      intake.noteListed(job, await passedOver(round, job));
      // Stored runs go first, since their folders are known and their aliases need not be followed again.
      return [...storedRuns(round, job), ...runs];
    } catch (error) {
      if (!isProblem(error, "source-unavailable")) throw error;
      intake.noteUnlisted(job, error);
      return [];
    }
  }
  await intake.take((await pMap(jobs, list, { concurrency: JOBS_AT_ONCE })).flat());
  return listed;
}

/** Counted-up IDs do not sort by time, so a job that has any is always listed whole. */
function nextCursor(runs: readonly FoundRun[], cursor?: string): string | undefined {
  const ids = runs.map(({ buildId }) => buildId).sort();
  if (ids.some((id) => timeOfBuildId(id) === null)) return undefined;
  return ids.slice(0, -OVERLAP_RUNS).findLast((id) => timeOfBuildId(id)! < Date.now() - OVERLAP_TIME) ?? cursor;
}

async function passedOver({ coverage, toVisit, intake }: Round, job: string) {
  const cursor = coverage.cursorOf(job);
  if (!cursor) return undefined;
  const visited = toVisit.get(job)?.filter(({ buildId, at }) => buildId < cursor && at >= (intake.options.since ?? 0));
  return { cursor, runs: (await coverage.countRunsBehind(job)) - (visited?.length ?? 0) };
}

/** The stored runs that may still change. A listing does not show those that are behind its cursor or have no alias. */
function storedRuns({ bucket, place, toVisit }: Round, job: string): FoundRun[] {
  return (toVisit.get(job) ?? [])
    .map(({ buildId, path }) => ({ bucket, job, buildId, location: path }))
    .filter((run) => isUnder(place.root, run));
}

async function takeUnlistedStoredRuns(round: Round): Promise<void> {
  const { intake, jobs, toVisit, isWanted } = round;
  const unlisted = [...toVisit].filter(
    ([job, runs]) => !jobs.has(job) && isWanted(job) && runs.some(({ type }) => type === "presubmit"),
  );
  await intake.take(unlisted.flatMap(([job]) => storedRuns(round, job)));
}

async function takeNamedPulls({ bucket, place, selection, intake, coverage, isWanted }: Round): Promise<void> {
  const named = selection.pulls
    .map((pull) => ({ ...pull, key: `pull/${pull.repo}#${pull.pull}/${shortHash([selection.patterns, place.job])}` }))
    .filter(({ isOver, key }) => !(isOver && coverage.has(key)));
  const runs = await Promise.all(named.map((pull) => findNamedPull(bucket, place.root, pull, isWanted)));
  await intake.take(runs.flat());
  const done = named.filter(({ isOver }, index) => isOver && !runs[index]!.some((run) => intake.wasNotStored(run)));
  await coverage.add(done.map(({ key }) => key));
}

/** Searches PRs once for each new presubmit and each glob that matches nothing, going on from where it was stopped. */
async function searchForUnaliased(round: Round, newJobs: string[], listed: Map<string, FoundRun[]>): Promise<void> {
  const { bucket, place, selection, intake, coverage, jobs, isWanted } = round;
  const keyOf = (glob: string) => (glob === EVERY_JOB ? glob : `glob/${glob}`);
  const globs = (place.job ? [literalGlob(place.job)] : selection.patterns).filter(
    (glob) => !coverage.has(keyOf(glob)) && (glob === EVERY_JOB || ![...jobs.keys()].some(jobMatcher([glob]))),
  );
  if (newJobs.length + globs.length === 0) return;

  const reposByJob = await pMap(newJobs, (job) => reposOfJob(intake.memory, job), { concurrency: 1 });
  // In a bucket that keeps no aliases, searching is the only way to find new presubmits, so no search is ever the last.
  const isOnce = await hasAliases(round);
  const progress = `search/${shortHash([newJobs, globs])}/`;
  const isOld = oldPulls([...listed.values()].flat(), intake.options.since);
  const matchesGlob = jobMatcher(globs);
  const search = {
    repos: distinct([...reposByJob.flat(), ...(await reposOfPatterns(bucket, place.root, globs))]),
    matches: (job: string) => isWanted(job) && (!coverage.has(job) || matchesGlob(job)),
    skips: (folder: string) => coverage.has(progress + folder) || isOld(folder),
    onDone: (folders: string[]) => coverage.add(isOnce ? folders.map((folder) => progress + folder) : []),
  };
  const found = await searchPulls(bucket, search, intake);
  if (found.problem) throw found.problem;
  if (!found.isWhole) return;

  // A job of which no run could be stored has not shown which repo to search.
  const searched = newJobs.filter((job, index) => reposByJob[index]!.length > 0 || !intake.hasFailed(job));
  const spent = globs.filter((glob) => isOnce && (glob === EVERY_JOB || !found.jobs.some(jobMatcher([glob]))));
  const cursors = new Map(
    searched.map((job) => [job, intake.hasFailed(job) ? undefined : nextCursor(listed.get(job)!)]),
  );
  await coverage.add([...searched, ...spent.map(keyOf)], cursors);
  await coverage.forget((key) => key.startsWith(progress));
}

async function hasAliases({ bucket, jobs }: Round): Promise<boolean> {
  if ([...jobs.values()].flat().some((folder) => folder.includes(ALIASES))) return true;
  for await (const { folders } of bucket.pages({ prefix: ALIASES, delimiter: "/" }))
    if (folders.length > 0) return true;
  return false;
}

/** Tells the folders of PRs whose aliases are all from well before `since`. */
function oldPulls(runs: readonly FoundRun[], since = 0): (folder: string) => boolean {
  const newest = new Map<string, number>();
  for (const { location, buildId } of runs) {
    if (typeof location !== "string" || parseProwPath(location).pull === undefined) continue;
    const folder = `${location.split("/").slice(0, -2).join("/")}/`;
    newest.set(folder, Math.max(newest.get(folder) ?? 0, timeOfBuildId(buildId) ?? Infinity));
  }
  return (folder) => (newest.get(folder) ?? Infinity) < since - DAY;
}

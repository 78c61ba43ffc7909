import { distinct } from "@/lib/base/collections";
import { EVERY_JOB, jobMatcher } from "@/lib/base/job-pattern";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { aliasedMatcher, type Config } from "@/lib/config";
import { writeTransaction } from "@/lib/db/client";
import { deleteEmptySources, deleteRuns, deleteUnused, findStoredBuilds, findStoredJobs } from "@/lib/db/forget";
import { deleteForgottenNews } from "@/lib/db/notices";
import { refreshJobs } from "@/ingest/store/refresh-jobs";

/** Few enough that other writers wait only briefly. */
const RUNS_AT_ONCE = 2000;

export interface ForgottenJob {
  job: string;
  runs: number;
  /** No run of the job is left, so the job is gone too. */
  isWhole: boolean;
  /** The config follows the job, so a sync reads again the runs that their source still has. */
  comesBack: boolean;
}

/** An exact name is taken as it is, since a name with brackets or stars is also a glob that matches other names. */
const matcherOf = (typed: string, names: readonly string[]) =>
  names.includes(typed) ? (name: string) => name === typed : jobMatcher([typed]);

/** Deletes the runs that match, and whatever only they used. A job's former name matches the runs that had that name.
 * `backUp` comes first, unless just one run goes and its job stays. */
export async function forgetRuns(
  { job: jobGlob, build: buildGlob, dryRun }: { job: string; build?: string; dryRun?: boolean },
  config: Config,
  backUp?: () => Promise<void>,
): Promise<ForgottenJob[]> {
  const chosen = await chooseRuns(jobGlob, buildGlob);
  if (!dryRun) {
    if (chosen.length > 1 || chosen.some(({ runs, isWhole }) => isWhole || runs.length > 1)) await backUp?.();
    for (const { job, runs } of chosen) {
      const listedAs = distinct([job.name, ...runs.flatMap(({ formerJob }) => formerJob ?? [])]);
      const ids = runs.map(({ id }) => id);
      do {
        await writeTransaction(async (db) => {
          await deleteRuns(db, ids.splice(0, RUNS_AT_ONCE), listedAs);
          await refreshJobs(db, [job.id]);
        });
      } while (ids.length > 0);
    }
    const sources = distinct(chosen.flatMap(({ job }) => job.source ?? []));
    await writeTransaction(async (db) => {
      await deleteUnused(db);
      await deleteForgottenNews(
        db,
        chosen.flatMap(({ job, isWhole }) => (isWhole ? [job.name, ...job.formerNames] : [])),
      );
      await deleteEmptySources(
        db,
        sources.filter((url) => !config.sources.some((source) => source.url === url)),
      );
    });
  }
  return chosen.map(({ job, runs, isWhole }) => ({
    job: job.name,
    runs: runs.length,
    isWhole,
    comesBack: runs.some(({ isFromBucket }) => isFromBucket) && isFollowed(job, config),
  }));
}

/** A source with no list of jobs takes all of its own, which are those that it last synced. */
export const isFollowed = (job: { name: string; source: string | null }, config: Pick<Config, "sources" | "aliases">) =>
  config.sources.some(({ url, jobs = [EVERY_JOB] }) =>
    jobs.includes(EVERY_JOB) ? url === job.source : aliasedMatcher(jobs, config)(job.name),
  );

async function chooseRuns(jobGlob: string, buildGlob: string | undefined) {
  const jobs = await findStoredJobs();
  const names = jobs.flatMap(({ name, formerNames }) => [name, ...formerNames]);
  const matches = matcherOf(jobGlob, names);
  if (!names.some(matches))
    throw new Problem("not-found", `No stored job matches "${jobGlob}".${didYouMean(jobGlob, names)}`);

  const chosen = [];
  for (const job of jobs.filter(({ name, formerNames }) => [name, ...formerNames].some(matches))) {
    const stored = await findStoredBuilds(job.id);
    const buildIds = stored.map(({ buildId }) => buildId);
    const matchesBuild = matcherOf(buildGlob ?? "*", buildGlob === undefined ? [] : buildIds);
    const runs = stored.filter(
      ({ buildId, formerJob }) => (matches(job.name) || (formerJob && matches(formerJob))) && matchesBuild(buildId),
    );
    if (runs.length > 0 || buildGlob === undefined) chosen.push({ job, runs, isWhole: runs.length === stored.length });
  }
  if (chosen.length === 0) throw new Problem("not-found", `No stored build of "${jobGlob}" matches "${buildGlob}".`);
  return chosen;
}

import { currentName, type Config } from "@/lib/config";
import { database, writeTransaction, type Database } from "@/lib/db/client";
import { findFilings, withRulesInForce } from "@/lib/db/derived/state";
import { refreshJobs } from "@/ingest/store/refresh-jobs";
import { ensureJob, moveRun } from "../store/jobs";

/** The runs that their source lists under this name, wherever an alias has filed them. */
const listedAs = (job: string) => ({ OR: [{ job: { name: job }, formerJob: null }, { formerJob: job }] });

/** Files stored runs as the config's aliases now say, and returns a warning for any that must stay where they are. */
export async function applyAliases(given: Config): Promise<string[]> {
  const db = await database();
  const config = await withRulesInForce(db, given);
  const jobs = await db.job.findMany({ select: { name: true } });
  const misfiled = new Set([
    ...jobs.map(({ name }) => name).filter((name) => currentName(name, config) !== name),
    ...(await findFilings(db)).flatMap(([formerJob, job]) => (currentName(formerJob, config) === job ? [] : formerJob)),
  ]);
  const warnings: string[] = [];
  for (const job of misfiled) {
    const target = currentName(job, config);
    const stuck = await writeTransaction((tx) => refile(tx, job, target));
    if (stuck > 0)
      warnings.push(`${stuck} of the runs of ${job} stay under that name: ${target} has runs with the same build IDs.`);
  }
  return warnings;
}

async function refile(db: Database, job: string, target: string): Promise<number> {
  const jobId = await ensureJob(db, target);
  const present = await db.run.findMany({ where: { jobId }, select: { buildId: true } });
  const taken = new Set(present.map(({ buildId }) => buildId));
  const runs = await db.run.findMany({
    where: { ...listedAs(job), jobId: { not: jobId } },
    select: { id: true, jobId: true, buildId: true },
  });
  const movable = runs.filter(({ buildId }) => !taken.has(buildId));
  for (const run of movable) await moveRun(db, run.id, jobId, job === target ? null : job);
  const former = await db.job.findUnique({ where: { name: job }, select: { id: true } });
  // Runs that must stay are found again each time, and must not then make their jobs look changed.
  if (movable.length === 0 && runs.length > 0) return runs.length;
  await refreshJobs(db, [jobId, former?.id ?? jobId, ...movable.map((run) => run.jobId)]);
  return runs.length - movable.length;
}

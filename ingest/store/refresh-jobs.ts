import { inChunks, type Database } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { runOrder } from "@/lib/db/runs";
import { castCell, execute, jsonArrays, jsonRows, select, timeCell } from "@/lib/db/sql";
import { oldestFirst, type JobType, type Result } from "@/lib/domain/run/run";

const JOBS_AT_ONCE = 100;
/** So many of a job's newest runs say what kind of job it is. */
const TELLING_RUNS = 30;

type RecentRow = [buildId: string, at: number, Result | null, JobType | null, repo: string | null, synthetic: unknown];

/** For each job, oldest first. */
async function findRecentRuns(db: Database, jobIds: readonly number[]) {
  const [jobId, rest] = ["CAST(wanted.value->>0 AS INTEGER)", "result, type, repo, synthetic"];
  const newest = `(SELECT "buildId", at, ${rest} FROM "Run" WHERE "jobId" = ${jobId} ${runOrder("DESC")} LIMIT ${TELLING_RUNS}) newest`;
  const found = await select<{ job: number; runs: string }>(
    db,
    `SELECT ${jobId} AS job, ${jsonRows(['"buildId"', timeCell("at"), rest], newest)} AS runs FROM ${jsonArrays("$1")} wanted`,
    JSON.stringify(jobIds.map((id) => [id])),
  );
  return found.map(({ job, runs }) => ({
    jobId: Number(job),
    recent: (JSON.parse(runs) as RecentRow[])
      .map(([buildId, at, result, type, repo, synthetic]) => ({ buildId, at, result, type, repo, synthetic }))
      .sort(oldestFirst),
  }));
}

async function refreshSome(db: Database, jobIds: readonly number[]): Promise<void> {
  const found = await findRecentRuns(db, jobIds);
  const emptied = found.flatMap(({ jobId, recent }) => (recent.length === 0 ? jobId : []));
  if (emptied.length > 0) await db.job.deleteMany({ where: { id: { in: emptied } } });
  const rows = found.flatMap(({ jobId, recent }) => {
    // A run that has only just started may not have the files that tell its type.
    const newest = recent.findLast(({ result }) => result !== null) ?? recent.at(-1);
    const repo = recent.findLast((run) => run.repo)?.repo ?? null;
    return newest ? [[jobId, newest.type ?? "periodic", repo, recent.some((run) => run.synthetic), newVersion()]] : [];
  });
  await execute(
    db,
    `UPDATE "Job" SET type = ${castCell("value->>1", '"JobType"')}, repo = value->>2, synthetic = CAST(value->>3 AS BOOLEAN),
       revision = CAST(value->>4 AS INTEGER),
       ("runCount", "oldestAt", "newestAt") = (SELECT count(*), min(at), max(at) FROM "Run" WHERE "jobId" = "Job".id)
     FROM ${jsonArrays("$1")} WHERE "Job".id = CAST(value->>0 AS INTEGER)`,
    JSON.stringify(rows),
  );
}

/** Gives jobs a new version, and the facts that follow from their runs. Call it in the transaction that changed those,
 * so that the two can never disagree. A job that has no run left is deleted. */
export async function refreshJobs(db: Database, jobIds: Iterable<number>): Promise<void> {
  await inChunks([...new Set(jobIds)], (chunk) => refreshSome(db, chunk).then(() => []), JOBS_AT_ONCE);
}

import { DEFAULT_WINDOW } from "@/lib/base/time";
import { inChunks, type Database } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { runOrder } from "@/lib/db/runs";
import { castCell, execute, jsonArrays, jsonRows, select, timeCell, timeInJson } from "@/lib/db/sql";
import { STRIP_RUNS, type JobSummary } from "@/lib/domain/run/job-summary";
import { oldestFirst, type JobType, type Result } from "@/lib/domain/run/run";

const JOBS_AT_ONCE = 100;
const OF_JOB = '"Run" WHERE "jobId" = CAST(wanted.value->>0 AS INTEGER)';

/** One query for all the jobs. Each of `jobs` is a job's ID, then any values that the lists need. */
async function selectForJobs<Rows extends unknown[]>(db: Database, lists: string[], jobs: unknown[][]) {
  const cells = lists.map((list, index) => `${list} AS list${index}`);
  const sql = `SELECT CAST(wanted.value->>0 AS INTEGER) AS job, ${cells} FROM ${jsonArrays("$1")} wanted`;
  const rows = await select<Record<string, string>>(db, sql, JSON.stringify(jobs));
  const listsOf = (row: Record<string, string>) =>
    lists.map((_, index): unknown => JSON.parse(row[`list${index}`]!)) as { [Index in keyof Rows]: Rows[Index][] };
  return new Map(rows.map((row) => [Number(row.job), listsOf(row)]));
}

type RecentRow = [buildId: string, at: number, Result | null, JobType | null, repo: string | null, synthetic: unknown];

/** For each job, oldest first. */
async function findRecentRuns(db: Database, jobIds: readonly number[]) {
  const rest = "result, type, repo, synthetic";
  const newest = `(SELECT "buildId", at, ${rest} FROM ${OF_JOB} ${runOrder("DESC")} LIMIT ${STRIP_RUNS}) newest`;
  const found = await selectForJobs<[RecentRow]>(
    db,
    [jsonRows(['"buildId"', timeCell("at"), rest], newest)],
    jobIds.map((id) => [id]),
  );
  return [...found].map(([jobId, [rows]]) => ({
    jobId,
    recent: rows
      .map(([buildId, at, result, type, repo, synthetic]) => ({ buildId, at, result, type, repo, synthetic }))
      .sort(oldestFirst),
  }));
}

type Counts = [whole: [runs: number, oldestAt: number], byResult: [Result | null, number], unfinished: [at: number]];

function countRuns(db: Database, jobs: readonly { jobId: number; newestAt: number }[]) {
  const inWindow = `${OF_JOB} AND at >= ${castCell("wanted.value->>1", "timestamp")}`;
  return selectForJobs<Counts>(
    db,
    [
      jsonRows(["runs", timeCell("oldest")], `(SELECT count(*) AS runs, min(at) AS oldest FROM ${OF_JOB}) whole`),
      jsonRows(["result, runs"], `(SELECT result, count(*) AS runs FROM ${inWindow} GROUP BY result) counted`),
      jsonRows([timeCell("at")], `${inWindow} AND result IS NULL`),
    ],
    jobs.map(({ jobId, newestAt }) => [jobId, timeInJson(new Date(Math.max(0, newestAt - DEFAULT_WINDOW)))]),
  );
}

async function refreshSome(db: Database, jobIds: readonly number[]): Promise<void> {
  const found = await findRecentRuns(db, jobIds);
  const emptied = found.flatMap(({ jobId, recent }) => (recent.length === 0 ? jobId : []));
  if (emptied.length > 0) await db.job.deleteMany({ where: { id: { in: emptied } } });
  const jobs = found.flatMap((job) => (job.recent.length > 0 ? { ...job, newestAt: job.recent.at(-1)!.at } : []));
  const counts = await countRuns(db, jobs);
  const rows = jobs.map(({ jobId, recent, newestAt }) => {
    const [[whole], byResult, unfinished] = counts.get(jobId)!;
    const countOf = (wanted: Result) => byResult.find(([result]) => result === wanted)?.[1] ?? 0;
    const summary: JobSummary = {
      runs: whole![0],
      oldestAt: whole![1],
      results: {
        passed: countOf("passed"),
        failed: countOf("failed"),
        aborted: countOf("aborted"),
        error: countOf("error"),
      },
      unfinishedAt: unfinished.flat().sort((a, b) => a - b),
      newestAt,
      recent: recent.map(({ buildId, at, result }) => ({ buildId, at, result })),
    };
    // A run that has only just started may not have the files that tell its type.
    const { type } = recent.findLast(({ result }) => result !== null) ?? recent.at(-1)!;
    const repo = recent.findLast((run) => run.repo)?.repo ?? null;
    return [jobId, type ?? "periodic", repo, recent.some(({ synthetic }) => synthetic), newVersion(), summary];
  });
  await execute(
    db,
    `UPDATE "Job" SET type = ${castCell("value->>1", '"JobType"')}, repo = value->>2, synthetic = CAST(value->>3 AS BOOLEAN),
       revision = CAST(value->>4 AS INTEGER), summary = value->5
     FROM ${jsonArrays("$1")} WHERE "Job".id = CAST(value->>0 AS INTEGER)`,
    JSON.stringify(rows),
  );
}

/** Call in the transaction that changed the jobs' runs, so that their summaries can never disagree with them. A job
 * that has no run left is deleted. */
export async function refreshJobs(db: Database, jobIds: Iterable<number>): Promise<void> {
  await inChunks([...new Set(jobIds)], (chunk) => refreshSome(db, chunk).then(() => []), JOBS_AT_ONCE);
}

import type { Database } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { runOrder } from "@/lib/db/runs";
import { execute, jsonRows, selectLists, timeCell } from "@/lib/db/sql";
import { STRIP_RUNS, type JobSummary } from "@/lib/domain/run/job-summary";
import { oldestFirst, type JobType, type Result } from "@/lib/domain/run/run";
import { DEFAULT_WINDOW } from "@/lib/base/time";

export async function ensureJob(db: Database, name: string): Promise<number> {
  const job =
    (await db.job.findUnique({ where: { name }, select: { id: true } })) ??
    (await db.job.create({ data: { name, revision: newVersion() }, select: { id: true } }));
  return job.id;
}

export async function moveRun(db: Database, runId: number, jobId: number, formerJob: string | null): Promise<void> {
  await db.run.update({ where: { id: runId }, data: { jobId, formerJob }, select: { id: true } });
  await db.failure.updateMany({ where: { runId }, data: { jobId } });
}

type RecentRow = [buildId: string, at: number, Result | null, JobType | null, repo: string | null, synthetic: unknown];

/** Oldest first. */
async function findRecentRuns(db: Database, jobId: number) {
  const newest = `SELECT * FROM "Run" WHERE "jobId" = $1 ${runOrder("DESC")}`;
  const columns = ['"buildId"', timeCell("at"), "result, type, repo, synthetic"];
  const [rows] = await selectLists<[RecentRow]>(
    db,
    [jsonRows(columns, `(${newest} LIMIT ${STRIP_RUNS}) newest`)],
    jobId,
  );
  return rows
    .map(([buildId, at, result, type, repo, synthetic]) => ({ buildId, at, result, type, repo, synthetic }))
    .sort(oldestFirst);
}

async function countRuns(db: Database, jobId: number, newestAt: number) {
  const inWindow = '"Run" WHERE "jobId" = $1 AND at >= $2';
  const [[whole], byResult, unfinished] = await selectLists<[[number, number], [Result | null, number], [number]]>(
    db,
    [
      jsonRows(
        ["runs", timeCell("oldest")],
        '(SELECT count(*) AS runs, min(at) AS oldest FROM "Run" WHERE "jobId" = $1) whole',
      ),
      jsonRows(["result, runs"], `(SELECT result, count(*) AS runs FROM ${inWindow} GROUP BY result) counted`),
      jsonRows([timeCell("at")], `${inWindow} AND result IS NULL`),
    ],
    jobId,
    new Date(Math.max(0, newestAt - DEFAULT_WINDOW)),
  );
  const countOf = (result: Result) => new Map(byResult).get(result) ?? 0;
  return {
    runs: whole![0],
    oldestAt: whole![1],
    results: {
      passed: countOf("passed"),
      failed: countOf("failed"),
      aborted: countOf("aborted"),
      error: countOf("error"),
    },
    unfinishedAt: unfinished.flat().sort((a, b) => a - b),
  };
}

/** Call in the transaction that changed a job's runs, so that its summary can never disagree with them. */
export async function refreshJob(db: Database, jobId: number): Promise<void> {
  const recent = await findRecentRuns(db, jobId);
  const newest = recent.at(-1);
  if (!newest) {
    await db.job.delete({ where: { id: jobId } });
    return;
  }
  const summary: JobSummary = {
    ...(await countRuns(db, jobId, newest.at)),
    newestAt: newest.at,
    recent: recent.map(({ buildId, at, result }) => ({ buildId, at, result })),
  };
  // A run that has only just started may not have the files that tell its type.
  const { type } = recent.findLast(({ result }) => result !== null) ?? newest;
  await execute(
    db,
    'UPDATE "Job" SET summary = $2, type = $3, repo = $4, synthetic = $5, revision = $6 WHERE id = $1',
    jobId,
    JSON.stringify(summary),
    type ?? "periodic",
    recent.findLast(({ repo }) => repo)?.repo ?? null,
    recent.some(({ synthetic }) => synthetic),
    newVersion(),
  );
}

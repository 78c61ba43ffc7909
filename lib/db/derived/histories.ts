import { deflateRawSync, inflateRawSync } from "node:zlib";
import { database, type Database } from "../client";
import { jsonList, select, selectArrays } from "../sql";

/** A job's history at one of its versions. Only lib/history knows what the data holds. */
export interface StoredHistory<Data = unknown> {
  jobId: number;
  version: number;
  /** A hash of all else that it depends on. */
  rules: string;
  data: Data;
}

/** Compressing takes a while, so it is done before `saveHistories` and its transaction begin. */
export const packHistory = ({ jobId, version, rules, data }: StoredHistory) => ({
  jobId,
  revision: version,
  rules,
  data: new Uint8Array(deflateRawSync(JSON.stringify(data), { level: 1 })),
});

/** Leaves out the histories of jobs that have changed or gone since they were made. */
export async function saveHistories(db: Database, rows: ReturnType<typeof packHistory>[]): Promise<void> {
  const where = { id: { in: rows.map(({ jobId }) => jobId) } };
  const jobs = await db.job.findMany({ where, select: { id: true, revision: true } });
  const data = rows.filter((row) => jobs.some(({ id, revision }) => id === row.jobId && revision === row.revision));
  await db.jobHistory.deleteMany({ where: { jobId: { in: data.map(({ jobId }) => jobId) } } });
  await db.jobHistory.createMany({ data });
}

/** By job ID, the version that its stored history shows, and whether these rules made it. */
export async function findHistoryStamps(rules: string): Promise<Map<number, { version: number; fits: boolean }>> {
  const rows = await selectArrays<[number, number, unknown]>(['"jobId", revision, rules = $1'], '"JobLedger"', rules);
  return new Map(rows.map(([jobId, version, fits]) => [jobId, { version, fits: Boolean(fits) }]));
}

export async function findStoredHistories<Data>(jobIds: readonly number[], rules: string) {
  const rows = await select<{ jobId: number; revision: number; data: Uint8Array }>(
    await database(),
    `SELECT "jobId", revision, data FROM "JobLedger" WHERE "jobId" IN ${jsonList("$1", "int")} AND rules = $2`,
    JSON.stringify(jobIds),
    rules,
  );
  return rows.map(({ jobId, revision, data }): StoredHistory<Data> => ({
    jobId: Number(jobId),
    version: Number(revision),
    rules,
    data: JSON.parse(inflateRawSync(data).toString()) as Data,
  }));
}

import { deflateRawSync, inflateRawSync } from "node:zlib";
import { database, type Database } from "../client";
import type { Job } from "../jobs";
import { jsonList, select, selectArrays } from "../sql";

/** A job's history at one of its versions. Only lib/history knows what the data holds. */
export interface StoredHistory {
  jobId: number;
  version: number;
  /** A hash of all else that it depends on. */
  rules: string;
  data: Uint8Array;
}

/** Compressing takes a while, so it is done before `saveHistories` and its transaction begin. */
export const packHistory = ({ jobId, version, rules, data }: StoredHistory) => ({
  jobId,
  revision: version,
  rules,
  data: new Uint8Array(deflateRawSync(data, { level: 1 })),
});

/** Leaves out the histories of jobs that have changed or gone since they were made. */
export async function saveHistories(db: Database, rows: ReturnType<typeof packHistory>[]): Promise<void> {
  const jobs = await db.job.findMany({
    where: { id: { in: rows.map(({ jobId }) => jobId) } },
    select: { id: true, revision: true },
  });
  const data = rows.filter((row) => jobs.some(({ id, revision }) => id === row.jobId && revision === row.revision));
  await db.jobHistory.deleteMany({ where: { jobId: { in: data.map(({ jobId }) => jobId) } } });
  await db.jobHistory.createMany({ data });
}

const ofJobs = (): string => `"JobLedger" WHERE rules = $1 AND "jobId" IN ${jsonList("$2", "int")}`;
const idsOf = (jobs: readonly Job[]) => JSON.stringify(jobs.map(({ id }) => id));

/** By job ID, the version that its stored history shows, if these rules made it. */
export async function findStoredVersions(rules: string, jobs: readonly Job[]): Promise<Map<number, number>> {
  return new Map(await selectArrays<[number, number]>(['"jobId", revision'], ofJobs(), rules, idsOf(jobs)));
}

export async function findStoredHistories(rules: string, jobs: readonly Job[]): Promise<StoredHistory[]> {
  if (jobs.length === 0) return [];
  const rows = await select<{ jobId: number; revision: number; data: Uint8Array }>(
    await database(),
    `SELECT "jobId", revision, data FROM ${ofJobs()}`,
    rules,
    idsOf(jobs),
  );
  return rows.map(({ jobId, revision, data }) => ({
    jobId: Number(jobId),
    version: Number(revision),
    rules,
    data: inflateRawSync(data),
  }));
}

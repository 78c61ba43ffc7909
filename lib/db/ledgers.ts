import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { StoredLedger } from "@/lib/history/ledger";
import { database, type Database } from "./client";
import { jsonList, select, selectArrays } from "./sql";

/** A job's ledgers as they were at one of its revisions. */
export interface JobLedgers {
  jobId: number;
  revision: number;
  rules: string;
  ledgers: StoredLedger[];
}

export const packLedgers = ({ ledgers, ...stamp }: JobLedgers) => ({
  ...stamp,
  data: new Uint8Array(deflateRawSync(JSON.stringify(ledgers), { level: 1 })),
});

export async function saveLedgers(db: Database, rows: ReturnType<typeof packLedgers>[]): Promise<void> {
  const jobIds = rows.map(({ jobId }) => jobId);
  const remaining = await db.job.findMany({ where: { id: { in: jobIds } }, select: { id: true } });
  await db.jobLedger.deleteMany({ where: { jobId: { in: jobIds } } });
  await db.jobLedger.createMany({ data: rows.filter(({ jobId }) => remaining.some(({ id }) => id === jobId)) });
}

/** By job ID, the revision that its stored ledgers show, and whether these rules made them. */
export async function findLedgerStamps(rules: string): Promise<Map<number, { revision: number; fits: boolean }>> {
  const rows = await selectArrays<[number, number, unknown]>(['"jobId", revision, rules = $1'], '"JobLedger"', rules);
  return new Map(rows.map(([jobId, revision, fits]) => [jobId, { revision, fits: Boolean(fits) }]));
}

export async function findLedgers(jobIds: readonly number[], rules: string): Promise<JobLedgers[]> {
  const rows = await select<{ jobId: number; revision: number; data: Uint8Array }>(
    await database(),
    `SELECT "jobId", revision, data FROM "JobLedger" WHERE "jobId" IN ${jsonList("$1", "int")} AND rules = $2`,
    JSON.stringify(jobIds),
    rules,
  );
  return rows.map(({ jobId, revision, data }) => ({
    jobId: Number(jobId),
    revision: Number(revision),
    rules,
    ledgers: JSON.parse(inflateRawSync(data).toString()) as StoredLedger[],
  }));
}

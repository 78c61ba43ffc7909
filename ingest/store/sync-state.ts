import { maskSecrets } from "@/lib/base/mask";
import { database, inChunks, writeTransaction, type Database } from "@/lib/db/client";
import { castCell, execute, jsonArrays, timeInJson } from "@/lib/db/sql";
import { SECOND } from "@/lib/base/time";
import type { CompleteListing } from "../sources/prow/lister";
import { ensureJob } from "./jobs";
import { databaseProblem } from "./run-writer";

const HEARTBEAT_LIFE = 20 * SECOND;

/** A failed commit throws the driver's own error, which callers could not tell from a bug. */
const write = (work: (db: Database) => Promise<unknown>) =>
  writeTransaction(work).catch((cause: unknown) => Promise.reject(databaseProblem(cause)));

export interface Progress {
  runsDone: number;
  runsFound: number;
  /** Since when the source has left its requests unanswered, if it has. */
  silentSince?: Date | null;
}

export const markSettled = (runIds: readonly number[]): Promise<void> => updateRuns(runIds, { settled: true });

/** Their files have left the bucket, so there is nothing to read again. */
export const markExpired = (runIds: readonly number[]): Promise<void> =>
  updateRuns(runIds, { settled: true, fingerprint: null });

async function updateRuns(runIds: readonly number[], data: { settled: true; fingerprint?: null }): Promise<void> {
  if (runIds.length === 0) return;
  await write((db) => inChunks(runIds, async (ids) => [await db.run.updateMany({ where: { id: { in: ids } }, data })]));
}

export async function findListings(bucket: string): Promise<Map<string, CompleteListing>> {
  const listings = await (await database()).listing.findMany({ where: { bucket } });
  return new Map(listings.map((listing) => [listing.job, listing]));
}

/** Replaces what is known to be complete for `jobs`. */
export async function saveListings(
  bucket: string,
  jobs: readonly string[],
  listings: readonly CompleteListing[],
): Promise<void> {
  await write(async (db) => {
    const stillListed = new Set(listings.map(({ job }) => job));
    const dropped = jobs.filter((job) => !stillListed.has(job));
    await inChunks(dropped, async (chunk) => [await db.listing.deleteMany({ where: { bucket, job: { in: chunk } } })]);
    await execute(
      db,
      // SQLite needs the WHERE to tell ON CONFLICT from a join.
      `INSERT INTO "Listing" (bucket, job, since, cursor)
       SELECT $1, value->>0, ${castCell("value->>1", "timestamp")}, value->>2 FROM ${jsonArrays("$2")} WHERE true
       ON CONFLICT (bucket, job) DO UPDATE SET since = excluded.since, cursor = excluded.cursor`,
      bucket,
      JSON.stringify(listings.map(({ job, since, cursor }) => [job, since && timeInJson(since), cursor])),
    );
  });
}

export async function recordProgress(
  url: string,
  lastAttemptAt: Date,
  { runsDone, runsFound, silentSince = null }: Progress,
): Promise<void> {
  const state = {
    runsDone,
    runsFound,
    silentSince,
    lastAttemptAt,
    syncingUntil: new Date(Date.now() + HEARTBEAT_LIFE),
  };
  await write((db) => db.source.upsert({ where: { url }, create: { url, ...state }, update: state }));
}

/** `jobs` maps each job that was reached to what went wrong with it, if anything did. */
export async function recordEnd(
  url: string,
  fault: string | null,
  jobs: ReadonlyMap<string, string | null>,
): Promise<void> {
  const [now, error] = [new Date(), maskSecrets(fault)];
  await write(async (db) => {
    await db.source.updateMany({
      where: { url },
      data: { syncingUntil: null, lastError: error, ...(error ? {} : { lastSyncAt: now }) },
    });
    if (jobs.size === 0 && error) await db.job.updateMany({ where: { source: url }, data: { lastError: error } });
    const clean = [...jobs].flatMap(([job, lastError]) => (lastError ? [] : job));
    await inChunks(clean, async (names) => [
      await db.job.updateMany({
        where: { name: { in: names } },
        data: { source: url, lastSyncAt: now, lastError: null },
      }),
    ]);
    for (const [job, said] of jobs) {
      const lastError = maskSecrets(said);
      if (lastError) await db.job.update({ where: { id: await ensureJob(db, job) }, data: { source: url, lastError } });
    }
  });
}

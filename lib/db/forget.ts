import { randomUUID } from "node:crypto";
import { database, inChunks, type Database } from "./client";
import { dropErrorWords } from "./derived/error-words";
import { deleteUnusedCommits } from "./github/commits";
import { unpackCaseIds } from "./packing";
import { readSetting, writeSetting } from "./settings";
import { execute, jsonList, selectArrays } from "./sql";

const CASES_VERSION = "casesVersion";

export interface StoredBuild {
  id: number;
  buildId: string;
  /** Its job's name at the source, where an alias has filed it under another. */
  formerJob: string | null;
  isFromBucket: boolean;
}

export async function findStoredJobs() {
  const db = await database();
  const jobs = await db.job.findMany({ select: { id: true, name: true, source: true }, orderBy: { name: "asc" } });
  const moved = await db.run.groupBy({ by: ["formerJob", "jobId"], where: { formerJob: { not: null } } });
  const formerNamesOf = (id: number) => moved.flatMap(({ jobId, formerJob }) => (jobId === id ? formerJob! : []));
  return jobs.map((job) => ({ ...job, formerNames: formerNamesOf(job.id) }));
}

export async function findStoredBuilds(jobId: number): Promise<StoredBuild[]> {
  const columns = ['id, "buildId", "formerJob", origin'];
  const rows = await selectArrays<[number, string, string | null, string]>(columns, '"Run" WHERE "jobId" = $1', jobId);
  return rows.map(([id, buildId, formerJob, origin]) => ({
    id,
    buildId,
    formerJob,
    isFromBucket: origin === "bucket" || origin === "api",
  }));
}

/** Their tests, failures and uploaded files go with them. So does the record of how far `listedAs` was listed, which
 * would otherwise claim that they are stored. */
export async function deleteRuns(db: Database, runIds: readonly number[], listedAs: readonly string[]): Promise<void> {
  await execute(db, `DELETE FROM "Run" WHERE id IN ${jsonList("$1", "int")}`, JSON.stringify(runIds));
  await db.listing.deleteMany({ where: { job: { in: [...listedAs] } } });
}

/** Changes whenever tests are deleted, so that a writer that remembers their IDs can tell. */
export const findCasesVersion = (db: Database): Promise<string | undefined> => readSetting(db, CASES_VERSION);

/** Deletes the lists, commits, tests and errors that no run has. An error that was merged into one that stays, stays too. */
export async function deleteUnused(db: Database): Promise<void> {
  await db.caseList.deleteMany({ where: { details: { none: {} } } });
  await db.settingList.deleteMany({ where: { runs: { none: {} } } });
  await deleteUnusedCommits(db);
  const listed = new Set<number>();
  const listIds = (await db.caseList.findMany({ select: { id: true } })).map(({ id }) => id);
  await inChunks(listIds, async (ids) => {
    for (const { caseIds } of await db.caseList.findMany({ where: { id: { in: ids } } }))
      for (const id of unpackCaseIds(caseIds)) listed.add(id);
    return [];
  });
  await execute(
    db,
    `DELETE FROM "TestCase" WHERE id IN (SELECT id FROM "TestCase" EXCEPT ${jsonList("$1", "int").slice(1, -1)})
     AND NOT EXISTS (SELECT 1 FROM "Failure" WHERE "caseId" = "TestCase".id)`,
    JSON.stringify([...listed]),
  );
  await writeSetting(db, CASES_VERSION, randomUUID());
  await dropErrorWords(db);
  await execute(
    db,
    `WITH RECURSIVE used (id) AS (
       SELECT "errorId" FROM "Failure" UNION SELECT moved.id FROM "ErrorGroup" moved JOIN used ON moved."movedTo" = used.id)
     DELETE FROM "ErrorGroup" WHERE id NOT IN (SELECT id FROM used)`,
  );
}

/** Deletes the record of each of these sources that has no job left. */
export async function deleteEmptySources(db: Database, urls: readonly string[]): Promise<void> {
  for (const url of urls) {
    if ((await db.job.count({ where: { source: url } })) === 0) await db.source.deleteMany({ where: { url } });
  }
}

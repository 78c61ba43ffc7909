import type { Database } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { jsonList, jsonRows, selectLists } from "@/lib/db/sql";
import { insertRows } from "./insert-rows";

async function findJobIds(db: Database, names: readonly string[]): Promise<Map<string, number>> {
  const named = jsonRows(["name, id"], `"Job" WHERE name IN ${jsonList("$1", "text")}`);
  const [rows] = await selectLists<[[string, number]]>(db, [named], JSON.stringify([...new Set(names)]));
  return new Map(rows);
}

/** The jobs' IDs by name. Those that are not stored yet are made. */
export async function ensureJobs(db: Database, names: readonly string[]): Promise<Map<string, number>> {
  const ids = await findJobIds(db, names);
  const missing = [...new Set(names)].filter((name) => !ids.has(name));
  if (missing.length === 0) return ids;
  await insertRows(
    db,
    "Job",
    missing.map((name) => ({ name, revision: newVersion() })),
  );
  return findJobIds(db, names);
}

export const ensureJob = async (db: Database, name: string): Promise<number> =>
  (await ensureJobs(db, [name])).get(name)!;

export async function moveRun(db: Database, runId: number, jobId: number, formerJob: string | null): Promise<void> {
  await db.run.update({ where: { id: runId }, data: { jobId, formerJob }, select: { id: true } });
  await db.failure.updateMany({ where: { runId }, data: { jobId } });
}

import pg from "pg";
import { postgresOptions } from "@/lib/db/postgres-options";

const SYNC_LOCK = 460_137_002;

/** Jobs are synced side by side, each in its own queue. A pass over a whole source waits for them, and they for it. */
export async function withSyncLock<T>(url: string, reach: "one job" | "all jobs", work: () => Promise<T>): Promise<T> {
  // With no error handler: if the lock is lost, the process must end.
  const client = new pg.Client(await postgresOptions(url));
  await client.connect();
  try {
    await client.query(`SELECT pg_advisory_lock${reach === "one job" ? "_shared" : ""}($1)`, [SYNC_LOCK]);
    return await work();
  } finally {
    await client.end();
  }
}

import { LRUCache } from "lru-cache";
import { memoryOf } from "./client";
import type { Job } from "./jobs";

/** In rows, over all jobs. A run takes under a kilobyte. */
const MAX_ROWS = 100_000;
/** What an entry costs when it is empty, in rows. */
const LEAST_ROWS = 10;

/** Rows that depend on nothing but one job's runs, tests and failures, read again only once the job's version has
 * changed or they have been long unused. They are shared between requests, so must not be changed. */
export async function rememberOfJob<Row>(
  { generation, id, version }: Job,
  name: string,
  read: () => Promise<Row[]>,
): Promise<readonly Row[]> {
  type Entry = { version: number; rows: unknown[] };
  const memory = await memoryOf(
    "rows of jobs",
    () => new LRUCache<string, Entry>({ maxSize: MAX_ROWS, sizeCalculation: ({ rows }) => rows.length + LEAST_ROWS }),
  );
  const key = `${generation} ${id} ${name}`;
  const held = memory.get(key);
  if (held && held.version === version) return held.rows as Row[];
  // The version was read first, so the rows are never older than it claims.
  const rows = await read();
  memory.set(key, { version, rows });
  return rows;
}

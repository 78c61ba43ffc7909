import { LRUCache } from "lru-cache";
import { DAY } from "@/lib/base/time";
import { bisect } from "@/lib/domain/run/presence";
import { memoryOf } from "./client";
import type { Job } from "./jobs";

/** In rows, over all jobs. A run takes about half a kilobyte. */
const MAX_ROWS = 150_000;
/** What an entry costs when it is empty, in rows. */
const LEAST_ROWS = 10;
/** Rows are read from the start of such a period, so that requests for nearly the same dates share them. */
const PERIOD = 7 * DAY;

interface Entry {
  version: number;
  /** It holds the rows from this time on. */
  from: number;
  rows: unknown[];
}

async function remember<Row>({ generation, id, version }: Job, name: string, from: number, read: () => Promise<Row[]>) {
  const memory = await memoryOf(
    "rows of jobs",
    () => new LRUCache<string, Entry>({ maxSize: MAX_ROWS, sizeCalculation: ({ rows }) => rows.length + LEAST_ROWS }),
  );
  const key = `${generation} ${id} ${name}`;
  const held = memory.get(key);
  if (held && held.version === version && held.from <= from) return held.rows as Row[];
  // The version was read first, so the rows are never older than it claims.
  const rows = await read();
  memory.set(key, { version, from, rows });
  return rows;
}

/** Rows that depend on nothing but one job's runs, tests and failures, read again only once the job's version has
 * changed or they have been long unused. They are shared between requests, so must not be changed. */
export const rememberOfJob = <Row>(job: Job, name: string, read: () => Promise<Row[]>): Promise<readonly Row[]> =>
  remember(job, name, 0, read);

/** The same for the rows from a time on, which `read` gives oldest first. The list is the caller's own. */
export async function rememberOfJobSince<Row extends { at: number }>(
  job: Job,
  name: string,
  from: number,
  read: (from: number | undefined) => Promise<Row[]>,
): Promise<Row[]> {
  const start = Math.max(0, from - (from % PERIOD));
  const rows = await remember(job, name, start, () => read(start || undefined));
  return rows.slice(bisect(rows.length, (index) => rows[index]!.at >= from));
}

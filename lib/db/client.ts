import { statSync } from "node:fs";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import pLimit, { type LimitFunction } from "p-limit";
import { explainFault, faultOf, faultProblem, type Fault } from "@/lib/base/database-fault";
import { isProblem, Problem } from "@/lib/base/problem";
import type { Prisma, PrismaClient } from "@/lib/generated/sqlite/client";
import { databaseLocation, type DatabaseLocation } from "./location";
import { postgresOptions } from "./postgres-options";

/** The connection, or a transaction on it. Both databases are used through the SQLite client's types. */
export type Database = Prisma.TransactionClient;

const WRITE_LOCK = 460_137_001;
/** Also bounds the wait for a connection of the pool. */
const CONNECT_TIMEOUT = 60_000;
const WRITE_TIMEOUT = 10 * 60_000;
/** Within what both databases allow in one statement, even with several values for each item. */
const CHUNK = 900;

/** All that this process holds for one database. */
interface Session {
  reader: Promise<PrismaClient>;
  writer?: Promise<PrismaClient>;
  /** Writers wait here, where they hold no connection that a reader could use. */
  inTurn: LimitFunction;
  /** Tells an SQLite file from another that takes its name. */
  inode?: bigint;
  refusal?: { fault: Fault; at: number };
}

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as {
  flakeproofSessions?: Map<string, Session>;
  flakeproofMemories?: WeakMap<object, Map<string, unknown>>;
};
const memories = (shared.flakeproofMemories ??= new WeakMap<object, Map<string, unknown>>());
const sessions = (shared.flakeproofSessions ??= new Map<string, Session>());

async function connect(location: DatabaseLocation): Promise<PrismaClient> {
  if (location.dialect === "postgresql") {
    const [{ PrismaClient }, { PrismaPg }] = await Promise.all([
      import("@/lib/generated/postgresql/client"),
      import(/* turbopackIgnore: true */ "@prisma/adapter-pg"),
    ]);
    const options = await postgresOptions(location.url).catch((cause: unknown) => {
      // The next caller tries again.
      sessions.delete(JSON.stringify(location));
      throw isProblem(cause) ? cause : new Problem("database", "The database cannot be reached.", { cause });
    });
    return new PrismaClient({
      adapter: new PrismaPg({ ...options, connectionTimeoutMillis: CONNECT_TIMEOUT }),
    }) as never;
  }
  const [{ PrismaClient }, { SqliteAdapter }] = await Promise.all([
    import("@/lib/generated/sqlite/client"),
    import("./sqlite-adapter"),
  ]);
  const url = pathToFileURL(location.file).href;
  return new PrismaClient({ adapter: new SqliteAdapter({ url, intMode: "bigint" }) });
}

/** Refuses an SQLite file that has gone, since SQLite would go on writing to it where nobody can find it again. */
function sessionOf(location: DatabaseLocation): Session {
  const key = JSON.stringify(location);
  const known = sessions.get(key);
  let inode: bigint | undefined;
  if (location.dialect === "sqlite") {
    inode = statSync(/* turbopackIgnore: true */ location.file, { bigint: true, throwIfNoEntry: false })?.ino;
    if (inode === undefined || (known && known.inode !== inode)) throw faultProblem("gone");
  }
  if (!known) sessions.set(key, { reader: connect(location), inTurn: pLimit(1), inode });
  return sessions.get(key)!;
}

/** This process's connection to `DATABASE_URL`, for reading. */
export const database = async (): Promise<PrismaClient> => sessionOf(databaseLocation()).reader;

/** Why and when the database refused this process's last write, if it did. */
export const lastRefusal = (): Session["refusal"] => sessionOf(databaseLocation()).refusal;

/** For a write that another thread made. */
export const noteRefusal = (refusal: Session["refusal"]): void =>
  void (sessionOf(databaseLocation()).refusal = refusal);

/** What this process keeps under a name for as long as it is connected to this database. */
export async function memoryOf<T>(name: string, create: () => T): Promise<T> {
  const client = await database();
  const memory = memories.get(client) ?? new Map<string, unknown>();
  memories.set(client, memory);
  if (!memory.has(name)) memory.set(name, create());
  return memory.get(name) as T;
}

export async function disconnect(): Promise<void> {
  const open = [...sessions.values()].flatMap(({ reader, writer }) => [writer, reader]);
  sessions.clear();
  for (const client of open) await (await client?.catch(() => undefined))?.$disconnect();
}

/** One writer at a time on either database, so that work may read, decide and write without a race. Readers never
 * wait for it. Keep the network out of `work`. */
export async function writeTransaction<T>(work: (db: Database) => Promise<T>): Promise<T> {
  const location = databaseLocation();
  const session = sessionOf(location);
  const isPostgres = location.dialect === "postgresql";
  // An SQLite client has one connection, which a transaction holds while it waits for the lock.
  const client = await (isPostgres ? session.reader : (session.writer ??= connect(location)));
  async function transact(db: Database) {
    if (isPostgres) await db.$executeRaw`SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;
    const result = await work(db);
    // The file may have gone while this waited or worked.
    if (!isPostgres) sessionOf(location);
    return result;
  }
  try {
    const result = await session.inTurn(() =>
      client.$transaction(transact, { maxWait: WRITE_TIMEOUT, timeout: WRITE_TIMEOUT }),
    );
    session.refusal = undefined;
    return result;
  } catch (error) {
    const fault = faultOf(error);
    if (fault) session.refusal = { fault, at: Date.now() };
    throw explainFault(error);
  }
}

/** Runs a query over a list that may be too long for one statement. */
export async function inChunks<T, R>(
  items: readonly T[],
  query: (chunk: T[]) => Promise<R[]>,
  size = CHUNK,
): Promise<R[]> {
  const results: R[][] = [];
  for (let start = 0; start < items.length; start += size) {
    // SQLite answers without a pause, so other requests would otherwise wait for the whole list.
    if (start > 0) await letOthersRun();
    results.push(await query(items.slice(start, start + size)));
  }
  return results.flat();
}

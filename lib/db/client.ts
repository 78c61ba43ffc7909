import { setImmediate as letOthersRun } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Prisma, PrismaClient } from "@/lib/generated/sqlite/client";
import { databaseLocation, type DatabaseLocation } from "./location";

/** The connection, or a transaction on it. Both databases are used through the SQLite client's types. */
export type Database = Prisma.TransactionClient;

const WRITE_LOCK = 460_137_001;
/** Also bounds the wait for a connection of the pool, behind writers that hold them. */
const CONNECT_TIMEOUT = 60_000;
const WRITE_TIMEOUT = 10 * 60_000;
/** Within what both databases allow in one statement, even with several values for each item. */
const CHUNK = 900;

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as {
  flakeproofClients?: Map<string, Promise<PrismaClient>>;
  flakeproofMemories?: WeakMap<object, Map<string, unknown>>;
};
const memories = (shared.flakeproofMemories ??= new WeakMap<object, Map<string, unknown>>());
const clients = (shared.flakeproofClients ??= new Map<string, Promise<PrismaClient>>());

async function connect(location: DatabaseLocation): Promise<PrismaClient> {
  if (location.dialect === "postgresql") {
    const [{ PrismaClient }, { PrismaPg }] = await Promise.all([
      import("@/lib/generated/postgresql/client"),
      import("@prisma/adapter-pg"),
    ]);
    return new PrismaClient({
      adapter: new PrismaPg({ connectionString: location.url, connectionTimeoutMillis: CONNECT_TIMEOUT }),
    }) as never;
  }
  const [{ PrismaClient }, { SqliteAdapter, BUSY_TIMEOUT }] = await Promise.all([
    import("@/lib/generated/sqlite/client"),
    import("./sqlite-adapter"),
  ]);
  const url = pathToFileURL(location.file).href;
  return new PrismaClient({ adapter: new SqliteAdapter({ url, timeout: BUSY_TIMEOUT, intMode: "bigint" }) });
}

/** This process's connection to `DATABASE_URL`. */
export function database(): Promise<PrismaClient> {
  const location = databaseLocation();
  const key = JSON.stringify(location);
  if (!clients.has(key)) clients.set(key, connect(location));
  return clients.get(key)!;
}

/** What this process keeps under a name for as long as it is connected to this database. */
export async function memoryOf<T>(name: string, create: () => T): Promise<T> {
  const client = await database();
  const memory = memories.get(client) ?? new Map<string, unknown>();
  memories.set(client, memory);
  if (!memory.has(name)) memory.set(name, create());
  return memory.get(name) as T;
}

export async function disconnect(): Promise<void> {
  const open = [...clients.values()];
  clients.clear();
  for (const client of open) await (await client).$disconnect();
}

/** One writer at a time on either database, so that work may read, decide and write without a race. Readers never
 * wait for it. Keep the network out of `work`. */
export async function writeTransaction<T>(work: (db: Database) => Promise<T>): Promise<T> {
  const isPostgres = databaseLocation().dialect === "postgresql";
  return (await database()).$transaction(
    async (db) => {
      if (isPostgres) await db.$executeRaw`SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;
      return work(db);
    },
    { maxWait: WRITE_TIMEOUT, timeout: WRITE_TIMEOUT },
  );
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

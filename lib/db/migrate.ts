import { hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import pRetry from "p-retry";
import { isProblem, messageOf, Problem, systemCodeOf } from "../domain/problem";
import { databaseLocation, type DatabaseLocation } from "./location";

const MIGRATION_LOCK = 460_137_000;

/** Prisma's own bookkeeping table, so that its tools can read the history. */
const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY, checksum VARCHAR(64) NOT NULL, finished_at TIMESTAMPTZ,
  migration_name VARCHAR(255) NOT NULL, logs TEXT, rolled_back_at TIMESTAMPTZ,
  started_at TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP, applied_steps_count INTEGER NOT NULL DEFAULT 0)`;

interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

interface Connection {
  run(sql: string): Promise<unknown>;
  rows(sql: string): Promise<unknown[]>;
  /** Lets readers work beside a writer. */
  share(): Promise<unknown>;
  /** Begins a transaction that keeps other migrators waiting. */
  lock(): Promise<unknown>;
  close(): Promise<unknown>;
}

/** Brings `DATABASE_URL` up to date in one transaction. Prisma's own runner would need an engine download. */
export async function migrate(prismaFolder: string): Promise<void> {
  const location = databaseLocation();
  const migrations = readMigrations(
    path.join(prismaFolder, location.dialect === "sqlite" ? "" : "postgresql", "migrations"),
  );
  let connection: Connection | undefined;
  try {
    connection = await open(location);
    // The usual case takes no lock, so a command starts at once beside a sync.
    const pending = await findPending(connection, migrations).catch((error: unknown) =>
      isProblem(error) ? Promise.reject(error) : migrations,
    );
    // Only now, because it rewrites the file's header and a refused database is to stay as it was.
    await connection.share();
    if (pending.length === 0) return;
    await connection.lock();
    await connection.run(HISTORY_TABLE);
    for (const { name, sql, checksum } of await findPending(connection, migrations)) {
      await connection.run(sql);
      await connection.run(`INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
        VALUES ('${randomUUID()}', '${checksum}', '${name}', CURRENT_TIMESTAMP, 1)`);
    }
    await connection.run("COMMIT");
  } catch (cause) {
    if (isProblem(cause)) throw cause;
    const where = location.dialect === "sqlite" ? location.file : "in DATABASE_URL";
    const why = messageOf(cause) || systemCodeOf(cause);
    throw new Problem("database", `Could not open the database ${where}: ${why}. Nothing in it was changed.`, {
      cause,
    });
  } finally {
    await connection?.close();
  }
}

function readMigrations(folder: string): Migration[] {
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /^\d+_\w+$/.test(name)).sort();
  const fileOf = (name: string) => path.join(folder, name, "migration.sql");
  if (names.length === 0 || !names.map(fileOf).every(existsSync))
    throw new Problem("database", `Migrations are missing from ${folder}. Reinstall flakeproof.`);
  return names.map((name) => {
    const sql = readFileSync(fileOf(name), "utf8");
    return { name, sql, checksum: hash("sha256", sql) };
  });
}

async function findPending(connection: Connection, migrations: Migration[]): Promise<Migration[]> {
  const applied = (await connection.rows(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations",
  )) as Migration[];
  for (const { name, checksum } of applied) {
    const known = migrations.find((migration) => migration.name === name);
    if (known?.checksum === checksum) continue;
    const why = known
      ? `Migration ${name} differs from the one that this database was made with. Reinstall flakeproof.`
      : `This database has migration ${name}, from a newer flakeproof or another program. Upgrade, or set another DATABASE_URL.`;
    throw new Problem("database", `${why} Nothing in the database was changed.`);
  }
  return migrations.filter((migration) => !applied.some(({ name }) => name === migration.name));
}

async function open(location: DatabaseLocation): Promise<Connection> {
  if (location.dialect === "postgresql") {
    const { default: pg } = await import("pg");
    const client = new pg.Client({ connectionString: location.url, connectionTimeoutMillis: 15_000 });
    await client.connect();
    return {
      run: (sql) => client.query(sql),
      rows: async (sql) => (await client.query(sql)).rows,
      share: async () => {},
      lock: () => client.query(`BEGIN; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`),
      close: () => client.end(),
    };
  }
  const { default: Sqlite } = await import("libsql");
  mkdirSync(path.dirname(location.file), { recursive: true });
  const file = new Sqlite(location.file);
  file.exec("PRAGMA busy_timeout = 60000");
  return {
    run: async (sql) => file.exec(sql),
    rows: async (sql) => file.prepare(sql).all(),
    // Switching to WAL does not wait on a busy database as other statements do.
    share: () =>
      pRetry(() => file.exec("PRAGMA journal_mode = WAL"), {
        minTimeout: 20,
        shouldRetry: ({ error }) => /locked|busy/i.test(error.message),
      }),
    // Migrations rebuild tables, and with foreign keys on, dropping the old one would cascade.
    lock: async () => file.exec("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE"),
    close: async () => {
      if (file.inTransaction) file.exec("ROLLBACK");
      file.close();
    },
  };
}

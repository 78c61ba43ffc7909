import { hash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { remedyFor } from "@/lib/base/database-fault";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { nameOfDatabase, openConnection, type Connection } from "./connection";
import { databaseLocation, type DatabaseLocation } from "./location";
import { tlsAdvice } from "./postgres-options";

/** Prisma's own bookkeeping table, so that its tools can read the history. */
export const CREATE_HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY, checksum VARCHAR(64) NOT NULL, finished_at TIMESTAMPTZ,
  migration_name VARCHAR(255) NOT NULL, logs TEXT, rolled_back_at TIMESTAMPTZ,
  started_at TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP, applied_steps_count INTEGER NOT NULL DEFAULT 0)`;

export interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

/** Brings `DATABASE_URL` up to date in one transaction. Prisma's own runner would need an engine download. */
export async function migrate(prismaFolder: string): Promise<void> {
  const location = databaseLocation();
  const migrations = readMigrations(prismaFolder, location);
  let connection: Connection | undefined;
  try {
    connection = await openConnection(location);
    // The usual case takes no lock, so a command starts at once beside a sync.
    const seen = await findApplied(connection, migrations).catch((error: unknown) =>
      isProblem(error) ? Promise.reject(error) : [],
    );
    // Only now, because it rewrites the file's header and a refused database is to stay as it was.
    await connection.share();
    if (seen.length === migrations.length) return;
    await connection.lock();
    await connection.run(CREATE_HISTORY);
    const applied = await findApplied(connection, migrations);
    await applyMigrations(
      connection,
      migrations.filter((migration) => !applied.includes(migration)),
    );
    await connection.run("COMMIT");
  } catch (cause) {
    if (isProblem(cause)) throw cause;
    const why = messageOf(cause) || systemCodeOf(cause);
    throw new Problem(
      "database",
      `Could not open ${nameOfDatabase(location)}: ${why}. Nothing in it was changed.${remedyFor(cause)}${tlsAdvice(cause)}`,
      {
        cause,
      },
    );
  } finally {
    await connection?.close();
  }
}

/** Oldest first. */
export function readMigrations(prismaFolder: string, { dialect }: DatabaseLocation): Migration[] {
  const folder = path.join(prismaFolder, dialect === "sqlite" ? "" : dialect, "migrations");
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /^\d+_\w+$/.test(name)).sort();
  const fileOf = (name: string) => path.join(folder, name, "migration.sql");
  if (names.length === 0 || !names.map(fileOf).every(existsSync))
    throw new Problem("database", `Migrations are missing from ${folder}. Reinstall flakeproof.`);
  return names.map((name) => {
    const sql = readFileSync(fileOf(name), "utf8");
    return { name, sql, checksum: hash("sha256", sql) };
  });
}

/** Those of `migrations` that the database has had. One that it has and they lack is refused. */
export async function findApplied(connection: Connection, migrations: readonly Migration[]): Promise<Migration[]> {
  const applied = await connection.rows<Omit<Migration, "sql">>(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations",
  );
  for (const { name, checksum } of applied) {
    const known = migrations.find((migration) => migration.name === name);
    if (known?.checksum === checksum) continue;
    const why = known
      ? `Migration ${name} differs from the one that this database was made with. Reinstall flakeproof.`
      : `This database has migration ${name}, from a newer flakeproof or another program. Upgrade, or set another DATABASE_URL.`;
    throw new Problem("database", `${why} Nothing in the database was changed.`);
  }
  return migrations.filter((migration) => applied.some(({ name }) => name === migration.name));
}

export async function applyMigrations(connection: Connection, migrations: readonly Migration[]): Promise<void> {
  for (const { name, sql, checksum } of migrations) {
    await connection.run(sql);
    await connection.run(`INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
      VALUES ('${randomUUID()}', '${checksum}', '${name}', CURRENT_TIMESTAMP, 1)`);
  }
}

import type { Readable } from "node:stream";
import { nameOfDatabase, openConnection, type Connection } from "@/lib/db/connection";
import { databaseLocation, type DatabaseLocation } from "@/lib/db/location";
import { applyMigrations, CREATE_HISTORY, findApplied, readMigrations, type Migration } from "@/lib/db/migrate";
import { remedyFor } from "@/lib/base/database-fault";
import { MIB } from "@/lib/base/limits";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { shorten } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";
import { totalOf, type BackupSummary } from "./backup";
import { isDamaged, replaceDamaged } from "./damaged-file";
import { quoted, type Dialect, type Table } from "./dialect";
import { BackupReader, type Heading } from "./format";
import { dialectOf, findCarriedTables, findOwnTables } from "./tables";

const BATCH = MIB / 4;

interface Backup {
  name: string;
  input: Readable;
}

/** `damagedFile` is where a damaged SQLite file that was in the way is kept. */
export async function restoreBackup(
  prismaFolder: string,
  backup: Backup,
  { force = false } = {},
): Promise<BackupSummary & { damagedFile?: string }> {
  const location = databaseLocation();
  const reader = new BackupReader(backup.name, backup.input);
  try {
    if (force && location.dialect === "sqlite" && (await isDamaged(location.file)))
      return await replaceDamaged(location.file, (file) =>
        restoreInto({ ...location, file }, prismaFolder, reader, force),
      );
    return await restoreInto(location, prismaFolder, reader, force);
  } finally {
    backup.input.destroy();
  }
}

/** In one transaction: makes the tables as they were when the backup was written, fills them, and migrates. */
async function restoreInto(location: DatabaseLocation, prismaFolder: string, reader: BackupReader, force: boolean) {
  const dialect = dialectOf(location);
  const migrations = readMigrations(prismaFolder, location);
  let db: Connection | undefined;
  try {
    const header = await reader.header();
    const unknown = header.migrations.find((had) => !migrations.some((migration) => migration.name === had));
    if (unknown) throw reader.tooNew(`migration ${shorten(unknown, 80)}, of release ${shorten(header.release, 20)}`);
    const earlier = migrations.filter((migration) => header.migrations.includes(migration.name));

    db = await openConnection(location);
    await db.lock();
    await db.run(CREATE_HISTORY);
    await clear(db, dialect, await findApplied(db, migrations), force);
    await applyMigrations(db, dialect.fillable(earlier));
    const rows = await load(db, dialect, await findCarriedTables(db, dialect, earlier), reader);
    await applyMigrations(
      db,
      migrations.filter((migration) => !earlier.includes(migration)),
    );
    await db.run("COMMIT");
    // The data is safe by now, whatever becomes of the upkeep.
    await dialect.settle(db).catch(() => {});
    return { createdAt: header.createdAt, rows };
  } catch (cause) {
    if (isProblem(cause)) throw cause;
    const why = messageOf(cause) || systemCodeOf(cause);
    throw new Problem(
      "database",
      `Could not restore into ${nameOfDatabase(location)}: ${why}. Nothing in it was changed.${remedyFor(cause)}`,
      { cause },
    );
  } finally {
    await db?.close();
  }
}

async function clear(db: Connection, dialect: Dialect, applied: readonly Migration[], force: boolean): Promise<void> {
  const tables = await findOwnTables(db, dialect, applied);
  if (tables.length === 0) return;
  await dialect.holdWriters(db, tables);
  const has = async (rows: string) => (await db.rows(`SELECT 1 FROM ${rows} LIMIT 1`)).length > 0;
  const refusal = (why: string) => new Problem("conflict", `${why} Nothing in the database was changed.`);
  for (const table of force ? [] : tables) {
    if (await has(quoted(table))) throw refusal("The database already holds data. Add --force to replace all of it.");
  }
  // A sync remembers row IDs, which would now be those of other tests.
  if (await has(`"Source" WHERE "syncingUntil" > '${toIso(Date.now())}'`))
    throw refusal(
      "A sync is writing to the database. Stop the server and any workers, wait half a minute, and try again.",
    );
  await dialect.drop(db, tables, applied);
  await db.run("DELETE FROM _prisma_migrations");
}

async function load(db: Connection, dialect: Dialect, tables: readonly Table[], reader: BackupReader) {
  const rows: BackupSummary["rows"] = {};
  await dialect.inAnyOrder(
    db,
    tables.map(({ name }) => name),
    async () => {
      let next = await reader.next();
      while (typeof next === "object" && "table" in next) {
        const heading = next;
        const table = asWritten(heading, tables);
        if (!table || table.name in rows)
          throw reader.damaged(`its table ${shorten(heading.table, 80)} does not fit its migrations`);
        const insert = db.prepare(dialect.insertRows(table));
        // A migration may have put rows there, which the backup has too.
        await db.run(`DELETE FROM ${quoted(table.name)}`);
        rows[table.name] = 0;
        do {
          const batch = [];
          for (let size = 0; size < BATCH && typeof (next = await reader.next()) === "string"; size += next.length)
            batch.push(next);
          await insert(`[${batch.join(",")}]`).catch(async (cause: unknown) => {
            // A damaged file is the likelier cause, and only its end can tell.
            await reader.drain();
            throw new Error(`a row of ${table.name} was refused (${messageOf(cause)})`, { cause });
          });
          rows[table.name]! += batch.length;
        } while (typeof next === "string");
        await dialect.continueIds(db, table, heading.lastId);
      }
      const isWhole =
        typeof next === "object" && next.rows === totalOf(rows) && tables.every(({ name }) => name in rows);
      if ((await reader.drain()) > 0 || !isWhole) throw reader.damaged("it does not hold the rows that it counts");
    },
  );
  return rows;
}

/** The table with its columns in the backup's order, which the other database need not share. */
function asWritten(heading: Heading, tables: readonly Table[]): Table | undefined {
  const table = tables.find(({ name }) => name === heading.table);
  const columns = heading.columns.flatMap(
    ({ name, kind }) => table?.columns.find((own) => own.name === name && own.kind === kind) ?? [],
  );
  return table && columns.length === heading.columns.length && new Set(columns).size === table.columns.length
    ? { ...table, columns }
    : undefined;
}

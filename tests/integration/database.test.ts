import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { database, disconnect, writeTransaction } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { freshDatabase, newDatabaseUrl, POSTGRES_SERVER, ROOT, temporaryFolder } from "../support/database";

const PRISMA = path.join(ROOT, "prisma");
const MIGRATIONS = POSTGRES_SERVER ? "postgresql/migrations" : "migrations";
const SHIPPED = readdirSync(path.join(PRISMA, MIGRATIONS)).filter((name) => /^\d/.test(name));

const query = async (sql) => (await database()).$queryRawUnsafe(sql);
const applied = async () =>
  (await query("SELECT migration_name AS name FROM _prisma_migrations ORDER BY 1")).map(({ name }) => name);
const settings = async () => (await query(`SELECT key FROM "Setting" ORDER BY 1`)).map(({ key }) => key);
const addSetting = (db, key) => db.setting.create({ data: { key, value: "0" } });

/** A copy of the shipped migrations, followed by one for each of `statements`. */
function withMigrations(...statements) {
  const folder = temporaryFolder();
  cpSync(PRISMA, folder, { recursive: true });
  statements.forEach((sql, index) => {
    const migration = path.join(folder, MIGRATIONS, `9000000000000${index}_later`);
    mkdirSync(migration);
    writeFileSync(path.join(migration, "migration.sql"), sql);
  });
  return folder;
}

/** Runs `work` in several processes, which all load first and then start together. Gives their exit codes. */
async function inProcesses(count, work) {
  const script = `
    import { disconnect, writeTransaction } from "./lib/db/client.ts";
    import { migrate } from "./lib/db/migrate.ts";
    await import("${POSTGRES_SERVER ? "pg" : "libsql"}");
    await new Promise((go) => process.once("message", go).send("ready"));
    ${work}
    await disconnect();
    process.disconnect();`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", script];
  const children = Array.from({ length: count }, () =>
    spawn(process.execPath, args, { cwd: ROOT, stdio: ["ignore", "inherit", "inherit", "ipc"] }),
  );
  const exits = children.map(async (child) => (await once(child, "exit"))[0]);
  await Promise.all(children.map((child, index) => Promise.race([once(child, "message"), exits[index]])));
  for (const child of children) if (child.connected) child.send("go");
  return Promise.all(exits);
}

describe("migrations", () => {
  test("are applied once when four processes start at the same moment", async () => {
    process.env.DATABASE_URL = await newDatabaseUrl();
    expect(await inProcesses(4, `await migrate("prisma");`)).toEqual([0, 0, 0, 0]);
    expect(await applied()).toEqual(SHIPPED);
  });

  const INSERT = `INSERT INTO "Setting" VALUES ('migrated', '')`;

  test("from a newer version are refused, and the database is left as it was", async () => {
    await freshDatabase();
    await migrate(withMigrations(INSERT));
    await expect(migrate(PRISMA)).rejects.toThrow(/90000000000000_later, from a newer flakeproof/);
    expect([await applied(), await settings()]).toEqual([[...SHIPPED, "90000000000000_later"], ["migrated"]]);
  });

  test.skipIf(POSTGRES_SERVER)("from a newer version leave every byte of the file, whatever its journal", async () => {
    const file = (await freshDatabase()).slice("file:".length);
    await migrate(withMigrations(INSERT));
    const copy = `${file}.copy`;
    await (await database()).$executeRawUnsafe(`VACUUM INTO '${copy}'`);
    const bytes = readFileSync(copy);
    process.env.DATABASE_URL = `file:${copy}`;
    await expect(migrate(PRISMA)).rejects.toThrow(/from a newer flakeproof/);
    expect(readFileSync(copy).equals(bytes)).toBe(true);
  });

  test.each([
    ["an empty folder", MIGRATIONS],
    ["no folder", "other"],
    ["a migration without its file", `${MIGRATIONS}/1_init`],
  ])("are not taken as applied when there is %s", async (_, made) => {
    process.env.DATABASE_URL = await newDatabaseUrl();
    const folder = temporaryFolder();
    mkdirSync(path.join(folder, made), { recursive: true });
    await expect(migrate(folder)).rejects.toThrow(/Migrations are missing from .*Reinstall/);
  });

  test("that were edited are refused, and later ones are not applied", async () => {
    await freshDatabase();
    const edited = withMigrations(INSERT);
    appendFileSync(path.join(edited, MIGRATIONS, SHIPPED[0], "migration.sql"), "-- edited\n");
    await expect(migrate(edited)).rejects.toThrow(`Migration ${SHIPPED[0]} differs`);
    expect([await applied(), await settings()]).toEqual([SHIPPED, []]);
  });

  test("are all undone if one fails", async () => {
    await freshDatabase();
    await expect(migrate(withMigrations(INSERT, "NOT SQL"))).rejects.toThrow(/Nothing in it was changed/);
    expect([await applied(), await settings()]).toEqual([SHIPPED, []]);
  });
});

describe("transactions", () => {
  test("roll back, without taking with them a write made beside them", async () => {
    await freshDatabase();
    let beside;
    const work = writeTransaction(async (db) => {
      await addSetting(db, "inside");
      beside = database().then((outside) => addSetting(outside, "beside"));
      await new Promise((resolve) => setTimeout(resolve, 50));
      throw new Error("Changed my mind.");
    });
    await expect(work).rejects.toThrow("Changed my mind.");
    await beside;
    expect(await settings()).toEqual(["beside"]);
  });

  test.skipIf(POSTGRES_SERVER)("whose commit fails leave the connection usable", async () => {
    await freshDatabase();
    const work = writeTransaction(async (db) => {
      await addSetting(db, "doomed");
      await db.$executeRawUnsafe("PRAGMA defer_foreign_keys = ON");
      await db.uploadPart.create({ data: { runId: 404, hash: "", report: new Uint8Array(1) } });
    });
    await expect(work).rejects.toThrow(/foreign/i);
    await writeTransaction((db) => addSetting(db, "next"));
    await disconnect();
    expect(await settings()).toEqual(["next"]);
  });

  test("that read and then write lose nothing across processes", async () => {
    await freshDatabase();
    await addSetting(await database(), "count");
    const increments = `
      for (let count = 0; count < 100; count++) await writeTransaction(async (db) => {
        const { value } = await db.setting.findFirst();
        await db.setting.updateMany({ data: { value: String(Number(value) + 1) } });
      });`;
    expect(await inProcesses(2, increments)).toEqual([0, 0]);
    expect(await query(`SELECT value FROM "Setting"`)).toEqual([{ value: "200" }]);
  });

  test.skipIf(!existsSync("/dev/fd"))("leave no files open", async () => {
    await freshDatabase();
    await writeTransaction((db) => addSetting(db, "first"));
    const before = readdirSync("/dev/fd").length;
    let most = 0;
    for (let count = 0; count < 200; count++) {
      await writeTransaction((db) => addSetting(db, String(count)));
      most = Math.max(most, readdirSync("/dev/fd").length);
    }
    expect(most).toBeLessThan(before + 10);
  });
});

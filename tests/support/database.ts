import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import pg from "pg";
import { afterAll } from "vitest";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";

export const ROOT = path.resolve(import.meta.dirname, "../..");

/** A PostgreSQL server on which tests may create databases. Without one they use SQLite. */
export const POSTGRES_SERVER = process.env.FLAKEPROOF_TEST_POSTGRES;

const cleanUps = [];
afterAll(async () => {
  await disconnect();
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

/** A folder that is removed when the test file ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "flakeproof-test-"));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function onServer(sql) {
  const client = new pg.Client(POSTGRES_SERVER);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** The URL of a database that holds nothing yet, not even tables. */
export async function newDatabaseUrl() {
  if (!POSTGRES_SERVER) return `file:${path.join(temporaryFolder(), "test.db")}`;
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await onServer(`CREATE DATABASE ${name}`);
  cleanUps.push(() => onServer(`DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(name, POSTGRES_SERVER).href;
}

/** Points this process, and any that it starts, at a new migrated database. */
export async function freshDatabase() {
  await disconnect();
  process.env.DATABASE_URL = await newDatabaseUrl();
  await migrate(path.join(ROOT, "prisma"));
  return process.env.DATABASE_URL;
}

import { randomUUID } from "node:crypto";
import pg from "pg";

/** A PostgreSQL server on which tests may create databases. Without one they use SQLite. */
export const POSTGRES_SERVER = process.env.FLAKEPROOF_TEST_POSTGRES;

async function onServer(sql) {
  const client = new pg.Client(POSTGRES_SERVER);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

export async function createDatabase(template = "template1") {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await onServer(`CREATE DATABASE ${name} TEMPLATE ${template}`);
  return { name, url: new URL(name, POSTGRES_SERVER).href, drop: () => onServer(`DROP DATABASE ${name} WITH (FORCE)`) };
}

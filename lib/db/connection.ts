import { mkdirSync } from "node:fs";
import path from "node:path";
import pRetry from "p-retry";
import type { DatabaseLocation } from "./location";
import { postgresOptions } from "./postgres-options";

const SCHEMA_LOCK = 460_137_000;
const ROWS_AT_ONCE = 100;

/** The driver without Prisma, for work on a database whose tables may not be this release's. */
export interface Connection {
  run(sql: string): Promise<unknown>;
  rows<Row>(sql: string): Promise<Row[]>;
  /** A result of any size, a few rows at a time. Needs a transaction. */
  stream<Row>(sql: string): AsyncIterable<Row>;
  /** A statement to run many times, with one value for `$1`. */
  prepare(sql: string): (value: string) => Promise<unknown>;
  /** Lets readers work beside a writer. */
  share(): Promise<unknown>;
  /** Begins a transaction that sees one moment, and keeps nobody waiting. */
  snapshot(): Promise<unknown>;
  /** Begins a transaction that keeps waiting all others that change the tables. */
  lock(): Promise<unknown>;
  /** Undoes whatever was not committed. */
  close(): Promise<unknown>;
}

export const openConnection = (location: DatabaseLocation): Promise<Connection> =>
  location.dialect === "postgresql" ? openPostgres(location.url) : openSqlite(location.file);

/** For messages. A URL is not repeated, since it may hold a password. */
export const nameOfDatabase = (location: DatabaseLocation): string =>
  `the database ${location.dialect === "sqlite" ? location.file : "in DATABASE_URL"}`;

async function openPostgres(url: string): Promise<Connection> {
  const { default: pg } = await import("pg");
  const client = new pg.Client(await postgresOptions(url));
  // A connection that is lost between queries fails the next one, and need not end the process.
  client.on("error", () => {});
  await client.connect();
  return {
    run: (sql) => client.query(sql),
    rows: async (sql) => (await client.query(sql)).rows,
    async *stream(sql) {
      await client.query(`DECLARE streamed NO SCROLL CURSOR FOR ${sql}`);
      for (let rows; (rows = (await client.query(`FETCH ${ROWS_AT_ONCE} FROM streamed`)).rows).length > 0;) yield* rows;
      await client.query("CLOSE streamed");
    },
    prepare: (sql) => (value) => client.query(sql, [value]),
    share: async () => {},
    snapshot: () => client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),
    lock: () => client.query(`BEGIN; SELECT pg_advisory_xact_lock(${SCHEMA_LOCK})`),
    close: () => client.end(),
  };
}

async function openSqlite(fileName: string): Promise<Connection> {
  const { default: Sqlite } = await import("libsql");
  mkdirSync(path.dirname(fileName), { recursive: true });
  const file = new Sqlite(fileName);
  file.exec("PRAGMA busy_timeout = 60000");
  return {
    run: async (sql) => file.exec(sql),
    rows: async (sql) => file.prepare(sql).all() as never,
    async *stream(sql) {
      yield* file.prepare(sql).iterate() as Iterable<never>;
    },
    prepare(sql) {
      const statement = file.prepare(sql.replaceAll("$1", "?1"));
      return async (value) => statement.run([value]);
    },
    // Switching to WAL does not wait on a busy database as other statements do.
    share: () =>
      pRetry(() => file.exec("PRAGMA journal_mode = WAL"), {
        minTimeout: 20,
        shouldRetry: ({ error }) => /locked|busy/i.test(error.message),
      }),
    snapshot: async () => file.exec("BEGIN"),
    // Migrations rebuild tables, and with foreign keys on, dropping the old one would cascade.
    lock: async () => file.exec("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE"),
    close: async () => {
      if (file.inTransaction) file.exec("ROLLBACK");
      file.close();
    },
  };
}

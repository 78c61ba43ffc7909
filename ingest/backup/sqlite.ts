import { literal, namesOf, quoted, type Column, type Dialect } from "./dialect";
import type { Kind } from "./format";

const KIND_OF_TYPE: Record<string, Kind> = {
  TEXT: "text",
  INTEGER: "integer",
  BIGINT: "integer",
  REAL: "real",
  BOOLEAN: "boolean",
  DATETIME: "time",
  JSONB: "json",
  BLOB: "bytes",
};

function toJson({ name, kind }: Column): string {
  const column = quoted(name);
  const written: Partial<Record<Kind, string>> = {
    // Left to itself, SQLite would write 15 digits.
    real: `json(quote(${column}))`,
    boolean: `json(iif(${column}, 'true', 'false'))`,
    time: `strftime('%Y-%m-%dT%H:%M:%fZ', ${column})`,
    json: `CAST(${column} AS TEXT)`,
    bytes: `hex(${column})`,
  };
  return written[kind] ? `iif(${column} IS NULL, NULL, ${written[kind]})` : column;
}

function fromJson({ kind }: Column, index: number): string {
  const value = `value->>${index}`;
  // Times are compared as text, so they must be spelled as Prisma spells them.
  if (kind === "time") return `replace(${value}, 'Z', '+00:00')`;
  return kind === "bytes" ? `unhex(${value})` : value;
}

export const sqlite: Dialect = {
  tableNames: async (db) =>
    (await db.rows<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'")).map(({ name }) => name),

  async columnsOf(db, table) {
    const columns = await db.rows<Column>(`SELECT name, type FROM pragma_table_info(${literal(table)})`);
    return columns.map(({ name, type }) => ({ name, type, kind: KIND_OF_TYPE[type] }));
  },

  selectRows: ({ name, columns }) =>
    `SELECT json_array(${columns.map(toJson).join(", ")}) AS line FROM ${quoted(name)}`,

  insertRows: ({ name, columns }) =>
    `INSERT INTO ${quoted(name)} (${namesOf(columns)}) SELECT ${columns.map(fromJson).join(", ")} FROM json_each($1)`,

  lastIdOf: async (db, { name }) =>
    (await db.rows<{ seq: number }>(`SELECT seq FROM sqlite_sequence WHERE name = ${literal(name)}`))[0]?.seq ?? 0,

  async continueIds(db, table, lastId) {
    if (lastId <= (await this.lastIdOf(db, table))) return;
    const name = literal(table.name);
    await db.run(
      `DELETE FROM sqlite_sequence WHERE name = ${name}; INSERT INTO sqlite_sequence VALUES (${name}, ${lastId})`,
    );
  },

  // The transaction holds the whole file already.
  holdWriters: async () => {},

  async drop(db, tables) {
    for (const table of tables) await db.run(`DROP TABLE ${quoted(table)}`);
  },

  fillable: (migrations) => [...migrations],

  async inAnyOrder(db, tables, load) {
    await load();
    for (const table of tables) {
      const [orphan] = await db.rows<{ parent: string }>(
        `SELECT parent FROM pragma_foreign_key_check(${literal(table)}) LIMIT 1`,
      );
      if (orphan) throw new Error(`a row of ${table} breaks its foreign key to ${orphan.parent}`);
    }
  },

  // The log has grown as large as the database.
  settle: (db) => db.run("PRAGMA wal_checkpoint(TRUNCATE)"),
};

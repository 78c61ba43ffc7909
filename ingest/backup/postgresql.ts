import type { Connection } from "@/lib/db/connection";
import { isMadeBy, literal, namesOf, quoted, type Column, type Dialect, type Table } from "./dialect";
import type { Kind } from "./format";

const KIND_OF_TYPE: Record<string, Kind> = {
  text: "text",
  integer: "integer",
  bigint: "integer",
  "double precision": "real",
  boolean: "boolean",
  "timestamp(3) without time zone": "time",
  jsonb: "json",
  bytea: "bytes",
};
const THIS_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

const oidOf = (table: string) => `${literal(quoted(table))}::regclass`;
const names = async (db: Connection, sql: string) => (await db.rows<{ name: string }>(sql)).map(({ name }) => name);

function toJson({ name, kind }: Column): string {
  if (kind === "time") return `to_char(${quoted(name)}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
  if (kind === "bytes") return `encode(${quoted(name)}, 'hex')`;
  return kind === "json" ? `${quoted(name)}::text` : quoted(name);
}

const fromJson = ({ kind, type }: Column, index: number) =>
  kind === "bytes" ? `decode(value->>${index}, 'hex')` : `(value->>${index})::${type}`;

async function sequenceOf(db: Connection, { name }: Table) {
  const [found] = await db.rows<{ column: string; sequence: string }>(
    `SELECT attname AS column, sequence FROM pg_attribute, pg_get_serial_sequence(${literal(quoted(name))}, attname) sequence
     WHERE attrelid = ${oidOf(name)} AND attnum > 0 AND NOT attisdropped AND sequence IS NOT NULL`,
  );
  return found;
}

export const postgresql: Dialect = {
  tableNames: (db) =>
    names(db, `SELECT relname AS name FROM pg_class WHERE relkind = 'r' AND relnamespace = ${THIS_SCHEMA}`),

  async columnsOf(db, table) {
    const columns = await db.rows<{ name: string; type: string; isEnum: boolean }>(
      `SELECT attname AS name, format_type(atttypid, atttypmod) AS type, typtype = 'e' AS "isEnum"
       FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
       WHERE attrelid = ${oidOf(table)} AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    );
    return columns.map(({ name, type, isEnum }) => ({ name, type, kind: isEnum ? "text" : KIND_OF_TYPE[type] }));
  },

  selectRows: ({ name, columns }) =>
    `SELECT json_build_array(${columns.map(toJson).join(", ")})::text AS line FROM ${quoted(name)}`,

  insertRows: ({ name, columns }) =>
    `INSERT INTO ${quoted(name)} (${namesOf(columns)})
     SELECT ${columns.map(fromJson).join(", ")} FROM jsonb_array_elements($1::jsonb)`,

  async lastIdOf(db, table) {
    const found = await sequenceOf(db, table);
    if (!found) return 0;
    const [row] = await db.rows<{ id: string }>(`SELECT last_value AS id FROM ${found.sequence} WHERE is_called`);
    return Number(row?.id ?? 0);
  },

  async continueIds(db, table, lastId) {
    const found = await sequenceOf(db, table);
    if (!found) return;
    await db.run(`SELECT setval(${literal(found.sequence)}, greatest(max(${quoted(found.column)}), ${lastId}))
      FROM ${quoted(table.name)} HAVING greatest(max(${quoted(found.column)}), ${lastId}) > 0`);
  },

  holdWriters: (db, tables) => db.run(`LOCK TABLE ${tables.map(quoted).join(", ")} IN EXCLUSIVE MODE`),

  async drop(db, tables, applied) {
    // Without CASCADE, so that someone's view of these tables stops the restore and is not lost.
    await db.run(`DROP TABLE ${tables.map(quoted).join(", ")}`);
    const enums = await names(
      db,
      `SELECT typname AS name FROM pg_type WHERE typtype = 'e' AND typnamespace = ${THIS_SCHEMA}`,
    );
    for (const name of enums) if (isMadeBy(applied, name)) await db.run(`DROP TYPE ${quoted(name)}`);
  },

  /** Before version 17, a value added to an enum cannot be used until it is committed, so the enum starts with it. */
  fillable(migrations) {
    const folded = migrations.map((migration) => ({ ...migration }));
    for (const [index, migration] of folded.entries()) {
      for (const [addition, type, value] of migration.sql.matchAll(/ALTER TYPE "(\w+)" ADD VALUE ('\w+');/g)) {
        // Prisma removes a value by making the enum again, with _new after its name.
        const creation = new RegExp(`CREATE TYPE "${type}(_new)?" AS ENUM \\([^)]*`);
        const creator = folded.slice(0, index + 1).findLast(({ sql }) => creation.test(sql))!;
        creator.sql = creator.sql.replace(creation, `$&, ${value}`);
        migration.sql = migration.sql.replace(addition, "");
      }
    }
    return folded;
  },

  async inAnyOrder(db, tables, load) {
    const keys = await db.rows<{ owner: string; name: string; definition: string }>(
      `SELECT conrelid::regclass::text AS owner, conname AS name, pg_get_constraintdef(oid) AS definition
       FROM pg_constraint WHERE contype = 'f' AND conrelid IN (${tables.map(oidOf).join(", ")})`,
    );
    for (const { owner, name } of keys) await db.run(`ALTER TABLE ${owner} DROP CONSTRAINT ${quoted(name)}`);
    await load();
    for (const { owner, name, definition } of keys)
      await db.run(`ALTER TABLE ${owner} ADD CONSTRAINT ${quoted(name)} ${definition}`);
  },

  // Until then the planner takes the tables to be empty.
  settle: (db) => db.run("ANALYZE"),
};

import { setImmediate as letOthersRun } from "node:timers/promises";
import { MIB } from "@/lib/base/limits";
import type { Database } from "@/lib/db/client";
import { databaseLocation } from "@/lib/db/location";
import { execute, timeInJson } from "@/lib/db/sql";
import type { Prisma } from "@/lib/generated/sqlite/client";

interface Tables {
  Job: Prisma.JobCreateManyInput;
  Run: Prisma.RunCreateManyInput;
  RunDetail: Prisma.RunDetailCreateManyInput;
  RunSettings: Prisma.RunSettingsCreateManyInput;
  Failure: Prisma.FailureCreateManyInput;
}

const TEXT_AT_ONCE = MIB / 4;

function cellOf(value: unknown, hexPrefix: string): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (value instanceof Date) return timeInJson(value);
  if (value instanceof Uint8Array)
    return hexPrefix + Buffer.from(value.buffer, value.byteOffset, value.length).toString("hex");
  return value ?? null;
}

/** As `createMany`, but the rows are bound as one JSON text, since Prisma spends far longer on each value than the
 * database does. The rows must all have the same keys, and a column of bytes may hold no null. */
export async function insertRows<Table extends keyof Tables>(
  db: Database,
  table: Table,
  rows: readonly Tables[Table][],
): Promise<void> {
  if (rows.length === 0) return;
  const isPostgres = databaseLocation().dialect === "postgresql";
  const columns = Object.keys(rows[0]!) as (keyof Tables[Table] & string)[];
  const names = columns.map((name) => `"${name}"`);
  const cells = columns.map((column, index) =>
    rows[0]![column] instanceof Uint8Array ? `unhex(value->>${index})` : `value->>${index}`,
  );
  const source = isPostgres
    ? `${names} FROM jsonb_populate_recordset(NULL::"${table}", $1::jsonb)`
    : `${cells} FROM json_each($1)`;
  const sql = `INSERT INTO "${table}" (${names}) SELECT ${source}`;
  const shapeOf = (row: Tables[Table]) =>
    isPostgres
      ? Object.fromEntries(columns.map((column) => [column, cellOf(row[column], "\\x")]))
      : columns.map((column) => cellOf(row[column], ""));

  for (let next = 0; next < rows.length;) {
    const texts: string[] = [];
    for (let size = 0; next < rows.length && size < TEXT_AT_ONCE; size += texts.at(-1)!.length)
      texts.push(JSON.stringify(shapeOf(rows[next++]!)));
    await execute(db, sql, `[${texts}]`);
    // The SQLite driver never waits, and frees a statement with its values only when the event loop turns.
    if (next < rows.length) await letOthersRun();
  }
}

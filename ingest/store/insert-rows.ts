import type { Database } from "@/lib/db/client";
import { select } from "@/lib/db/sql";
import type { Prisma } from "@/lib/generated/sqlite/client";

interface Tables {
  Run: Prisma.RunCreateManyInput;
  RunDetail: Prisma.RunDetailCreateManyInput;
  Failure: Prisma.FailureCreateManyInput;
}

const VALUES_AT_ONCE = 1000;

const isJson = (value: unknown) =>
  typeof value === "object" && value !== null && !(value instanceof Date || value instanceof Uint8Array);

/** As `createMany`, which compiles and keeps a plan for each number of rows, at a far greater cost in time and memory
 * than the insert itself. The rows must all have the same keys. Gives back the `returning` columns, in no order. */
export async function insertRows<Table extends keyof Tables, Returned extends keyof Tables[Table] & string = never>(
  db: Database,
  table: Table,
  rows: readonly Tables[Table][],
  returning: Returned[] = [],
): Promise<Record<Returned, unknown>[]> {
  if (rows.length === 0) return [];
  const columns = Object.keys(rows[0]!) as (keyof Tables[Table] & string)[];
  const quoted = (names: string[]) => names.map((name) => `"${name}"`).join();
  const ending = returning.length > 0 ? `RETURNING ${quoted(returning)}` : "";
  const rowsAtOnce = Math.floor(VALUES_AT_ONCE / columns.length);
  const returned: Record<Returned, unknown>[] = [];
  for (let start = 0; start < rows.length; start += rowsAtOnce) {
    const values: unknown[] = [];
    const bind = (value: unknown) => `$${values.push(isJson(value) ? JSON.stringify(value) : (value ?? null))}`;
    const tuples = rows
      .slice(start, start + rowsAtOnce)
      .map((row) => `(${columns.map((column) => bind(row[column]))})`);
    const sql = `INSERT INTO "${table}" (${quoted(columns)}) VALUES ${tuples} ${ending}`;
    returned.push(...(await select<Record<Returned, unknown>>(db, sql, ...values)));
  }
  return returned;
}

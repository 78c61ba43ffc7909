import type { Database } from "./client";
import { databaseLocation } from "./location";

const isPostgres = () => databaseLocation().dialect === "postgresql";

/** Values are always bound, as `$1`, `$2` and so on. Prisma's own fragments do not survive the server's bundling. */
const inDialect = (sql: string) => (isPostgres() ? sql : sql.replace(/\$(\d+)/g, "?$1"));

export const select = <Row>(db: Database, sql: string, ...values: unknown[]): Promise<Row[]> =>
  db.$queryRawUnsafe<Row[]>(inDialect(sql), ...values);

export const execute = (db: Database, sql: string, ...values: unknown[]): Promise<number> =>
  db.$executeRawUnsafe(inDialect(sql), ...values);

/** A table with one `value` for each element of a JSON array. One bound array is far quicker than a value per cell. */
export const jsonArrays = (parameter: string): string =>
  isPostgres() ? `jsonb_array_elements(${parameter}::jsonb)` : `json_each(${parameter})`;

/** A list for `IN`, from a JSON array of any length. */
export const jsonList = (parameter: string, type: "text" | "int"): string =>
  isPostgres()
    ? `(SELECT value::${type} FROM jsonb_array_elements_text(${parameter}::jsonb))`
    : `(SELECT value FROM json_each(${parameter}))`;

/** Case-sensitive on both databases, and with no wildcards. */
export const contains = (column: string, parameter: string): string =>
  `${isPostgres() ? "strpos" : "instr"}(${column}, ${parameter}) > 0`;

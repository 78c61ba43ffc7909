import { database, type Database } from "./client";
import { databaseLocation } from "./location";

const isPostgres = () => databaseLocation().dialect === "postgresql";

/** Values are always bound, as `$1`, `$2` and so on. Prisma's own fragments do not survive the server's bundling. */
const inDialect = (sql: string) => (isPostgres() ? sql : sql.replace(/\$(\d+)/g, "?$1"));

export const select = <Row>(db: Database, sql: string, ...values: unknown[]): Promise<Row[]> =>
  db.$queryRawUnsafe<Row[]>(inDialect(sql), ...values);

/** The rows of `SELECT columns FROM source` as one JSON text, in no order. The drivers take far longer over each cell
 * than `JSON.parse` does. */
export async function selectJson(columns: readonly string[], source: string, ...values: unknown[]): Promise<string> {
  const [all] = await select<{ json: string }>(
    await database(),
    `SELECT ${jsonRows(columns, source)} AS json`,
    ...values,
  );
  return all!.json;
}

/** The same as an expression, so that one query can hold several. */
export function jsonRows(columns: readonly string[], source: string): string {
  const rows = isPostgres()
    ? `coalesce(json_agg(json_build_array(${columns}))::text, '[]')`
    : `json_group_array(json_array(${columns}))`;
  return `(SELECT ${rows} FROM ${source})`;
}

/** Several `jsonRows` in one query, which costs far less than one each. */
export async function selectLists<Rows extends unknown[]>(db: Database, lists: string[], ...values: unknown[]) {
  const cells = lists.map((list, index) => `${list} AS list${index}`);
  const [row] = await select<Record<string, string>>(db, `SELECT ${cells}`, ...values);
  return lists.map((_, index): unknown => JSON.parse(row![`list${index}`]!)) as {
    [Index in keyof Rows]: Rows[Index][];
  };
}

/** A boolean comes as 0 or 1 from SQLite. */
export const selectArrays = async <Row extends unknown[]>(...query: Parameters<typeof selectJson>): Promise<Row[]> =>
  JSON.parse(await selectJson(...query)) as Row[];

/** For `selectJson`: a time as milliseconds since 1970, a JSON column as its text, and bytes in
 * hexadecimal. */
export const timeCell = (column: string): string =>
  `CAST(round(${isPostgres() ? `date_part('epoch', ${column})` : `unixepoch(${column}, 'subsec')`} * 1000) AS BIGINT)`;
export const textCell = (column: string): string => `CAST(${column} AS TEXT)`;
export const hexCell = (column: string): string => (isPostgres() ? `encode(${column}, 'hex')` : `hex(${column})`);

/** A WHERE clause and its values, from the conditions whose value is given. Each has a `?` where its value goes, or
 * one for each value of an array. */
export function where(conditions: Record<string, unknown>): [clause: string, ...values: unknown[]] {
  const values: unknown[] = [];
  const clauses = Object.entries(conditions).flatMap(([condition, value]) => {
    let index = 0;
    const bind = () => `$${values.push(Array.isArray(value) ? value[index++] : value)}`;
    return value === undefined ? [] : condition.replaceAll("?", bind);
  });
  return [`WHERE ${clauses.join(" AND ") || "true"}`, ...values];
}

export const startedIn = ({ from, to }: { from?: number; to?: number }) => ({
  "at >= ?": from === undefined ? undefined : new Date(from),
  "at <= ?": to === undefined ? undefined : new Date(to),
});

export const execute = (db: Database, sql: string, ...values: unknown[]): Promise<number> =>
  db.$executeRawUnsafe(inDialect(sql), ...values);

/** A table with one `value` for each element of a JSON array. One bound array is far quicker than a value per cell. */
export const jsonArrays = (parameter: string): string =>
  isPostgres() ? `jsonb_array_elements(${parameter}::jsonb)` : `json_each(${parameter})`;

/** A time for a JSON parameter, written as Prisma stores it in SQLite, where times compare as text. */
export const timeInJson = (time: Date): string => time.toISOString().replace("Z", "+00:00");

/** A cell of `jsonArrays` as a column's type. SQLite keeps both of these as text. */
export const castCell = (cell: string, type: "timestamp" | "jsonb" | '"JobType"'): string =>
  isPostgres() ? `(${cell})::${type}` : cell;

/** A list for `IN`, from a JSON array of any length. */
export const jsonList = (parameter: string, type: "text" | "int"): string =>
  isPostgres()
    ? `(SELECT value::${type} FROM jsonb_array_elements_text(${parameter}::jsonb))`
    : `(SELECT value FROM json_each(${parameter}))`;

/** Text that compares by its bytes, as JavaScript's does, whatever the database's locale. */
export const bytewise = (text: string): string => (isPostgres() ? `${text} COLLATE "C"` : text);

/** Case-sensitive on both databases, and with no wildcards. */
export const contains = (column: string, parameter: string): string =>
  `${isPostgres() ? "strpos" : "instr"}(${column}, ${parameter}) > 0`;

/** In any case of ASCII's letters, which is all that SQLite knows and far quicker in PostgreSQL.
 * The parameter comes from `likePattern`. */
export const isLike = (column: string, parameter: string): string =>
  `${column} ${isPostgres() ? 'COLLATE "C" ILIKE' : "LIKE"} ${parameter} ESCAPE '!'`;
export const likePattern = (words: string): string => `%${words.replace(/[!%_]/g, "!$&")}%`;

import type { Connection } from "@/lib/db/connection";
import type { Migration } from "@/lib/db/migrate";
import type { Kind } from "./format";

export interface Column {
  name: string;
  /** As the database spells it. */
  type: string;
  kind: Kind;
}

export interface Table {
  name: string;
  columns: Column[];
}

/** What a backup needs of a database, where the two differ. Rows become JSON and back inside the database. */
export interface Dialect {
  tableNames(db: Connection): Promise<string[]>;
  /** A type that a backup cannot carry has no `kind`. */
  columnsOf(db: Connection, table: string): Promise<(Omit<Column, "kind"> & { kind?: Kind })[]>;
  /** Gives each row as a JSON array, named `line`. */
  selectRows(table: Table): string;
  /** Takes an array of such arrays as `$1`. */
  insertRows(table: Table): string;
  lastIdOf(db: Connection, table: Table): Promise<number>;
  /** Makes the table's next ID higher than `lastId` and than any that it holds. */
  continueIds(db: Connection, table: Table, lastId: number): Promise<void>;
  holdWriters(db: Connection, tables: readonly string[]): Promise<unknown>;
  /** Removes these tables, and whatever else the migrations made. */
  drop(db: Connection, tables: readonly string[], applied: readonly Migration[]): Promise<void>;
  /** The migrations in a form whose tables can be filled in the transaction that makes them. */
  fillable(migrations: readonly Migration[]): Migration[];
  /** Lets `load` fill the tables in any order, and checks their references afterwards. */
  inAnyOrder(db: Connection, tables: readonly string[], load: () => Promise<void>): Promise<void>;
  /** Upkeep after a commit that replaced every row. */
  settle(db: Connection): Promise<unknown>;
}

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const namesOf = (columns: readonly Column[]): string => columns.map(({ name }) => quoted(name)).join(", ");

/** Whether a migration made this table or type. The database may hold another program's too. */
export const isMadeBy = (migrations: readonly Migration[], name: string): boolean =>
  migrations.some(({ sql }) =>
    [...sql.matchAll(/(?:CREATE (?:TABLE|TYPE)(?: IF NOT EXISTS)?|RENAME TO) "([^"]+)"/g)].some(
      ([, made]) => made === name,
    ),
  );

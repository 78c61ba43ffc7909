import type { Connection } from "@/lib/db/connection";
import type { DatabaseLocation } from "@/lib/db/location";
import type { Migration } from "@/lib/db/migrate";
import { isMadeBy, type Dialect, type Table } from "./dialect";
import { postgresql } from "./postgresql";
import { sqlite } from "./sqlite";

/** A lease belongs to a running process, which a restored database does not have. */
const NOT_CARRIED = ["Lease"];

export const dialectOf = ({ dialect }: DatabaseLocation): Dialect => ({ sqlite, postgresql })[dialect];

export async function findOwnTables(
  db: Connection,
  dialect: Dialect,
  applied: readonly Migration[],
): Promise<string[]> {
  return (await dialect.tableNames(db)).filter((name) => isMadeBy(applied, name)).sort();
}

/** The tables that a backup holds, as the database itself describes them. */
export async function findCarriedTables(
  db: Connection,
  dialect: Dialect,
  applied: readonly Migration[],
): Promise<Table[]> {
  const tables = [];
  for (const table of await findOwnTables(db, dialect, applied)) {
    if (NOT_CARRIED.includes(table)) continue;
    const columns = (await dialect.columnsOf(db, table)).map(({ name, type, kind }) => {
      if (!kind) throw new Error(`a backup cannot carry ${table}.${name}, of type ${type}`);
      return { name, type, kind };
    });
    tables.push({ name: table, columns });
  }
  return tables;
}

import type { Change } from "@/lib/config";
import { database, writeTransaction } from "./client";

/** Those declared through the API, newest first. */
export async function findDeclaredChanges(): Promise<Change[]> {
  const rows = await (await database()).declaredChange.findMany({ orderBy: [{ declaredAt: "desc" }, { id: "asc" }] });
  return rows.map(({ definition }) => ({ ...(definition as Change), origin: "api" }));
}

/** Returns whether it is new. */
export function saveDeclaredChange({ origin, ...definition }: Change): Promise<boolean> {
  const { id } = definition;
  return writeTransaction(async (db) => {
    const { count } = await db.declaredChange.updateMany({ where: { id }, data: { definition } });
    if (count === 0) await db.declaredChange.create({ data: { id, definition, declaredAt: new Date() } });
    return count === 0;
  });
}

/** Returns whether there was one. */
export async function deleteDeclaredChange(id: string): Promise<boolean> {
  return (await writeTransaction((db) => db.declaredChange.deleteMany({ where: { id } }))).count > 0;
}

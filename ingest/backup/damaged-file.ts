import { existsSync, renameSync, rmSync } from "node:fs";
import { faultOf } from "@/lib/base/database-fault";
import { toIso } from "@/lib/base/time";
import { openConnection, type Connection } from "@/lib/db/connection";

/** An SQLite database is a file and two that go with it. */
const SUFFIXES = ["", "-wal", "-shm"];

export async function isDamaged(file: string): Promise<boolean> {
  if (!existsSync(file)) return false;
  let db: Connection | undefined;
  try {
    db = await openConnection({ dialect: "sqlite", file });
    const [first] = await db.rows<{ quick_check: string }>("PRAGMA quick_check(1)");
    return first?.quick_check !== "ok";
  } catch (error) {
    return faultOf(error) === "damaged";
  } finally {
    await db?.close();
  }
}

/** Has `fill` make a new database, which takes the damaged one's place only once it is whole. The damaged one is kept,
 * since it may hold runs that the backup lacks. */
export async function replaceDamaged<T>(file: string, fill: (newFile: string) => Promise<T>) {
  const stamp = toIso(Date.now()).replace(/\D/g, "");
  const [newFile, damagedFile] = [`${file}.restoring-${stamp}`, `${file}.damaged-${stamp}`];
  const move = (from: string, to: string) =>
    SUFFIXES.forEach((suffix) => existsSync(from + suffix) && renameSync(from + suffix, to + suffix));
  try {
    const result = await fill(newFile);
    move(file, damagedFile);
    move(newFile, file);
    return { ...result, damagedFile };
  } finally {
    for (const suffix of SUFFIXES) rmSync(newFile + suffix, { force: true });
  }
}

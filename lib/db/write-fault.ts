import { accessSync, constants, statfsSync } from "node:fs";
import type { Fault } from "@/lib/base/database-fault";
import { MIB } from "@/lib/base/limits";
import { MINUTE } from "@/lib/base/time";
import { database, lastRefusal } from "./client";
import { databaseLocation } from "./location";

/** A server that is sent nothing more would otherwise report a fault long after it was mended. */
const REMEMBERED = 10 * MINUTE;

/** Why the database cannot be written, as far as that can be told without writing. */
export async function findWriteFault(now: number): Promise<Fault | null> {
  const refusal = lastRefusal();
  if (refusal && now - refusal.at < REMEMBERED) return refusal.fault;
  const location = databaseLocation();
  if (location.dialect === "postgresql") {
    const db = await database();
    const [row] = await db.$queryRaw<{ setting: string }[]>`SELECT current_setting('transaction_read_only') AS setting`;
    return row?.setting === "on" ? "readOnly" : null;
  }
  return findFileFault(location.file);
}

export function findFileFault(file: string): Fault | null {
  try {
    accessSync(/* turbopackIgnore: true */ file, constants.W_OK);
  } catch {
    return "readOnly";
  }
  const { blocks, bavail, bsize } = statfsSync(/* turbopackIgnore: true */ file);
  // Some network file systems report no size at all.
  return blocks > 0 && bavail * bsize < MIB ? "full" : null;
}

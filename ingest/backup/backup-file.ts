import { randomUUID } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { databaseLocation } from "@/lib/db/location";
import { messageOf, Problem } from "@/lib/base/problem";
import { writeBackup, type BackupSummary } from "./backup";

/** The file gets its name only once it is whole and on the disk. */
export async function backUpToFile(
  prismaFolder: string,
  file: string,
  { force = false, signal }: { force?: boolean; signal?: AbortSignal } = {},
): Promise<BackupSummary> {
  const refuse = (cause: unknown) =>
    Promise.reject(
      new Problem("conflict", `Could not write ${file}: ${messageOf(cause)}. No backup was made.`, { cause }),
    );
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  requireReplaceable(file, force);
  // The failure text of a private bucket is in it.
  const handle = await open(partial, "wx", 0o600).catch(refuse);
  try {
    const summary = await writeBackup(prismaFolder, handle.createWriteStream({ flush: true }), signal);
    requireReplaceable(file, force);
    await rename(partial, file).catch(refuse);
    return summary;
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}

function requireReplaceable(file: string, force: boolean): void {
  if (!existsSync(file)) return;
  if (!statSync(file).isFile())
    throw new Problem("bad-input", `${file} is not a plain file. Name one, or - for standard output.`);
  const location = databaseLocation();
  const own = location.dialect === "sqlite" && existsSync(location.file) && realpathSync(location.file);
  if (own === realpathSync(file).replace(/-(wal|shm)$/, ""))
    throw new Problem("bad-input", `${file} is the database itself. Name another file.`);
  if (!force)
    throw new Problem("bad-input", `${file} already exists, and was left as it is. Add --force to replace it.`);
}

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { inject } from "vitest";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { PACKAGE_ROOT as ROOT } from "./package-root";
import { createDatabase, POSTGRES_SERVER } from "./postgres-server";
import { atEndOf } from "./process-state";

export { POSTGRES_SERVER, ROOT };

/** A folder that is removed when the test file ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "flakeproof-test-"));
  atEndOf("file", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The URL of a database that holds nothing yet, not even tables, unless it is a copy of PostgreSQL's `template`. */
export async function newDatabaseUrl(template?) {
  if (!POSTGRES_SERVER) return `file:${path.join(temporaryFolder(), "test.db")}`;
  const { url, drop } = await createDatabase(template);
  atEndOf("file", drop);
  return url;
}

/** Points this process, and any that it starts, at a new migrated database. */
export async function freshDatabase() {
  await disconnect();
  process.env.DATABASE_URL = await newDatabaseUrl(inject("template"));
  if (!POSTGRES_SERVER) await migrate(path.join(ROOT, "prisma"));
  return process.env.DATABASE_URL;
}

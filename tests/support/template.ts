// Vitest's global setup. On PostgreSQL, copying a migrated database is several times quicker than migrating one.
import path from "node:path";
import { migrate } from "@/lib/db/migrate";
import { PACKAGE_ROOT } from "./package-root";
import { createDatabase, POSTGRES_SERVER } from "./postgres-server";

export async function setup(project) {
  if (!POSTGRES_SERVER) return;
  const { name, url, drop } = await createDatabase();
  process.env.DATABASE_URL = url;
  await migrate(path.join(PACKAGE_ROOT, "prisma"));
  delete process.env.DATABASE_URL;
  project.provide("template", name);
  return drop;
}

import path from "node:path";
import { loadConfig, type Config } from "@/lib/config";
import { migrate } from "@/lib/db/migrate";
import { parseAddress } from "@/ingest/sources/address";
import { PACKAGE_ROOT } from "@/lib/base/package-root";

/** Checks the config first, so that a wrong call leaves no database behind. */
export async function setUp(): Promise<Config> {
  const config = loadConfig();
  await migrate(path.join(PACKAGE_ROOT, "prisma"));
  return config;
}

/** For a command that keeps running: it logs, and refuses at once a source that it could never sync. */
export async function setUpService(): Promise<Config> {
  (await import("@/lib/base/log")).startLogging();
  const { sources } = loadConfig();
  for (const { url } of sources) parseAddress(url, sources);
  return setUp();
}

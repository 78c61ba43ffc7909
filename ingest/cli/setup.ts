import path from "node:path";
import { loadConfig, type Config } from "@/lib/config";
import { migrate } from "@/lib/db/migrate";
import { parseAddress } from "../sources/address";

/** The CLI is bundled into dist/, one level below. */
export const PACKAGE_ROOT = path.resolve(import.meta.dirname, "..");

/** Checks the config first, so that a wrong call leaves no database behind. */
export async function setUp(): Promise<Config> {
  const config = loadConfig();
  await migrate(path.join(PACKAGE_ROOT, "prisma"));
  return config;
}

/** For a command that keeps running: it logs, and refuses at once a source that it could never sync. */
export async function setUpService(): Promise<Config> {
  (await import("../server/log")).startLogging();
  const { sources } = loadConfig();
  for (const { url } of sources) parseAddress(url, sources);
  return setUp();
}

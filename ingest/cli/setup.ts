import path from "node:path";
import { loadConfig, type Config } from "@/lib/config";
import { migrate } from "@/lib/db/migrate";

/** The CLI is bundled into dist/, one level below. */
export const PACKAGE_ROOT = path.resolve(import.meta.dirname, "..");

/** Checks the config first, so that a wrong call leaves no database behind. */
export async function setUp(): Promise<Config> {
  const config = loadConfig();
  await migrate(path.join(PACKAGE_ROOT, "prisma"));
  return config;
}

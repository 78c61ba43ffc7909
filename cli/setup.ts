import path from "node:path";
import { CONFIG_FILE, loadConfig, type Config } from "@/lib/config";
import { migrate } from "@/lib/db/migrate";
import { sourceAt } from "@/ingest/sources/address";
import { applyRules } from "@/ingest/derive/tidy";
import { configForDatabase } from "@/ingest/sync/built-in";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { isProblem } from "@/lib/base/problem";
import { tellTroubles } from "./terminal";

export const NOT_BUILT_INS =
  `There is no ${CONFIG_FILE} here, and the built-in config did not make this database, so it adds nothing to it. ` +
  'Set FLAKEPROOF_CONFIG to the project\'s config, or write one with "flakeproof init".';

/** Checks the config first, so that a wrong call leaves no database behind. It changes no stored run. */
export async function openDatabase(): Promise<Config> {
  loadConfig();
  await migrate(path.join(PACKAGE_ROOT, "prisma"));
  return configForDatabase();
}

/** Opens the database, and applies the config's aliases and error names to its runs. */
export async function setUp(): Promise<Config> {
  const config = await openDatabase();
  await applyRules(config).catch((error: unknown) => {
    // A database that takes no writes can still be read.
    if (!isProblem(error, "database")) throw error;
    tellTroubles({ warnings: [`Stored runs may not follow the config's aliases and errors. ${error.message}`] });
  });
  return config;
}

/** For a command that keeps running: it logs, and refuses at once a source that it could never sync. */
export async function setUpService(): Promise<Config> {
  const { log, startLogging } = await import("@/lib/base/log");
  startLogging();
  const { sources } = loadConfig();
  for (const { url } of sources) sourceAt(url, sources);
  const config = await setUp();
  if (config.isBuiltIn && config.sources.length === 0) log.info(NOT_BUILT_INS);
  return config;
}

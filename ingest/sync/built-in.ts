import { aliasedMatcher, loadConfig, type Config } from "@/lib/config";
import { BUILT_IN_JOBS } from "@/lib/config/default";
import { allowBuiltIn } from "@/lib/config/load";
import { database, writeTransaction } from "@/lib/db/client";
import { findRecordedRules } from "@/lib/db/derived/state";
import { readSetting, writeSetting } from "@/lib/db/settings";

/** The setting that says that the built-in config was the last to sync this database. */
const SYNCED_BY_BUILT_IN = "syncedByBuiltIn";

/** The config in force for this database. With no file, the built-in one serves only a database that is empty or its
 * own. Any other gets a config with no source and no change, so that no other project's runs are added to it. */
export async function configForDatabase(): Promise<Config> {
  if (loadConfig().isBuiltIn) allowBuiltIn(await isOpenToBuiltIn());
  return loadConfig();
}

async function isOpenToBuiltIn(): Promise<boolean> {
  const db = await database();
  const jobs = await db.job.findMany({ select: { name: true, source: true } });
  if (jobs.length === 0) return true;
  const isOwn = aliasedMatcher(BUILT_IN_JOBS, { aliases: {} });
  if (!jobs.some(({ name }) => isOwn(name))) return false;
  if ((await readSetting(db, SYNCED_BY_BUILT_IN)) === "true") return true;
  // An import, or a release that kept no record, is known by what it left.
  return !(await findRecordedRules(db)) && jobs.every(({ name, source }) => source === null || isOwn(name));
}

/** Call it before a sync. A config file takes the database over, even one that the built-in config made. */
export async function recordSyncingConfig({ isBuiltIn, sources }: Config): Promise<void> {
  const isOwn = Boolean(isBuiltIn) && sources.length > 0;
  if (isOwn !== ((await readSetting(await database(), SYNCED_BY_BUILT_IN)) === "true"))
    await writeTransaction((db) => writeSetting(db, SYNCED_BY_BUILT_IN, String(isOwn)));
}

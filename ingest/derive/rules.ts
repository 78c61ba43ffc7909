import { shortHash } from "@/lib/base/hash";
import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { DERIVED_WITH, findRecordedRules, GROUPED_BY, rulesAsText, type Rules } from "@/lib/db/derived/state";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { ERROR_RULES_VERSION } from "@/lib/domain/failure/describe-error";

/** All that the first release kept of the config's error names: their hash, then a failure's ID. */
const RELEASED_NAMES = "failuresGroupedUpTo";

export const groupingOf = ({ errors }: Rules): string =>
  shortHash([ERROR_RULES_VERSION, errors.map(({ name, pattern }) => [name, pattern])]);

/** Records a config file's rules, by which every process then names new failures. If stored failures were grouped by
 * other rules, the same transaction marks them all as due. Nothing is written if nothing has changed. */
export async function recordRules(config: Config): Promise<void> {
  const db = await database();
  if (config.isBuiltIn && (await hasUnknownNames())) return;
  const [text, grouping] = [rulesAsText(config), groupingOf(config)];
  const isRecorded = config.isBuiltIn || (await readSetting(db, DERIVED_WITH)) === text;
  const grouped = await readSetting(db, GROUPED_BY);
  // An older version of flakeproof may still be writing to the same database.
  const outdated = { rulesVersion: { lt: ERROR_RULES_VERSION }, failures: { some: {} } };
  const isDue =
    grouped?.split(" ")[0] !== grouping ||
    (grouped === grouping && (await db.errorGroup.findFirst({ where: outdated, select: { id: true } })) !== null);
  if (isRecorded && !isDue) return;
  await writeTransaction(async (tx) => {
    if (!config.isBuiltIn) await writeSetting(tx, DERIVED_WITH, text);
    if (isDue) await writeSetting(tx, GROUPED_BY, `${grouping} 0`);
  });
}

/** Failures were named by a config that was not recorded, so only a process that has the file can group them again. */
async function hasUnknownNames(): Promise<boolean> {
  const db = await database();
  if (await findRecordedRules(db)) return false;
  const names = (await readSetting(db, RELEASED_NAMES))?.split(" ")[0];
  return names !== undefined && names !== shortHash([]);
}

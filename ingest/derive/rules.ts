import { shortHash } from "@/lib/base/hash";
import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { DERIVED_WITH, GROUPED_BY, rulesAsText, type Rules } from "@/lib/db/derived/state";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { ERROR_RULES_VERSION } from "@/lib/domain/failure/describe-error";

export const groupingOf = ({ errors }: Rules): string =>
  shortHash([ERROR_RULES_VERSION, errors.map(({ name, pattern }) => [name, pattern])]);

/** Records a config file's rules, by which every process then names new failures. If stored failures were grouped by
 * other rules, the same transaction marks them all as due. Nothing is written if nothing has changed. */
export async function recordRules(config: Config): Promise<void> {
  const db = await database();
  const [text, grouping] = [rulesAsText(config), groupingOf(config)];
  const isRecorded = config.isBuiltIn || (await readSetting(db, DERIVED_WITH)) === text;
  const grouped = await readSetting(db, GROUPED_BY);
  // A migration writes this where failures have names that only the config file knows.
  if (config.isBuiltIn && grouped === "unrecorded") return;
  // Masking marks an error as outdated when it alters the title.
  const outdated = { rulesVersion: { lt: ERROR_RULES_VERSION }, failures: { some: {} } };
  const isDue =
    grouped?.split(" ")[0] !== grouping ||
    (grouped === grouping && (await db.storedError.findFirst({ where: outdated, select: { id: true } })) !== null);
  if (isRecorded && !isDue) return;
  await writeTransaction(async (tx) => {
    if (!config.isBuiltIn) await writeSetting(tx, DERIVED_WITH, text);
    if (isDue) await writeSetting(tx, GROUPED_BY, `${grouping} 0`);
  });
}

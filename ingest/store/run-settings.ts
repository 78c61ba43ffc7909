import { shortHash } from "@/lib/base/hash";
import type { Database } from "@/lib/db/client";
import { isVersion } from "@/lib/domain/run/settings";
import { insertRows } from "./insert-rows";
import type { SavedRun } from "./run-details";

/** Stores runs' settings: the versions with each run, and the rest once for all the runs that share them. */
export async function saveSettings(db: Database, runs: readonly SavedRun[]): Promise<void> {
  const lists = new Map<string, Record<string, string>>();
  const rows = runs.flatMap(({ runId, record: { settings } }) => {
    if (!settings) return [];
    const part = (ofVersions: boolean) =>
      Object.fromEntries(Object.entries(settings).filter(([name]) => isVersion(name) === ofVersions));
    const [shared, listHash] = [part(false), shortHash(part(false))];
    lists.set(listHash, shared);
    return { runId, listHash, versions: part(true) };
  });
  if (rows.length === 0) return;
  const known = await db.settingList.findMany({ where: { hash: { in: [...lists.keys()] } }, select: { hash: true } });
  for (const { hash } of known) lists.delete(hash);
  if (lists.size > 0)
    await db.settingList.createMany({ data: [...lists].map(([hash, settings]) => ({ hash, settings })) });
  await insertRows(db, "RunSettings", rows);
}

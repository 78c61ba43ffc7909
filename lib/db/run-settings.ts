import type { Settings } from "@/lib/domain/run/settings";
import { database, inChunks } from "./client";

/** By run ID. A run whose source told of none is absent. */
export async function findRunSettings(runIds: readonly number[]): Promise<Map<number, Settings>> {
  const db = await database();
  const rows = await inChunks(runIds, (some) =>
    db.runSettings.findMany({ where: { runId: { in: some } }, include: { list: true } }),
  );
  return new Map(
    rows.map(({ runId, list, versions }) => [runId, { ...(list.settings as Settings), ...(versions as Settings) }]),
  );
}

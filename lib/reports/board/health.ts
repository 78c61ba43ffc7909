import type { Context } from "@/lib/config/context";
import type { Health } from "@/lib/contracts/health";
import { findSources } from "@/lib/db/jobs";
import { findWriteFault } from "@/lib/db/write-fault";
import { FAULTS } from "@/lib/base/database-fault";
import { distinct } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";

export async function getHealth({ config, configError = null, now }: Context): Promise<Health> {
  const stored = new Map((await findSources()).map((source) => [source.url, source]));
  const fault = await findWriteFault(now);
  const configured = config.sources;
  const sources = distinct([...configured.map(({ url }) => url), ...stored.keys()]).map((url) => {
    const source = stored.get(url);
    const syncing = (source?.syncingUntil?.getTime() ?? 0) > now;
    return {
      url,
      configured: configured.some((entry) => entry.url === url),
      syncing,
      silentSince: syncing ? toIso(source?.silentSince) : null,
      runsDone: source?.runsDone ?? 0,
      runsFound: source?.runsFound ?? 0,
      lastAttemptAt: toIso(source?.lastAttemptAt),
      lastSyncAt: toIso(source?.lastSyncAt),
      lastError: source?.lastError ?? null,
    };
  });
  return {
    status: fault ? "degraded" : "ok",
    databaseError: fault ? FAULTS[fault] : null,
    synthetic: configured.some(({ synthetic }) => synthetic),
    configError,
    sources,
  };
}

import { loadConfig, type SourceConfig } from "@/lib/config";
import type { Health } from "@/lib/contracts/health";
import { findSources } from "@/lib/db/jobs";
import { distinct } from "@/lib/base/collections";
import { isProblem } from "@/lib/base/problem";
import { toIso } from "@/lib/base/time";

export async function getHealth(): Promise<Health> {
  const stored = new Map((await findSources()).map((source) => [source.url, source]));
  const { configured, configError } = configuredSources();
  const sources = distinct([...configured.map(({ url }) => url), ...stored.keys()]).map((url) => {
    const source = stored.get(url);
    return {
      url,
      configured: configured.some((entry) => entry.url === url),
      syncing: (source?.syncingUntil?.getTime() ?? 0) > Date.now(),
      runsDone: source?.runsDone ?? 0,
      runsFound: source?.runsFound ?? 0,
      lastAttemptAt: toIso(source?.lastAttemptAt),
      lastSyncAt: toIso(source?.lastSyncAt),
      lastError: source?.lastError ?? null,
    };
  });
  return { status: "ok", synthetic: configured.some(({ synthetic }) => synthetic), configError, sources };
}

/** The config can be broken by an edit while the server runs, and health is where that shows. */
function configuredSources(): { configured: SourceConfig[]; configError: string | null } {
  try {
    return { configured: loadConfig().sources, configError: null };
  } catch (error) {
    if (!isProblem(error)) throw error;
    return { configured: [], configError: error.message };
  }
}

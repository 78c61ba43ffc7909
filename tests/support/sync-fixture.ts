import { onTestFinished, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { freshDatabase, temporaryFolder } from "./database";
import { storedRuns } from "./database-dump";
import { startGcs } from "./gcs-stand-in";
import { prowBucket } from "./prow-bucket";

/** For one test: an empty database, an empty bucket `gs://ci`, and a stand-in that serves it. */
export async function syncFixture(gcsOptions = {}) {
  await freshDatabase();
  const root = temporaryFolder();
  const bucket = prowBucket(root, "ci");
  const gcs = await startGcs({ root, ...gcsOptions });
  vi.stubEnv("STORAGE_EMULATOR_HOST", gcs.url);
  onTestFinished(async () => {
    vi.useRealTimers();
    await gcs.close();
  });

  /** Syncs `gs://ci`, or what the source's keys say. Afterwards `gcs.requests` holds this sync's requests alone. */
  function sync({ full, http, config: rest = {}, ...source } = {}) {
    gcs.requests.length = 0;
    const sources = [{ url: bucket.url, ...source }, ...(rest.sources ?? [])];
    const config = parseConfig(JSON.stringify({ ...rest, sources }), "test.yaml");
    return syncSources(config.sources.slice(0, 1), config, { full, http: { firstRetryDelay: 1, ...http } });
  }
  const downloads = () => gcs.requests.filter(({ kind }) => kind === "read").map(({ name }) => name);
  return { root, bucket, gcs, sync, downloads };
}

/** Stops the clock at a time. Timers keep running. */
export function setNow(time) {
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.setSystemTime(new Date(time));
}

/** A time in March 2026, which is long enough ago for its runs to have settled. */
export const march = (day, clock = "12:00") => `2026-03-${String(day).padStart(2, "0")}T${clock}:00Z`;

export const storedPaths = async () => (await storedRuns()).map(({ path }) => path).sort();
export const pathsOf = (...runs) => runs.map(({ path }) => path).sort();

import { expect, onTestFinished, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { freshDatabase, temporaryFolder } from "./database";
import { dumpDatabase, storedRuns } from "./database-dump";
import { startGcs } from "./gcs-stand-in";
import { atEndOf } from "./process-state";
import { addHistory, prowBucket } from "./prow-bucket";

export const HISTORY_RUNS = 120;
/** Options of a sync that keep its notices out of the tests' output. */
export const QUIET = { onSlow() {} };

/** For one test: an empty database, an empty bucket `gs://ci`, and a stand-in that serves it. */
export async function syncFixture(gcsOptions = {}) {
  await freshDatabase();
  const root = gcsOptions.root ?? temporaryFolder();
  const bucket = prowBucket(root, "ci");
  const gcs = await startGcs({ root, ...gcsOptions });
  vi.stubEnv("STORAGE_EMULATOR_HOST", gcs.url);
  onTestFinished(async () => {
    vi.useRealTimers();
    await gcs.close();
  });

  /** Syncs `gs://ci`, or what the source's keys say, and the first `alsoSyncs` of the config's other sources.
   * Afterwards `gcs.requests` holds this sync's requests alone. */
  function sync({ full, http, alsoSyncs = 0, config: rest = {}, ...source } = {}) {
    gcs.requests.length = 0;
    const sources = [{ url: bucket.url, ...source }, ...(rest.sources ?? [])];
    const config = parseConfig(JSON.stringify({ ...rest, sources }), "test.yaml");
    return syncSources(config.sources.slice(0, 1 + alsoSyncs), config, {
      ...QUIET,
      full,
      http: { firstRetryDelay: 1, ...http },
    });
  }
  const downloads = () => gcs.requests.filter(({ kind }) => kind === "read").map(({ name }) => name);
  return { root, bucket, gcs, sync, downloads };
}

let cleanHistory;

/** A fixture whose bucket holds `HISTORY_RUNS` runs, with what an undisturbed sync stores of them and how many requests
 * it makes. A test file writes and syncs that bucket once, so its tests must not change it. */
export async function historyFixture() {
  cleanHistory ??= await (async () => {
    const { root, bucket, gcs, sync } = await syncFixture();
    atEndOf("file", () => (cleanHistory = undefined));
    addHistory(bucket, HISTORY_RUNS);
    await sync();
    const clean = await dumpDatabase();
    expect(clean.runs).toHaveLength(HISTORY_RUNS);
    return { root, clean, requests: gcs.requests.length };
  })();
  return { ...(await syncFixture({ root: cleanHistory.root })), ...cleanHistory };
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

import { setTimeout as sleep } from "node:timers/promises";
import { log, logTroubles } from "@/lib/base/log";
import { messageOf } from "@/lib/base/problem";
import { MINUTE, SECOND } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { findDerivedState, rulesAsText } from "@/lib/db/derived/state";
import { shortHash } from "@/lib/base/hash";
import { findDeclaredChanges } from "@/lib/db/declared-changes";
import { findGitHubStamp } from "@/lib/db/derived/judgements";
import { findDataStamp } from "@/lib/db/notices";
import { tidyDatabase } from "./tidy";

const LEAST_PAUSE = SECOND / 2;

/** Tidies the database whenever the config, a job or what GitHub has told changes, outside any request. Returns how to stop. */
export function keepTidy(): () => void {
  const stop = new AbortController();
  const told = new Set<string>();
  let lastJobs = "";

  async function tidyIfChanged(): Promise<void> {
    const config = loadConfig();
    const { recorded, isRegrouping, syncs } = await findDerivedState();
    const isApplied = config.isBuiltIn || (recorded && rulesAsText(recorded) === rulesAsText(config));
    // A sync tidies up after itself, and would undo this work with each run that it stores.
    const isSyncing = syncs.some(({ syncingUntil }) => (syncingUntil ?? 0) > Date.now());
    const jobs = isSyncing
      ? lastJobs
      : [await findDataStamp(), await findGitHubStamp(), shortHash([config, await findDeclaredChanges()])].join();
    if (isApplied && !isRegrouping && jobs === lastJobs) return;
    const warnings = (await tidyDatabase(config)).filter((warning) => !told.has(warning));
    for (const warning of warnings) told.add(warning);
    logTroubles({ warnings });
    lastJobs = jobs;
  }

  async function repeat(): Promise<void> {
    for (let pause = LEAST_PAUSE; ;) {
      await sleep(pause, undefined, { signal: stop.signal });
      const start = performance.now();
      try {
        await tidyIfChanged();
        // Under a stream of uploads this takes at most half of the server's time.
        pause = Math.min(MINUTE, Math.max(LEAST_PAUSE, performance.now() - start));
      } catch (error) {
        if (stop.signal.aborted) return;
        pause = Math.min(MINUTE, 2 * pause);
        log.warn(`Stored runs could not be brought up to date: ${messageOf(error).trim().split("\n").at(-1)}`);
      }
    }
  }

  // Only being stopped ends it.
  repeat().catch(() => {});
  return () => stop.abort();
}

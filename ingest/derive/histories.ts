import { setImmediate as letOthersRun } from "node:timers/promises";
import { writeTransaction } from "@/lib/db/client";
import { findStoredVersions, packHistory, saveHistories } from "@/lib/db/derived/histories";
import type { Rules } from "@/lib/db/derived/state";
import { findJobs } from "@/lib/db/jobs";
import { historyRules, makeHistoryToStore } from "@/lib/history";

const JOBS_AT_ONCE = 50;

/** Stores the history of each job that has changed. No transaction is held while they are made. */
export async function storeHistories({ variants }: Rules): Promise<void> {
  const all = await findJobs();
  const stored = await findStoredVersions(historyRules(variants), all);
  const jobs = all.filter(({ id, version }) => stored.get(id) !== version);
  while (jobs.length > 0) {
    const rows: ReturnType<typeof packHistory>[] = [];
    for (const job of jobs.splice(0, JOBS_AT_ONCE)) {
      // A server does this between its requests.
      await letOthersRun();
      rows.push(packHistory(await makeHistoryToStore(job, variants)));
    }
    await writeTransaction((db) => saveHistories(db, rows));
  }
}

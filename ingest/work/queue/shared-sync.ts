import { setTimeout as sleep } from "node:timers/promises";
import type { WorkerUtils } from "graphile-worker";
import { aliasedMatcher, type Config, type SourceConfig } from "@/lib/config";
import { database } from "@/lib/db/client";
import { groupBy } from "@/lib/base/collections";
import { isProblem } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { applyAliases } from "../../derive/aliases";
import { recordProgress } from "../../store/sync-state";
import { syncSources, type SyncSummary } from "../../sync/sync";
import { configuredSources } from "../rounds";
import { MAX_ATTEMPTS, query, queueOfJob, SCHEMA } from "./queue";
import { divideSource, type Share } from "./shares";
import { withSyncLock } from "./sync-lock";

const HEARTBEAT = SECOND / 2;
/** A share's priority is its place among those of its job. The jobs of changes go before all others. */
const LAST_PLACE = 10_000;

/** Has all workers read the bulk of each source, then ends with a plain sync of it. That finds little left to do, but
 * makes the data, and what is recorded about the source, the same as if there were no queue. */
export async function syncWithWorkers(queue: WorkerUtils, url: string, config: Config): Promise<SyncSummary> {
  if (config.sources.length === 0) return syncSources([], config);
  const startedAt = Date.now();
  // A round that was cut short leaves some behind, and they are about to be made again.
  const stale = await query<{ id: string }>(queue, `SELECT id FROM ${SCHEMA}.jobs WHERE task_identifier = 'share'`);
  await queue.completeJobs(stale.map(({ id }) => id));
  await applyAliases(config);

  const db = await database();
  const summary = { jobs: 0, added: 0, updated: 0, unchanged: 0, failed: 0 };
  const [warnings, errors]: [string[], string[]] = [[], []];
  // One source after another, since the first that has a run keeps it.
  for (const [sourceUrl, entries] of groupBy(configuredSources(config), ({ url }) => url)) {
    const storedBefore = await db.run.count();
    await shareOut(queue, sourceUrl, entries, config);
    const addedByShares = Math.max(0, (await db.run.count()) - storedBefore);
    const last = await withSyncLock(url, "all jobs", () => syncSources(entries, config));
    summary.jobs += last.jobs;
    summary.added += last.added + addedByShares;
    summary.updated += last.updated;
    summary.unchanged += Math.max(0, last.unchanged - addedByShares);
    summary.failed += last.failed;
    warnings.push(...last.warnings);
    errors.push(...last.errors);
  }
  return { complete: errors.length === 0, ...summary, warnings, errors, seconds: (Date.now() - startedAt) / SECOND };
}

/** Queues a source's shares, and shows their progress until the last is done. */
async function shareOut(queue: WorkerUtils, url: string, entries: SourceConfig[], config: Config): Promise<void> {
  const startedAt = new Date();
  const progress = { runsDone: 0, runsFound: 0 };
  const sizeOfOpenShare = new Map<string, number>();
  const watchers = config.changes.map(({ jobs }) => aliasedMatcher(jobs, config));

  async function enqueue(job: string, shares: Share[]) {
    const first = watchers.some((matches) => matches(job)) ? 0 : LAST_PLACE;
    for (const [place, share] of shares.entries()) {
      const { id } = await queue.addJob("share", share, {
        queueName: queueOfJob(job, config),
        priority: first + Math.min(place, LAST_PLACE),
        maxAttempts: MAX_ATTEMPTS,
      });
      sizeOfOpenShare.set(id, share.runs.length);
      progress.runsFound += share.runs.length;
    }
  }

  async function noteProgress() {
    const done = await query<{ id: string }>(
      queue,
      `SELECT unnest($1::bigint[]) AS id
        EXCEPT SELECT id FROM ${SCHEMA}.jobs WHERE locked_at IS NOT NULL OR attempts < max_attempts`,
      [...sizeOfOpenShare.keys()],
    );
    for (const { id } of done) {
      progress.runsDone += sizeOfOpenShare.get(id)!;
      sizeOfOpenShare.delete(id);
    }
    await recordProgress(url, startedAt, progress);
  }

  let isDividing = true;
  async function divide() {
    try {
      for (const source of entries) await divideSource(source, config, enqueue);
    } catch (error) {
      // The plain sync will meet the same trouble, and record it.
      if (!isProblem(error, "source-refused", "source-unavailable")) throw error;
    } finally {
      isDividing = false;
    }
  }
  async function follow() {
    await noteProgress();
    while (isDividing || sizeOfOpenShare.size > 0) await sleep(HEARTBEAT).then(noteProgress);
  }
  for (const result of await Promise.allSettled([divide(), follow()]))
    if (result.status === "rejected") throw result.reason;
}

import { setTimeout as sleep } from "node:timers/promises";
import { runTaskList, type TaskList, type WorkerUtils } from "graphile-worker";
import { loadConfig } from "@/lib/config";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { log } from "@/lib/base/log";
import { postgresOptions } from "@/lib/db/postgres-options";
import { logFailure, logRound } from "../log-work";
import { runRound } from "../rounds";
import { runTask } from "../run-task";
import type { Task } from "../task";
import { applicationName, Presence } from "./presence";
import { logger, MAX_ATTEMPTS, openPool, openQueue, PRIORITY, SCHEMA } from "./queue";
import { isRoundDue, recordRound } from "./schedule";
import { syncWithWorkers } from "./shared-sync";
import { readShare, type Share } from "./shares";
import { withSyncLock } from "./sync-lock";

/** A round takes one place while it waits for its shares. */
const ENTRIES_AT_ONCE = 4;
const UPKEEP_INTERVAL = 3 * SECOND;

/** Works until the database is lost, and then rejects. */
export async function workFromQueue(url: string): Promise<never> {
  const giveUp = (cause: unknown) => {
    throw new Problem("database", `Could not open the queue: ${messageOf(cause) || systemCodeOf(cause)}.`, { cause });
  };
  const pool = await openPool(url).catch(giveUp);
  const queue = await openQueue(pool).catch(giveUp);
  const connection = await postgresOptions(url);
  const options = {
    logger,
    schema: SCHEMA,
    concurrency: ENTRIES_AT_ONCE,
    pollInterval: SECOND,
    noHandleSignals: true,
    // Asked before anything is taken. Work that is taken unannounced would look abandoned.
    forbiddenFlags: () => Promise.resolve().then(() => announced.then(() => null)),
  };
  const worker = runTaskList(options, tasksOf(queue, url), pool);
  process.env.PGAPPNAME = applicationName(worker.id);
  const presence = new Presence(connection, worker.id);
  const announced: Promise<void> = presence.announce();

  async function keepUp(): Promise<never> {
    await announced;
    log.info({ event: "worker", worker: worker.id }, "Taking sync work from the queue.");
    for (let isFirst = true; ; isFirst = false) {
      await presence.freeAbandonedWork(queue);
      await queue.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS"] });
      // Health shows a config that was edited into a broken one. Rounds wait until it is mended.
      await scheduleRound(queue, isFirst).catch((error: unknown) =>
        isProblem(error, "bad-config") ? log.debug(error.message) : Promise.reject(error),
      );
      await sleep(UPKEEP_INTERVAL);
    }
  }
  const ended = worker.promise.then(() =>
    Promise.reject(new Problem("database", "The queue told its worker to stop.")),
  );
  return Promise.race([keepUp(), presence.lost, ended]);
}

async function scheduleRound(queue: WorkerUtils, isFirst: boolean): Promise<void> {
  const isDue = await isRoundDue(loadConfig(), { orSourcesChanged: isFirst });
  if (isFirst) log.debug({ event: "schedule", isDue }, isDue ? "A round is due." : "The last round is recent.");
  if (!isDue) return;
  // Nothing is added while a round waits or runs.
  const spec = { jobKey: "round", jobKeyMode: "unsafe_dedupe" } as const;
  await queue.addJob("round", {}, { ...spec, priority: PRIORITY.round, maxAttempts: MAX_ATTEMPTS });
}

function tasksOf(queue: WorkerUtils, url: string): TaskList {
  const forOneJob = (work: () => Promise<void>) => withSyncLock(url, "one job", work);
  return {
    async round() {
      const config = loadConfig();
      // Another may have ended between the check and the scheduling.
      if (!(await isRoundDue(config, { orSourcesChanged: true }))) return;
      const summary = await runRound((watched) => syncWithWorkers(queue, url, watched)).then(logRound, logFailure);
      await recordRound(config, summary?.complete ?? false);
    },
    // What a share fails to store, the round's plain sync tries again and reports.
    share: (share) => forOneJob(() => readShare(share as Share, loadConfig())).catch(logFailure),
    task: (task) => runTask(task as Task, forOneJob),
  };
}

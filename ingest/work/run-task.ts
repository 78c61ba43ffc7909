import { currentContext } from "@/lib/config/context";
import { aliasedMatcher } from "@/lib/config";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { watchedConfig } from "@/lib/reports/change/watched";
import { log, logTroubles } from "@/lib/base/log";
import { findRunsInDirectory } from "../sources/directory";
import { tidyDatabase } from "../derive/tidy";
import { syncGcs } from "../sync/sync-gcs";
import { afterSync } from "./after-sync";
import { logFailure, logJob } from "./log-work";
import { openBucket, openSource } from "./open-source";
import { configuredSources } from "./rounds";
import type { Task } from "./task";

/** A failure is logged and not retried, since the next round covers the same ground. */
export async function runTask(task: Task, guard = (sync: () => Promise<void>) => sync()): Promise<void> {
  await guard(() => syncJob(task)).catch(logFailure);
  logTroubles({ warnings: await afterSync(task.pull) });
  log.debug({ event: "task", ...task }, "Finished a task.");
}

async function syncJob({ sync: wanted, pull }: Task): Promise<void> {
  if (!wanted) return;
  const config = await watchedConfig(currentContext());
  const source = configuredSources(config).find(
    ({ url, jobs = [EVERY_JOB] }) => url === wanted.source && aliasedMatcher(jobs, config)(wanted.job),
  );
  if (!source) return log.warn(`The config does not follow ${wanted.job} in ${wanted.source}, so it was not synced.`);

  const { address, sync } = openSource(source, config);
  const matches = (job: string) => job === wanted.job;
  if (address.kind === "directory") {
    await sync.take((await findRunsInDirectory(address.path)).filter(({ job }) => matches(job)));
  } else {
    const selection = { patterns: [wanted.job], matches, pulls: pull ? [pull] : [] };
    await syncGcs(await openBucket(source, address), address, selection, sync);
  }
  logJob(source.url, wanted.job, sync);
  logTroubles({ warnings: await tidyDatabase(config) });
}

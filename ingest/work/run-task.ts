import { currentContext } from "@/lib/config/context";
import { aliasedMatcher } from "@/lib/config";
import { EVERY_JOB, literalGlob } from "@/lib/base/job-pattern";
import { watchedConfig } from "@/lib/answers/watched";
import { log, logTroubles } from "@/lib/base/log";
import { tidyDatabase } from "../derive/tidy";
import { configForDatabase } from "../sync/built-in";
import { openSync } from "../sync/open-sync";
import { afterSync } from "./after-sync";
import { logFailure, logJob, logWarning } from "./log-work";
import { configuredSources } from "./rounds";
import type { Task } from "./task";

/** A failure is logged and not retried, since the next round covers the same ground. */
export async function runTask(task: Task, guard = (sync: () => Promise<void>) => sync()): Promise<void> {
  await guard(() => syncJob(task)).catch(logFailure);
  logTroubles({ warnings: await afterSync(task.pull) });
  log.debug({ event: "task", ...task }, "Finished a task.");
}

async function syncJob({ sync: wanted, pull }: Task): Promise<void> {
  await configForDatabase();
  if (!wanted) return;
  const config = await watchedConfig(currentContext());
  const entry = configuredSources(config).find(
    ({ url, jobs = [EVERY_JOB] }) => url === wanted.source && aliasedMatcher(jobs, config)(wanted.job),
  );
  if (!entry) return log.warn(`The config does not follow ${wanted.job} in ${wanted.source}, so it was not synced.`);

  const { reader, sync } = openSync(entry, config, { onWarning: logWarning });
  const matches = (job: string) => job === wanted.job;
  await reader.readRuns({ patterns: [literalGlob(wanted.job)], matches, pulls: pull ? [pull] : [] });
  logJob(entry.url, wanted.job, sync);
  logTroubles({ warnings: await tidyDatabase(config) });
}

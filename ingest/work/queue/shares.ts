import type { Config, SourceConfig } from "@/lib/config";
import { openSync } from "../../sync/open-sync";
import { logJob, logWarning } from "../log-work";

/** Few enough that progress moves, a takeover repeats little, and the job's queue soon has room for a task. */
const RUNS_IN_A_SHARE = 100;

/** Some runs of one job, for any worker to read. */
export interface Share {
  source: SourceConfig;
  job: string;
  /** As their source describes them. */
  runs: unknown[];
}

/** Divides the bulk of a source's work, and gives `onJob` each job's shares, newest runs first. It may leave runs out,
 * such as presubmits with no alias, since a plain sync follows. It must never include one that a plain sync would not. */
export async function divideSource(
  source: SourceConfig,
  config: Config,
  onJob: (job: string, shares: Share[]) => Promise<void>,
): Promise<void> {
  const { reader, selection } = openSync(source, config, { onWarning: logWarning });
  await reader.sharing?.divide(selection, async (job, runs) => {
    const shares: Share[] = [];
    while (runs.length > 0) shares.push({ source, job, runs: runs.splice(0, RUNS_IN_A_SHARE) });
    if (shares.length > 0) await onJob(job, shares);
  });
}

export async function readShare({ source: entry, job, runs }: Share, config: Config): Promise<void> {
  const { reader, sync } = openSync(entry, config, { onWarning: logWarning });
  await reader.sharing?.read(job, runs);
  logJob(entry.url, job, sync);
}

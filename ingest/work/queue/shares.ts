import pMap from "p-map";
import type { Config, SourceConfig } from "@/lib/config";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import type { FoundRun } from "../../sources/bucket";
import { findKnownRuns } from "../../store/known-runs";
import { openSync } from "../../sync/open-sync";
import { logJob, logWarning } from "../log-work";

/** Few enough that progress moves, a takeover repeats little, and the job's queue soon has room for a task. */
const RUNS_IN_A_SHARE = 100;
const JOBS_AT_ONCE = 32;

/** Some runs of one job, for any worker to read. */
export interface Share {
  source: SourceConfig;
  job: string;
  runs: (Pick<FoundRun, "buildId" | "location"> & { bucket: Pick<FoundRun["bucket"], "url" | "name"> })[];
}

/** Divides the bulk of a source's work, and gives `onJob` each job's shares, newest runs first. It may leave runs out,
 * such as presubmits with no alias, since a plain sync follows. It must never include one that a plain sync would not. */
export async function divideSource(
  source: SourceConfig,
  config: Config,
  onJob: (job: string, shares: Share[]) => Promise<void>,
): Promise<void> {
  const opened = openSync(source, config, { onWarning: logWarning });
  async function divideJob([job, list]: [string, () => Promise<FoundRun[]>]) {
    const runs = (await worthSharing(job, await list(), opened.sync.options.since))
      .sort((a, b) => compareBuildIds(b.buildId, a.buildId))
      .map(({ buildId, location, bucket: { url, name } }) => ({ buildId, location, bucket: { url, name } }));
    const shares: Share[] = [];
    while (runs.length > 0) shares.push({ source, job, runs: runs.splice(0, RUNS_IN_A_SHARE) });
    if (shares.length > 0) await onJob(job, shares);
  }
  await pMap(await opened.source.listJobs(opened.selection, opened.sync), divideJob, { concurrency: JOBS_AT_ONCE });
}

/** The runs that are likely to have files to download. */
async function worthSharing(job: string, runs: FoundRun[], since: number | undefined): Promise<FoundRun[]> {
  const stored = await findKnownRuns(job, runs);
  return runs.filter(({ buildId }) => {
    const known = stored.get(buildId);
    if (known) return known.needsVisit && (known.result === null || known.rulesVersion < RULES_VERSION);
    // Where a counted-up ID becomes too old is found by reading in order, which is not work to divide.
    return since === undefined || (timeOfBuildId(buildId) ?? 0) >= since;
  });
}

export async function readShare({ source: entry, job, runs }: Share, config: Config): Promise<void> {
  const { source, sync } = openSync(entry, config, { onWarning: logWarning });
  await sync.take(await pMap(runs, async (run) => ({ ...run, job, bucket: await source.reopen(run.bucket) })));
  logJob(entry.url, job, sync);
}

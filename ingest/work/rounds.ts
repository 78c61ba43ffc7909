import { setTimeout as sleep } from "node:timers/promises";
import { currentContext } from "@/lib/config/context";
import { loadConfig, type Config, type SourceConfig } from "@/lib/config";
import { formatCount, formatDuration, plural } from "@/lib/base/format";
import { MINUTE } from "@/lib/base/time";
import { watchedConfig } from "@/lib/answers/watched";
import { configForDatabase, recordSyncingConfig } from "../sync/built-in";
import type { SyncSummary } from "../sync/sync";
import { afterSync } from "./after-sync";

export const configuredSources = ({ sources, since }: Config): SourceConfig[] =>
  sources.map((source) => ({ ...source, since: source.since ?? since }));

/** One sync, by the config as it now stands, and all that follows it. */
export async function runRound(sync: (config: Config) => Promise<SyncSummary>): Promise<SyncSummary> {
  // A database that takes no writes is reported by the sync itself.
  await recordSyncingConfig(await configForDatabase()).catch(() => {});
  const summary = await sync(await watchedConfig(currentContext()));
  await configForDatabase();
  return { ...summary, warnings: [...summary.warnings, ...(await afterSync())] };
}

/** The wait before the next round. After a failure it is a minute, and doubles up to the usual one. */
export const pauseAfter = (failuresInARow: number, syncMinutes: number): number =>
  (failuresInARow > 0 ? Math.min(syncMinutes, 2 ** (failuresInARow - 1)) : syncMinutes) * MINUTE;

/** Outlasts any failure, a config that was edited into a broken one included. */
export async function repeatRounds(
  round: (isFirst: boolean) => Promise<SyncSummary>,
  onError: (error: unknown, isFirst: boolean) => void,
): Promise<never> {
  let minutes = 1;
  for (let failures = 0, isFirst = true; ; isFirst = false) {
    try {
      minutes = loadConfig().syncMinutes;
      failures = (await round(isFirst)).complete ? 0 : failures + 1;
    } catch (error) {
      failures++;
      onError(error, isFirst);
    }
    await sleep(pauseAfter(failures, minutes));
  }
}

export function summaryInWords({ complete, jobs, added, updated, unchanged, failed, seconds }: SyncSummary): string {
  const counts = `${plural(added, "run")} added, ${formatCount(updated)} updated, ${formatCount(unchanged)} unchanged`;
  const start = complete ? `Synced ${plural(jobs, "job")} in ${formatDuration(seconds)}` : "The sync is incomplete";
  return `${start}: ${counts}${failed > 0 ? `, ${formatCount(failed)} not stored` : ""}.`;
}

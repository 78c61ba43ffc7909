import { formatDate, formatPart, formatSpan, formatTime } from "@/lib/base/format";
import type { Health } from "@/lib/contracts/health";

export const SYNTHETIC_WARNING = "Synthetic data: these runs are invented.";
export const INCOMPLETE_WARNING = "These figures may be short: runs are still being stored, or their errors regrouped.";
export const GITHUB_NOT_ASKED = "GitHub has not been asked yet. The next sync asks it.";
export const SYNC_FAILED = "Its last sync failed, so runs may be missing.";
export const NO_RUNS = "No runs are stored.";
export const NO_RUNS_YET = "No runs are stored yet.";
/** A time follows it. */
export const LAST_COMPLETE_SYNC = "The last complete one was on";

export function syncingInWords({ url, runsDone, runsFound }: Health["sources"][number], isStatic: boolean): string {
  const done = runsFound > 0 ? `${formatPart(runsDone, runsFound)} runs` : "listing its runs";
  const rest = isStatic ? "The rest come when the site is next published." : "Pages fill in as they arrive.";
  return `Syncing ${url}: ${done}. ${rest}`;
}

export const syncedInWords = (age: number): string => `synced ${formatSpan(age)} ago`;
export const newestDateInWords = (newestAt: string): string => `Newest run on ${formatDate(newestAt)}`;
export const newestStartInWords = (newestAt: string): string => `The newest run started on ${formatTime(newestAt)}.`;

export const newestRunInWords = (newestAt: string, age: number, isOld: boolean): string =>
  isOld
    ? `As of ${formatDate(newestAt)}: the newest run is ${formatSpan(age)} old`
    : `Newest run ${formatSpan(age)} ago`;

export const NO_RETENTION =
  "Only a sync applies retentionDays. If nothing else syncs this database, leave out --no-sync, even with no sources.";

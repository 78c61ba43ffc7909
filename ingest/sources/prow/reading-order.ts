import { groupBy } from "@/lib/base/collections";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import { changesOfJob, type Config } from "@/lib/config";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import type { FoundRun } from "../bucket";

/** As many as the board draws beside a failing job. */
const NEWEST_OF_A_JOB = 14;
/** The board looks a little past its window, for an outage that began before it. */
const BOARD_REACH = DEFAULT_WINDOW + 3 * DAY;

/** Divides runs by how soon pages need them, each part newest first. `pressing` starts with the changes' jobs, goes
 * on with every other job's newest runs, and ends with the board's window. */
export function inReadingOrder<Entry extends { run: FoundRun }>(entries: readonly Entry[], config: Config) {
  const timeOf = ({ run }: Entry) => timeOfBuildId(run.buildId) ?? 0;
  const sorted = entries.toSorted((a, b) => compareBuildIds(b.run.buildId, a.run.buildId));
  const now = Date.now();
  const newestAt = sorted.map(timeOf).find((at) => at <= now) ?? 0;
  const byJob = [...groupBy(sorted, ({ run }) => run.job)];
  const newest = new Set(byJob.flatMap(([, own]) => own.slice(0, NEWEST_OF_A_JOB)));
  const watched = new Set(byJob.flatMap(([job]) => (changesOfJob(job, config).length > 0 ? job : [])));

  const parts = groupBy(sorted, (entry) => {
    if (watched.has(entry.run.job)) return "changes";
    if (newest.has(entry)) return "newest";
    return timeOf(entry) >= newestAt - BOARD_REACH ? "window" : "older";
  });
  const order = ["changes", "newest", "window"] as const;
  return { pressing: order.flatMap((part) => parts.get(part) ?? []), older: parts.get("older") ?? [] };
}

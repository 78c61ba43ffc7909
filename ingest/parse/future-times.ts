import { isFarFuture, toIso } from "@/lib/base/time";
import type { ProwFiles } from "./prow-json";

const TIMES = ["timestamp", "startTime", "pendingTime", "completionTime"] as const;
type Times = { [Field in (typeof TIMES)[number]]?: number };

/** Deletes the times that cannot be true yet, and returns a warning for each file that had one. Default windows end at
 * the newest run, so a single such time would move them all. */
export function dropFutureTimes(files: ProwFiles, now: number): string[] {
  const holders: [string, Times | undefined][] = [
    ["started.json", files["started.json"]],
    ["finished.json", files["finished.json"]],
    ["prowjob.json", files["prowjob.json"]?.status],
  ];
  return holders.flatMap(([name, times = {}]) => {
    const wrong = TIMES.filter((field) => isFarFuture(times[field] ?? 0, now));
    if (wrong.length === 0) return [];
    const warning = `${name} has the time ${toIso(times[wrong[0]!])}, which is in the future. The run was read without it.`;
    for (const field of wrong) delete times[field];
    return warning;
  });
}

import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { Range } from "@/lib/contracts/common";

/** How many of a job's latest runs a list draws. */
export const STRIP_RUNS = 30;

/** The range that was asked for or, with none, the 30 days up to the job's newest run. */
export function windowOf({ newestAt }: { newestAt: number | null }, { from, to, asOf }: Range): Range {
  return from === undefined && to === undefined && newestAt !== null
    ? { from: Math.max(0, newestAt - DEFAULT_WINDOW), to: newestAt }
    : { from, to, asOf };
}

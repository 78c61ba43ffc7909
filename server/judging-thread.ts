import path from "node:path";
import { Piscina } from "piscina";
import { setJudgingThread, type Call } from "@/lib/answers/off-thread";
import { MINUTE } from "@/lib/base/time";

/** The build puts it beside the command line. */
const WORKER = path.join(import.meta.dirname, "judging-worker.js");
/** The thread holds histories of its own, so it ends when nobody has asked about the past for this long. */
const IDLE_TIME = 2 * MINUTE;
/** A quick question need not wait for a whole past board. */
const CALLS_AT_ONCE = 8;

/** Has `asOf` and `frozen` judged on a thread of their own. Returns how to end it. */
export function startJudgingThread(): () => Promise<void> {
  const pool = new Piscina<Call, unknown>({
    filename: WORKER,
    minThreads: 0,
    maxThreads: 1,
    concurrentTasksPerWorker: CALLS_AT_ONCE,
    idleTimeout: IDLE_TIME,
    recordTiming: false,
    atomics: "disabled",
    resourceLimits: { maxOldGenerationSizeMb: 1536, maxYoungGenerationSizeMb: 16 },
  });
  setJudgingThread((call) => pool.run(call));
  return () => pool.destroy();
}

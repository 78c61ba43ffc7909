import path from "node:path";
import { MessageChannel, SHARE_ENV } from "node:worker_threads";
import { Piscina } from "piscina";
import { setJudgingThread } from "@/lib/answers/off-thread";
import { currentSite } from "@/lib/contracts/site/site";
import { shareHistories } from "@/lib/history";

/** The build puts it beside the command line. */
const WORKER = path.join(import.meta.dirname, "judging-worker.js");
/** A quick question need not wait for a whole past board. */
const CALLS_AT_ONCE = 8;

/** Has what `offThread` wraps done on a thread of its own. Returns how to end it. */
export async function startJudgingThread(): Promise<() => Promise<void>> {
  const pool = new Piscina({
    filename: WORKER,
    minThreads: 1,
    maxThreads: 1,
    concurrentTasksPerWorker: CALLS_AT_ONCE,
    recordTiming: false,
    atomics: "disabled",
    env: SHARE_ENV,
  });
  const { port1: own, port2: other } = new MessageChannel();
  shareHistories(own);
  await pool.run(other, { name: "share", transferList: [other] as never });
  setJudgingThread((call) => pool.run({ ...call, site: currentSite() }));
  return () => pool.destroy();
}

import path from "node:path";
import { MessageChannel, SHARE_ENV } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import { Piscina } from "piscina";
import { setJudgingThread } from "@/lib/answers/off-thread";
import { getOrMake } from "@/lib/base/collections";
import { log } from "@/lib/base/log";
import { messageOf, Problem } from "@/lib/base/problem";
import { currentSite } from "@/lib/contracts/site/site";
import { shareHistories } from "@/lib/history";

/** The build puts it beside the command line. */
const WORKER = path.join(import.meta.dirname, "judging-worker.js");
/** One slow call need not hold up the next, and more would only share one core while each took its memory. */
const ALIKE_AT_ONCE = 2;

/** Has what `offThread` wraps done on a thread of its own. Returns how to end it. */
export async function startJudgingThread(): Promise<() => Promise<void>> {
  const pool = new Piscina({
    filename: WORKER,
    minThreads: 1,
    maxThreads: 1,
    // Calls wait for their turn below, by their kind, so that a quick question never waits behind past boards.
    concurrentTasksPerWorker: Infinity,
    recordTiming: false,
    atomics: "disabled",
    env: SHARE_ENV,
  });
  function share() {
    const { port1: own, port2: other } = new MessageChannel();
    shareHistories(own);
    // The pool replaces a thread that dies, which closes its port.
    own.once("close", () => !isStopping && share().catch(report));
    return pool.run(other, { name: "share", transferList: [other] as never });
  }
  const report = (error: unknown) => log.error({ err: error }, `The judging thread: ${messageOf(error)}`);
  let isStopping = false;
  pool.on("error", report);
  await share();
  const turns = new Map<string, LimitFunction>();
  setJudgingThread((call) => {
    const inTurn = getOrMake(turns, call.name, () => pLimit(ALIKE_AT_ONCE));
    const site = currentSite();
    return inTurn(() =>
      isStopping ? Promise.reject(new Problem("busy", "The server is stopping.")) : pool.run({ ...call, site }),
    );
  });
  return async () => {
    isStopping = true;
    // SQLite's driver aborts the process if its thread is ended from outside during a query.
    await pool.run(null, { name: "end" }).catch(() => {});
    await pool.destroy();
  };
}

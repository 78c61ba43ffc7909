import path from "node:path";
import { MessageChannel, SHARE_ENV } from "node:worker_threads";
import { Piscina } from "piscina";
import { setJudgingThread } from "@/lib/answers/off-thread";
import { log } from "@/lib/base/log";
import { messageOf, Problem } from "@/lib/base/problem";
import { currentSite } from "@/lib/contracts/site/site";
import { shareHistories } from "@/lib/history";
import { inTurns } from "./turns";

/** The build puts it beside the command line. */
const WORKER = path.join(import.meta.dirname, "judging-worker.js");

/** Has what `offThread` wraps done on a thread of its own. Returns how to end it. */
export async function startJudgingThread(): Promise<() => Promise<void>> {
  const pool = new Piscina({
    filename: WORKER,
    minThreads: 1,
    maxThreads: 1,
    // `inTurns` limits them.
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
  setJudgingThread(
    inTurns((call) =>
      isStopping
        ? Promise.reject(new Problem("busy", "The server is stopping."))
        : pool.run({ ...call, site: currentSite() }),
    ),
  );
  return async () => {
    isStopping = true;
    // SQLite's driver aborts the process if its thread is ended from outside during a query.
    await pool.run(null, { name: "end" }).catch(() => {});
    await pool.destroy();
  };
}

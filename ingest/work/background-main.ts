import pLimit from "p-limit";
import { databaseLocation } from "@/lib/db/location";
import { SECOND } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { startLogging } from "@/lib/base/log";
import { stopSignal } from "@/lib/base/stop-signal";
import { syncSources } from "../sync/sync";
import { stopWork } from "./after-sync";
import { logFailure, logRound } from "./log-work";
import { configuredSources, repeatRounds, runRound } from "./rounds";
import { runTask } from "./run-task";
import type { Task } from "./task";

/** The background process. After any surprise it ends, and is started afresh: all its work is safe to repeat. */
export async function runBackground({ polls }: { polls: boolean }): Promise<void> {
  startLogging();
  // Between rounds too, so that the last good config here is the one that the server has.
  setInterval(loadConfig, SECOND).unref();
  process.on("uncaughtException", crash);
  void stopSignal().then(stopWork);
  process.channel?.ref();
  const location = databaseLocation();
  if (location.dialect === "sqlite") return workAlone(polls);
  await (await import("./queue/worker")).workFromQueue(location.url).catch(crash);
}

function crash(error: unknown): never {
  logFailure(error);
  process.exit(1);
}

/** With no queue, rounds and tasks take turns in this process. */
function workAlone(polls: boolean): Promise<never> {
  const inTurn = pLimit(1);
  const askForTask = () => process.send?.("next");
  process.on("message", (task: Task) => void inTurn(runTask, task).then(askForTask));
  askForTask();
  const round = () => runRound((config) => syncSources(configuredSources(config), config)).then(logRound);
  return polls ? repeatRounds(() => inTurn(round), logFailure) : new Promise(() => {});
}

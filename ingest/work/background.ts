import { fork, type ChildProcess } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import path from "node:path";
import { SECOND } from "@/lib/base/time";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { log } from "@/lib/base/log";
import { configForChild } from "@/lib/config/load";
import type { Task } from "./task";
import { keyOfTask } from "./task-key";

const LONGEST_PAUSE = 30 * SECOND;
const TIME_TO_STOP = 8 * SECOND;

/** Keeps the background process running: apart from the server, so that parsing never holds up a page.
 * Tasks wait here, where repeats merge and a crash cannot lose them, until it asks for the next. */
export function startBackground({ polls }: { polls: boolean }) {
  const waiting = new Map<string, Task>();
  let child: ChildProcess;
  let ended: Promise<void>;
  let restart: NodeJS.Timeout | undefined;
  let [wantsTask, isStopping, pause] = [false, false, 0];

  function handOver() {
    const [key, task] = waiting.entries().next().value ?? [];
    if (!wantsTask || !key || !task) return;
    wantsTask = false;
    waiting.delete(key);
    child.send(task, (error) => error && waiting.set(key, task));
  }

  function start() {
    const startedAt = Date.now();
    const command = ["background", ...(polls ? ["--polls"] : [])];
    child = fork(path.join(PACKAGE_ROOT, "dist/cli.js"), command, {
      stdio: ["ignore", 2, 2, "ipc"],
      env: { ...process.env, ...configForChild() },
      // The server's tight heap would slow the parsing of JUnit. Of an option that is given twice, the last holds.
      execArgv: [...process.execArgv, "--max-semi-space-size=16", "--heap-growing-percent=25"],
    });
    child.once("spawn", () => lowerPriority(child));
    child.on("error", (error) => log.error(`The background process: ${error.message}`));
    child.on("message", () => {
      wantsTask = true;
      handOver();
    });
    ended = new Promise((resolve) =>
      child.once("close", (code, signal) => {
        resolve();
        wantsTask = false;
        if (isStopping) return;
        pause = Date.now() - startedAt > LONGEST_PAUSE ? SECOND : Math.min(LONGEST_PAUSE, 2 * pause || SECOND);
        restart = setTimeout(start, pause);
        // Ctrl-C reaches both processes, and may reach that one first.
        const level = code === 0 || signal === "SIGINT" ? "debug" : "warn";
        log[level]({ code, signal }, `The background process stopped. It starts again in ${pause / SECOND} s.`);
      }),
    );
  }

  start();
  return {
    add(task: Task): void {
      waiting.set(keyOfTask(task), task);
      handOver();
    },
    async stop(): Promise<void> {
      isStopping = true;
      clearTimeout(restart);
      child.kill();
      const force = setTimeout(() => child.kill("SIGKILL"), TIME_TO_STOP);
      await ended;
      clearTimeout(force);
    },
  };
}

function lowerPriority({ pid }: ChildProcess): void {
  try {
    setPriority(pid!, Math.max(constants.priority.PRIORITY_BELOW_NORMAL, getPriority()));
  } catch {
    // Some sandboxes forbid it, and the work is the same without it.
  }
}

import { fork } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

/** Left to itself on a large machine, V8 lets a heap grow to four times what is in use before it collects. These slow the
 * parsing of JUnit by a third or more, so only the server has them. */
const TIGHT_HEAP = ["--heap-growing-percent=10", "--max-semi-space-size=4"];

/** Node gives V8 four threads to collect and compile on, which on a small machine take the cores from the pages. With 0 it
 * goes by the cores. */
const FEW_THREADS = "--v8-pool-size=0";

/** glibc gives each of the threads that compile and collect a pool of its own, and a pool hands little back. Without a
 * threshold, the buffers that histories were read through would stay in it too. */
const SMALL_POOL = { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "65536" };

export const needsTightHeap = ([command]: readonly string[]): boolean =>
  command === "serve" && !process.execArgv.includes(TIGHT_HEAP[0]!);

/** Runs a command with those options, which Node takes only at its start, and ends as that command does. */
export async function runWithTightHeap(program: string, args: string[]): Promise<void> {
  const child = fork(program, args, {
    execArgv: [...TIGHT_HEAP, FEW_THREADS, ...process.execArgv],
    env: { ...SMALL_POOL, ...process.env },
  });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  // As a shell tells of a signal. A container's first process cannot end itself by one.
  process.exitCode = code ?? 128 + constants.signals[signal];
}

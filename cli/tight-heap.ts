import { fork } from "node:child_process";
import { once } from "node:events";

/** Left to itself on a large machine, V8 lets a heap grow to four times what is in use before it collects. */
const TIGHT_HEAP = ["--heap-growing-percent=25", "--max-semi-space-size=8"];

export const hasTightHeap = (): boolean => process.execArgv.includes(TIGHT_HEAP[0]!);

/** Runs a program with those options, which Node takes only at its start, and ends as that program does. */
export async function runWithTightHeap(program: string, args: string[]): Promise<void> {
  const child = fork(program, args, { execArgv: [...TIGHT_HEAP, ...process.execArgv] });
  const signals = ["SIGINT", "SIGTERM"] as const;
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals | null];
  for (const one of signals) process.removeAllListeners(one);
  if (signal) process.kill(process.pid, signal);
  else process.exitCode = code!;
}

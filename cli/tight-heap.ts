import { fork } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

const GROWTH = "--heap-growing-percent";

/** Left to itself on a large machine, V8 lets a heap grow to four times what is in use before it collects. A small young
 * generation saves more, but slows the parsing of JUnit, so only the server has one. */
const OPTIONS_OF = new Map([
  ["serve", [`${GROWTH}=25`, "--max-semi-space-size=8"]],
  ...["worker", "sync", "import"].map((command): [string, string[]] => [command, [`${GROWTH}=30`]]),
]);

export const needsTightHeap = ([command = ""]: readonly string[]): boolean =>
  OPTIONS_OF.has(command) && !process.execArgv.some((option) => option.startsWith(GROWTH));

/** Runs a command with its options, which Node takes only at its start, and ends as that command does. */
export async function runWithTightHeap(program: string, args: string[]): Promise<void> {
  const child = fork(program, args, { execArgv: [...OPTIONS_OF.get(args[0]!)!, ...process.execArgv] });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  // As a shell tells of a signal. A container's first process cannot end itself by one.
  process.exitCode = code ?? 128 + constants.signals[signal];
}

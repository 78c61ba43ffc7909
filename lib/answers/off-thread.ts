import type { Context } from "@/lib/config/context";

/** A call that can be sent to another thread, which reads the config for itself. */
export interface Call {
  name: string;
  now: number;
  args: unknown[];
}

type Work = (context: Context, ...args: never[]) => Promise<unknown>;

const works = new Map<string, Work>();
// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofJudgingThread?: (call: Call) => Promise<unknown> };

/** From now on, what `offThread` has wrapped is done by this. */
export function setJudgingThread(run: (call: Call) => Promise<unknown>): void {
  shared.flakeproofJudgingThread = run;
}

/** No answer is stored for the past, and judging one may take long. A server does that on another thread, so that other
 * readers do not wait for it. The arguments and the result must be plain data. */
export function offThread<Args extends unknown[], Result>(
  name: string,
  work: (context: Context, ...args: Args) => Promise<Result>,
) {
  works.set(name, work as unknown as Work);
  return (context: Context, ...args: Args): Promise<Result> =>
    (shared.flakeproofJudgingThread?.({ name, now: context.now, args }) as Promise<Result> | undefined) ??
    work(context, ...args);
}

/** Does a call on the thread that it was sent to. */
export const answerCall = (context: Context, { name, now, args }: Call): Promise<unknown> =>
  works.get(name)!({ ...context, now }, ...(args as never[]));

import { explainFailure } from "@/lib/base/database-fault";
import { asOneAnswer } from "@/lib/base/one-answer";
import { isProblem, Problem } from "@/lib/base/problem";
import type { Context } from "@/lib/config/context";

/** A call that can be sent to another thread, which reads the config for itself. */
export interface Call extends Pick<Context, "now" | "asOf" | "mayLag"> {
  name: string;
  args: unknown[];
  /** It is made for one reader. Others may be waiting for a judgement too. */
  isReport?: boolean;
}

/** An error loses its fields on the way between threads. */
export type Reply = { result: unknown } | { problem: Pick<Problem, "code" | "message"> };

type Work = (context: Context, ...args: never[]) => Promise<unknown>;
const works = new Map<string, Work>();

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofJudgingThread?: (call: Call) => Promise<Reply> };

/** From now on, what `offThread` has wrapped is done by this. */
export function setJudgingThread(run: (call: Call) => Promise<Reply>): void {
  shared.flakeproofJudgingThread = run;
}

/** For work that may take long, such as judging the past. A server does it on another thread, so that other readers do not
 * wait for it. The arguments and the result must be plain data. */
export function offThread<Args extends unknown[], Result>(
  name: string,
  work: (context: Context, ...args: Args) => Promise<Result>,
  isReport = false,
) {
  works.set(name, work as unknown as Work);
  return async (context: Context, ...args: Args): Promise<Result> => {
    if (!shared.flakeproofJudgingThread) return work(context, ...args);
    const reply = await shared.flakeproofJudgingThread({
      name,
      now: context.now,
      asOf: context.asOf,
      mayLag: context.mayLag,
      args,
      isReport,
    });
    if ("problem" in reply) throw new Problem(reply.problem.code, reply.problem.message);
    return reply.result as Result;
  };
}

/** The same for a whole report, which is one answer on that thread. */
export const reportOffThread = <Query, Result>(
  name: string,
  report: (context: Context, query: Query) => Promise<Result>,
) => offThread(name, (context, query: Query) => asOneAnswer(() => report(context, query)), true);

/** The same for a report that is quick for today, since its answers are stored. */
export function pastOffThread<Query extends { asOf?: number }, Result>(
  name: string,
  report: (context: Context, query: Query) => Promise<Result>,
) {
  const ofPast = reportOffThread(name, report);
  return (context: Context, query: Query) => (query.asOf === undefined ? report : ofPast)(context, query);
}

/** Does a call on the thread that it was sent to. */
export async function answerCall(context: Context, { name, now, asOf, mayLag, args }: Call): Promise<Reply> {
  try {
    return { result: await works.get(name)!({ ...context, now, asOf, mayLag }, ...(args as never[])) };
  } catch (thrown) {
    const error = explainFailure(thrown);
    if (!isProblem(error)) throw error;
    return { problem: { code: error.code, message: error.message } };
  }
}

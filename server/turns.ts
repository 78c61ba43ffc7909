import pLimit, { type LimitFunction } from "p-limit";
import type { Call, Reply } from "@/lib/answers/off-thread";
import { getOrMake } from "@/lib/base/collections";
import { currentResponse } from "@/lib/base/page-status";
import { Problem } from "@/lib/base/problem";

/** Has calls wait for their turn by their kind, so that a quick question never waits behind past boards. Two of a kind
 * would only share one core while each took its memory. A report whose reader has left by then is not made. */
export function inTurns(run: (call: Call) => Promise<Reply>): (call: Call) => Promise<Reply> {
  const turns = new Map<string, LimitFunction>();
  return (call) => {
    const inTurn = getOrMake(turns, call.name, () => pLimit(1));
    const response = call.isReport ? currentResponse.getStore() : undefined;
    return inTurn(() =>
      response?.destroyed ? Promise.reject(new Problem("busy", "The reader has left.")) : run(call),
    );
  };
}

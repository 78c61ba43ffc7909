import type { MessagePort } from "node:worker_threads";
import "@/ingest/derive/keep-tidy";
import "@/lib/reports/board/branch";
import "@/lib/reports/board/home";
import "@/lib/reports/failure/search";
import "@/lib/reports/failure/tests";
import "@/lib/reports/job/run-detail";
import "@/lib/reports/job/shifts";
import "@/lib/reports/job/variants";
import { answerCall, type Call, type Reply } from "@/lib/answers/off-thread";
import { startLogging } from "@/lib/base/log";
import { currentContext } from "@/lib/config/context";
import { setSite, type Site } from "@/lib/contracts/site/site";
import { shareHistories } from "@/lib/history";

startLogging();

/** A call that is named by a path is to that route of the API. */
export default async function judge(call: Call & { site: Site }): Promise<Reply> {
  setSite(call.site);
  if (call.name.startsWith("/"))
    await import(`../app/api/v1/${call.name.slice(1).replaceAll("{", "[").replaceAll("}", "]")}/route.ts`);
  return answerCall(currentContext(), call);
}

export const share = (port: MessagePort): void => shareHistories(port);

/** It ends only this thread. */
export const end = (): never => process.exit();

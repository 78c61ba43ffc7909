import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import type { Job } from "@/lib/db/jobs";
import { loadHistory } from "@/lib/history";
import { listStoppedTests } from "../failure/stopped-tests";
import { getReadiness } from "./readiness";

export type JobSignals = Awaited<ReturnType<typeof getJobSignals>>;

/** What a job's page says beside its rate. */
export async function getJobSignals(context: Context, stored: Job, job: JobReport, range: Range) {
  return {
    stoppedTests: await listStoppedTests(await loadHistory(context, [stored], range)),
    readiness: await getReadiness(context, stored, range, job),
  };
}

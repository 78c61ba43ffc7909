import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import type { Range, Side } from "@/lib/contracts/common";
import { rememberOfJob } from "@/lib/db/job-memory";
import type { Job } from "@/lib/db/jobs";
import { findNewestRuns } from "@/lib/db/runs";
import { isCounted } from "@/lib/domain/run/run";
import { STEADY_REACH, steadyRuns } from "@/lib/domain/run/steady";
import { sideOfRuns } from "../side";
import { isInOutage, outagesOf } from "./outages";

/** The job's counted runs since its rate last shifted, up to the end of a range. */
export async function findSteadySide(context: Context, job: Job, { to, asOf }: Range): Promise<Side> {
  const outages = outagesOf(job.name, context.config);
  const [side] = await rememberOfJob(job, `steady ${shortHash([to, asOf, outages])}`, async () => {
    const runs = await findNewestRuns(context, { jobId: job.id, to, asOf }, STEADY_REACH.runs);
    return [sideOfRuns(steadyRuns(runs.reverse().filter((run) => isCounted(run) && !isInOutage(run, outages))))];
  });
  return side!;
}

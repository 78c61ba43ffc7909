import { shortHash } from "@/lib/base/hash";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import { rememberOfJob } from "@/lib/db/job-memory";
import type { Job } from "@/lib/db/jobs";
import { findRuns } from "@/lib/db/runs";
import { findAttempts, type Attempt } from "@/lib/domain/pull/attempts";
import { countOutcomes } from "@/lib/domain/run/run";
import { isInOutage, outagesOf } from "./outages";

/** The attempts that began in a range, without the runs of declared outages. */
export async function loadAttempts(context: Context, job: Job, { from = 0, to, asOf }: Range): Promise<Attempt[]> {
  const outages = outagesOf(job.name, context.config);
  // A run in the range may be the retest of one before it.
  const runs = await findRuns(context, job.id, { from: Math.max(0, from - DEFAULT_WINDOW), to, asOf });
  return findAttempts(runs.filter((run) => !isInOutage(run, outages))).filter(({ first }) => first.at >= from);
}

export function countAttempts(attempts: readonly Attempt[]): NonNullable<JobReport["pulls"]> {
  const { passed, failed } = countOutcomes(attempts.map(({ first }) => first));
  return {
    count: new Set(attempts.map(({ first }) => `${first.repo} ${first.pull}`)).size,
    firstAttempts: { passed, failed },
    retests: attempts.reduce((sum, { retests }) => sum + retests.length, 0),
  };
}

export async function reportPulls(context: Context, job: Job, range: Range): Promise<JobReport["pulls"]> {
  if (job.type !== "presubmit") return null;
  const key = shortHash([range.from, range.to, range.asOf, outagesOf(job.name, context.config)]);
  const [pulls] = await rememberOfJob(job, `attempts ${key}`, async () => [
    countAttempts(await loadAttempts(context, job, range)),
  ]);
  return pulls!;
}

import { outagesOf } from "@/lib/answers/surroundings";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import type { Job } from "@/lib/db/jobs";
import { findAttempts, type Attempt } from "@/lib/domain/pull/attempts";
import { countOutcomes } from "@/lib/domain/run/run";
import type { History } from "@/lib/history";
import { isInOutage } from "@/lib/judge/status/rate";

/** The attempts that began in a range, without the runs of declared outages. */
export function findAttemptsIn(
  { config }: Context,
  history: History,
  job: Job,
  { from = 0, to = Infinity }: Range,
): Attempt[] {
  const outages = outagesOf(job.name, config);
  // A run in the range may be the retest of one before it.
  const { runs } = history.ofJob(job, { moment: from, length: DEFAULT_WINDOW, runs: 0 });
  const pulls = new Set(runs.filter(({ at }) => at >= from && at <= to).map(({ pull }) => pull));
  return findAttempts(runs.filter((run) => run.at <= to && pulls.has(run.pull) && !isInOutage(run, outages))).filter(
    ({ first }) => first.at >= from,
  );
}

export function countAttempts(attempts: readonly Attempt[]): NonNullable<JobReport["pulls"]> {
  const { passed, failed } = countOutcomes(attempts.map(({ first }) => first));
  return {
    count: new Set(attempts.map(({ first }) => `${first.repo} ${first.pull}`)).size,
    firstAttempts: { passed, failed },
    retests: attempts.reduce((sum, { retests }) => sum + retests.length, 0),
  };
}

import { distinct, groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findErrorTitles, findFailures } from "@/lib/db/failures";
import type { SummarisedJob } from "@/lib/db/jobs";
import { findRun } from "@/lib/db/runs";
import type { Attempt } from "@/lib/domain/pull/attempts";
import { judgeReadiness } from "@/lib/domain/pull/readiness";
import { windowOf } from "@/lib/domain/run/job-summary";
import { countOutcomes } from "@/lib/domain/run/run";
import { STEADY_REACH, steadyRuns } from "@/lib/domain/run/steady";
import { rateOf } from "@/lib/stats/counts";
import { countAttempts, loadAttempts } from "./attempts";

const TOP_ERRORS = 5;

export type Readiness = NonNullable<Awaited<ReturnType<typeof getReadiness>>>;

const wasCured = ({ retests }: Attempt) => retests.some(({ outcome }) => outcome === "passed");

/** Whether a presubmit passes PRs at their first attempt often enough to be required. It is judged on the dates that
 * were asked for, or else on its steady history if that is longer than the default window. */
export async function getReadiness(context: Context, job: SummarisedJob, range: Range, isStale: boolean) {
  if (job.type !== "presubmit" || !job.summary) return null;
  const { from = 0, to = job.summary.newestAt, asOf } = windowOf(job, range);
  const isAsked = range.from !== undefined && range.asOf === undefined;
  const all = await loadAttempts(context, job, {
    from: isAsked ? from : Math.max(0, to - STEADY_REACH.span),
    to,
    asOf,
  });
  const steadyFrom = steadyRuns(all.map(({ first }) => first))[0]?.at ?? from;
  const attempts = all.filter(({ first }) => first.at >= Math.min(from, steadyFrom));
  if (attempts.length === 0) return null;

  const counts = countAttempts(attempts);
  const failed = attempts.filter(({ first }) => first.outcome === "failed");
  const lately = countOutcomes(attempts.flatMap(({ first }) => (first.at >= from ? first : [])));
  const newest = await findRun(context, job.id, attempts.at(-1)!.first.buildId);
  return {
    ...counts,
    ...judgeReadiness(counts.firstAttempts, lately, context.config.target, isStale),
    firstAttempts: rateOf(counts.firstAttempts),
    from: toIso(attempts[0]!.first.at),
    to: toIso(attempts.at(-1)!.first.at),
    isLonger: attempts[0]!.first.at < from,
    isRequired: newest?.extras.required === true,
    /** Without revisions, a retest cannot be told from a new push. */
    knowsRevisions: attempts.every(({ first }) => first.head !== null),
    cured: failed.filter(wasCured).length,
    errors: await rankErrors(failed),
  };
}

/** What failed the first attempts, commonest first. */
async function rankErrors(failed: readonly Attempt[]) {
  const attemptOf = new Map(failed.map((attempt) => [attempt.first.id, attempt]));
  const failures = (await findFailures({ runIds: [...attemptOf.keys()] })).filter(({ flaky }) => !flaky);
  const errors = [...groupBy(failures, ({ errorId }) => errorId)]
    .map(([id, own]) => {
      const attempts = distinct(own.map(({ runId }) => attemptOf.get(runId)!));
      return {
        id,
        failed: attempts.length,
        pulls: countAttempts(attempts).count,
        cured: attempts.filter(wasCured).length,
      };
    })
    .sort((a, b) => b.failed - a.failed || (a.id < b.id ? -1 : 1))
    .slice(0, TOP_ERRORS);
  const titles = await findErrorTitles(errors.map(({ id }) => id));
  return errors.map((error) => ({ ...error, title: titles.get(error.id) ?? error.id }));
}

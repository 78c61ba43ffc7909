import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { JobReport } from "@/lib/contracts/jobs";
import { findErrorTitles } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findRun } from "@/lib/db/runs";
import type { Attempt } from "@/lib/domain/pull/attempts";
import { judgeReadiness } from "@/lib/domain/pull/readiness";
import { countOutcomes } from "@/lib/domain/run/run";
import { windowOf } from "@/lib/domain/run/window";
import { loadHistory } from "@/lib/history";
import { STEADY_REACH, steadyRuns } from "@/lib/judge/status/rate";
import { readinessInWords } from "@/lib/render/words/readiness-words";
import { rateOf } from "@/lib/stats/counts";
import { countAttempts, findAttemptsIn } from "./attempts";

const TOP_ERRORS = 5;

export type Readiness = NonNullable<Awaited<ReturnType<typeof getReadiness>>>;

const wasCured = ({ retests }: Attempt) => retests.some(({ outcome }) => outcome === "passed");

/** Whether a presubmit passes PRs at their first attempt often enough to be required. It is judged on the dates that
 * were asked for, or else on its steady history if that is longer than the default window. */
export async function getReadiness(context: Context, job: Job, range: Range, { stale, status }: JobReport) {
  if (job.type !== "presubmit" || job.newestAt === null) return null;
  const { from = 0, to = job.newestAt, asOf } = windowOf(job, range);
  const isAsked = range.from !== undefined && range.asOf === undefined;
  const history = await loadHistory(context, [job], { from: 0, asOf });
  const all = findAttemptsIn(context, history, job, { from: isAsked ? from : Math.max(0, to - STEADY_REACH.span), to });
  const steadyFrom = steadyRuns(all.map(({ first }) => first))[0]?.at ?? from;
  const attempts = all.filter(({ first }) => first.at >= Math.min(from, steadyFrom));
  if (attempts.length === 0) return null;

  const counts = countAttempts(attempts);
  const failed = attempts.filter(({ first }) => first.outcome === "failed");
  const lately = countOutcomes(attempts.flatMap(({ first }) => (first.at >= from ? first : [])));
  const newest = await findRun(context, job.id, attempts.at(-1)!.first.buildId);
  const isRequired = newest?.extras.required === true;
  const { target } = context.config;
  const red = status?.kind === "failing" || status?.kind === "no-result" ? status.kind : undefined;
  return {
    ...counts,
    ...readinessInWords(
      judgeReadiness(counts.firstAttempts, lately, target, stale ? "stopped" : red),
      counts.firstAttempts,
      target,
      isRequired,
    ),
    firstAttempts: rateOf(counts.firstAttempts),
    from: toIso(attempts[0]!.first.at),
    to: toIso(attempts.at(-1)!.first.at),
    isLonger: attempts[0]!.first.at < from,
    isRequired,
    /** Without revisions, a retest cannot be told from a new push. */
    knowsRevisions: attempts.every(({ first }) => first.head !== null),
    cured: failed.filter(wasCured).length,
    errors: await rankErrors(failed),
  };
}

/** What failed the first attempts, commonest first. */
async function rankErrors(failed: readonly Attempt[]) {
  const sightings = failed.flatMap((attempt) => attempt.first.errorIds.map((id) => ({ id, attempt })));
  const errors = [...groupBy(sightings, ({ id }) => id)]
    .map(([id, own]) => {
      const attempts = own.map(({ attempt }) => attempt);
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

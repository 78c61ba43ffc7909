import { findCurrentLives } from "@/lib/answers/lives";
import { outagesOf } from "@/lib/answers/surroundings";
import { findVerdicts } from "@/lib/answers/verdicts";
import { watchedConfig } from "@/lib/answers/watched";
import { DAY, MINUTE, toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { Overall } from "@/lib/contracts/overall";
import type { Digest, DigestQuery } from "@/lib/contracts/pasting";
import type { Job } from "@/lib/db/jobs";
import { countOutcomes } from "@/lib/domain/run/run";
import { loadHistory, type History } from "@/lib/history";
import { isInOutage } from "@/lib/judge/status/rate";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import { countsOf } from "@/lib/judge/verdict/pool";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { isReliable } from "@/lib/stats/counts";
import { listChangeRows } from "../change/changes";
import { reportErrors } from "../failure/errors";
import { jobsInScope, withoutOutages } from "../failure/figures";
import { listShifts } from "../job/shifts";
import { reportPeriod } from "../news/period";

const WORST = 5;
const NEW = 10;

/** What a team should hear about a week. By default it ends with the newest run, like every window. */
export async function getDigest(context: Context, { days, group, ...query }: DigestQuery): Promise<Digest> {
  const allJobs = await jobsInScope(context, { group });
  // A copy that is made now is pinned to now, for which the answers are stored.
  const asOf = (query.asOf ?? Infinity) < context.now - MINUTE ? query.asOf : undefined;
  const end = query.to === undefined ? asOf : Math.min(query.to, asOf ?? Infinity);
  const findNewest = async () => (await loadHistory(context, allJobs, { from: 0, to: query.asOf, asOf })).newestStart();
  const to = query.to === undefined ? (await findNewest()) || (end ?? context.now) : end!;
  const range = { from: Math.max(0, to - days * DAY), to };
  const history = await loadHistory(context, allJobs, { ...range, asOf });
  const ran = allJobs.map((job) => ({ job, runs: history.ofJob(job).runs })).filter(({ runs }) => runs.length > 0);
  const jobs = ran.map(({ job }) => job);

  const counted = withoutOutages(context, history);
  const worst = counted.rankErrors({ offset: 0, limit: WORST }).items;
  const fresh = await findFresh(context, counted, jobs, range.from, end);
  const { passed, failed } = countOutcomes(
    ran.flatMap(({ job, runs }) => {
      const outages = outagesOf(job.name, context.config);
      return runs.filter((run) => !isInOutage(run, outages));
    }),
  );
  const shifts = await listShifts(context, jobs, { ...range, asOf: end });
  return {
    from: toIso(range.from),
    to: toIso(to),
    synthetic: jobs.some(({ synthetic }) => synthetic),
    jobs: jobs.length,
    passed,
    failed,
    ...(await reportPeriod(context, range.from, end, group)),
    worstErrors: await reportErrors(context, worst, "ever", end),
    newErrors: await reportErrors(context, fresh.slice(0, NEW), "ever", end),
    totals: { newErrors: fresh.length },
    shifts: shifts.sort((a, b) => a.after.rate! - a.before.rate! - (b.after.rate! - b.before.rate!)),
    decided: await findDecided(context, range.from, end, groupMatcher(group, context.config)),
    complete: history.complete,
  };
}

/** The errors that were first seen since `from`, the costliest first. */
async function findFresh(
  context: Context,
  history: History,
  jobs: readonly Job[],
  from: number,
  end: number | undefined,
) {
  const ids = history.findErrorIds();
  const firsts = history.findFirstHitsEver(ids);
  const unseen = new Set(ids.filter((_, index) => firsts[index]! >= from));
  // In a job that was first seen this week every error would be new, so there only its state can tell.
  const established = new Set(jobs.filter(({ oldestAt }) => oldestAt! < from).map(({ name }) => name));
  const lives = await findCurrentLives(context, end);
  return history
    .rankErrors({ offset: 0, limit: unseen.size }, (id) => unseen.has(id))
    .items.filter((error) => error.jobs.some((job) => established.has(job)) || lives[error.id]?.state === "new");
}

/** The changes whose answer is decided at the end, and was another at the start. */
async function findDecided(
  context: Context,
  from: number,
  to: number | undefined,
  isWanted: (job: string) => boolean,
): Promise<Digest["decided"]> {
  const changes = (await watchedConfig(context)).changes.filter(
    ({ mergedAt = from }) => mergedAt >= from - 2 * SIDE_REACH,
  );
  const earlier = await findVerdicts(context, changes, { asOf: from });
  // A rate that is summed over jobs, or that of one error, says nothing of whether a job is reliable.
  const isReliableBy = ({ answer, after }: Pick<Overall, "answer" | "after">, jobs: number) =>
    answer === "better" && jobs === 1 && isReliable(countsOf(after), context.config.target);
  return (await listChangeRows(context, changes, to)).flatMap(({ id, title, overall }, index) => {
    const { answer, verdict, summary, jobs } = overall;
    const [was, reliable] = [earlier[index]!, isReliableBy(overall, jobs.length)];
    const isSame = was.answer === answer && isReliableBy(was, was.shares.length) === reliable;
    if (isSame || VERDICT_OF[answer] === "inconclusive" || answer === "no-data") return [];
    if (!jobs.some(({ job }) => isWanted(job))) return [];
    const { job } = jobs.toSorted((a, b) => b.before.hits + b.after.hits - a.before.hits - a.after.hits)[0]!;
    return { id, title, job, answer, verdict, reliable, summary };
  });
}

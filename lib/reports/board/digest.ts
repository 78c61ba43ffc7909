import type { Context } from "@/lib/config/context";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { Digest, DigestQuery } from "@/lib/contracts/pasting";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { loadHistory } from "@/lib/history";
import { SIDE_REACH } from "@/lib/domain/verdict/placement";
import { DAY, toIso } from "@/lib/base/time";
import type { Counts } from "@/lib/stats/counts";
import { judgeChange } from "../change/changes";
import { reportErrors } from "../failure/errors";
import { reportShifts } from "../job/shifts";
import { reportPeriod } from "../news/period";
import { findLeftOut, lessOutages } from "../rates/outages";
import { watchedConfig } from "../change/watched";

const WORST = 5;
const NEW = 10;
const RANKED = 1000;

/** What a team should hear about a week. By default it ends with the newest run, like every window. */
export async function getDigest(context: Context, { days, to: end }: DigestQuery): Promise<Digest> {
  const allJobs = await findSummarisedJobs();
  const to =
    end ?? (allJobs.reduce((newest, { summary }) => Math.max(newest, summary?.newestAt ?? 0), 0) || context.now);
  const range = { from: Math.max(0, to - days * DAY), to };
  const history = await loadHistory(context, allJobs, range);
  const results = history.countRuns();
  const jobs = results.map(({ job }) => job);

  const errors = history.rankErrors({ offset: 0, limit: RANKED }).items;
  // In a job that was first seen this week, every error would be new.
  const established = new Set(jobs.filter(({ summary }) => summary!.oldestAt < range.from).map(({ name }) => name));
  const fresh = errors.filter(
    (error) => error.firstEverAt >= range.from && error.jobs.some((job) => established.has(job)),
  );
  const sumOf = (outcome: keyof Counts) => results.reduce((sum, result) => sum + result[outcome], 0);
  const counts = { passed: sumOf("passed"), failed: sumOf("failed") };
  const shifts = await reportShifts(context, history);
  return {
    from: toIso(range.from),
    to: toIso(to),
    synthetic: jobs.some(({ synthetic }) => synthetic),
    jobs: jobs.length,
    ...lessOutages(counts, [...(await findLeftOut(context, jobs, range)).values()].flat()),
    ...(await reportPeriod(context, range.from, end)),
    worstErrors: await reportErrors(context, errors.slice(0, WORST), "ever", end),
    newErrors: await reportErrors(context, fresh.slice(0, NEW), "ever", end),
    shifts: shifts.sort((a, b) => a.after.rate! - a.before.rate! - (b.after.rate! - b.before.rate!)),
    decided: await findDecided(context, range.from, end),
    complete: history.complete,
  };
}

const standingOf = ({ verdict, reliable, relapsed }: ChangeComparison) =>
  verdict === "no-data" || verdict === "inconclusive"
    ? null
    : `${verdict} ${verdict === "improved" && reliable} ${relapsed}`;

/** The verdicts that stand otherwise at the end than they did at the start. */
async function findDecided(context: Context, from: number, to: number | undefined): Promise<Digest["decided"]> {
  const decided: Digest["decided"] = [];
  for (const change of (await watchedConfig(context)).changes) {
    if ((change.mergedAt ?? from) < from - 2 * SIDE_REACH) continue;
    const [earlier, later] = [
      await judgeChange(context, change, { asOf: from }),
      await judgeChange(context, change, { asOf: to }),
    ];
    later.comparisons.forEach((comparison, index) => {
      const { job, verdict, reliable, relapsed, summary } = comparison;
      if (standingOf(comparison) === null || standingOf(comparison) === standingOf(earlier.comparisons[index]!)) return;
      decided.push({ id: change.id, title: change.title, job, verdict, reliable, relapsed, summary });
    });
  }
  return decided;
}

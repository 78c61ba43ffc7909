import type { Context } from "@/lib/config/context";
import type { ChangeReport } from "@/lib/contracts/changes";
import type { Digest, DigestQuery } from "@/lib/contracts/pasting";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { loadHistory } from "@/lib/history";
import { SIDE_REACH } from "@/lib/domain/verdict/placement";
import { DAY, toIso } from "@/lib/base/time";
import type { Counts } from "@/lib/stats/counts";
import { shownJobOf } from "../change/change-view";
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

const standingOf = ({ verdict, reliable, relapsed }: Digest["decided"][number]) =>
  verdict === "no-data" || verdict === "inconclusive"
    ? null
    : `${verdict} ${verdict === "improved" && reliable} ${relapsed}`;

/** A change that names no jobs is about its error alone, so the pass rates of its repo's jobs are not credited to it. */
function verdictsOf(change: ChangeReport): Digest["decided"] {
  const { id, title, jobs, overall, comparisons } = change;
  if (jobs.length > 0)
    return comparisons.map(({ job, verdict, reliable, relapsed, summary }) => ({
      id,
      title,
      job,
      verdict,
      reliable,
      relapsed,
      summary,
    }));
  const { verdict, summary, returnedAt } = overall;
  const shown = shownJobOf(change);
  return shown ? [{ id, title, job: shown.job, verdict, reliable: false, relapsed: returnedAt !== null, summary }] : [];
}

/** The verdicts that stand otherwise at the end than they did at the start. */
async function findDecided(context: Context, from: number, to: number | undefined): Promise<Digest["decided"]> {
  const decided: Digest["decided"] = [];
  for (const change of (await watchedConfig(context)).changes) {
    if ((change.mergedAt ?? from) < from - 2 * SIDE_REACH) continue;
    const [earlier, later] = [
      await judgeChange(context, change, { asOf: from }),
      await judgeChange(context, change, { asOf: to }),
    ];
    const before = verdictsOf(earlier);
    verdictsOf(later).forEach((verdict, index) => {
      const was = before[index] ? standingOf(before[index]) : null;
      if (standingOf(verdict) !== null && standingOf(verdict) !== was) decided.push(verdict);
    });
  }
  return decided;
}

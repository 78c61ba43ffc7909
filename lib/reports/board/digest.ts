import type { Context } from "@/lib/config/context";
import type { ChangeComparison } from "@/lib/contracts/changes";
import type { ChangePoint } from "@/lib/contracts/jobs";
import type { Digest, DigestQuery } from "@/lib/contracts/pasting";
import { findErrorSpans } from "@/lib/db/failures";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { countResults, findStoredChangePoints } from "@/lib/db/totals";
import { SIDE_REACH } from "@/lib/domain/verdict/placement";
import { DAY, toIso } from "@/lib/base/time";
import { judgeChange } from "../change/changes";
import { listErrors } from "../failure/errors";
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
  const results = await countResults(range);
  const ran = new Set(results.map(({ jobId }) => jobId));
  const jobs = allJobs.filter(({ id }) => ran.has(id));
  const totalOf = (wanted: string) =>
    results.reduce((sum, { result, runs }) => sum + (result === wanted ? runs : 0), 0);

  const { items } = await listErrors(context, { ...range, limit: RANKED });
  const spans = await findErrorSpans(items.map(({ id }) => id));
  const errors = items.map((error) => ({ ...error, firstSeen: toIso(spans.get(error.id)!.firstSeen) }));
  // In a job that was first seen this week, every error would be new.
  const established = new Set(jobs.filter(({ summary }) => summary!.oldestAt < range.from).map(({ name }) => name));
  const isWithin = (time: string) => Date.parse(time) >= range.from && Date.parse(time) <= to;

  const shifts = (await findStoredChangePoints()).flatMap(({ job, points }) =>
    (points as ChangePoint[]).filter(({ at }) => isWithin(at)).map((point) => ({ job, ...point })),
  );
  return {
    from: toIso(range.from),
    to: toIso(to),
    synthetic: jobs.some(({ synthetic }) => synthetic),
    jobs: jobs.length,
    passed: totalOf("passed"),
    failed: totalOf("failed"),
    worstErrors: errors.slice(0, WORST),
    newErrors: errors
      .filter((error) => isWithin(error.firstSeen) && error.jobs.some((job) => established.has(job)))
      .slice(0, NEW),
    shifts: shifts.sort((a, b) => a.after.rate! - a.before.rate! - (b.after.rate! - b.before.rate!)),
    decided: await findDecided(context, range.from, end),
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

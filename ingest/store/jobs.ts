import type { Database } from "@/lib/db/client";
import { STRIP_RUNS, type JobSummary } from "@/lib/domain/job-summary";
import { oldestFirst } from "@/lib/domain/run";
import { DEFAULT_WINDOW } from "@/lib/domain/time";

export async function ensureJob(db: Database, name: string): Promise<number> {
  const job =
    (await db.job.findUnique({ where: { name }, select: { id: true } })) ??
    (await db.job.create({ data: { name }, select: { id: true } }));
  return job.id;
}

/** Call in the transaction that changed a job's runs, so that its summary can never disagree with them. */
export async function refreshJob(db: Database, jobId: number): Promise<void> {
  const newest = await db.run.findMany({
    where: { jobId },
    orderBy: [{ at: "desc" }, { buildId: "desc" }],
    take: STRIP_RUNS,
    select: { buildId: true, at: true, result: true, type: true, repo: true, synthetic: true },
  });
  if (!newest[0]) {
    await db.job.delete({ where: { id: jobId } });
    return;
  }
  const newestAt = newest[0].at.getTime();
  const inWindow = { jobId, at: { gte: new Date(newestAt - DEFAULT_WINDOW) } };
  const whole = await db.run.aggregate({ where: { jobId }, _count: true, _min: { at: true } });
  const byResult = await db.run.groupBy({ by: ["result"], where: inWindow, _count: true });
  const countOf = (wanted: string | null) => byResult.find(({ result }) => result === wanted)?._count ?? 0;
  const unfinished = countOf(null)
    ? await db.run.findMany({ where: { ...inWindow, result: null }, select: { at: true }, orderBy: { at: "asc" } })
    : [];
  const summary: JobSummary = {
    runs: whole._count,
    oldestAt: whole._min.at!.getTime(),
    newestAt,
    results: {
      passed: countOf("passed"),
      failed: countOf("failed"),
      aborted: countOf("aborted"),
      error: countOf("error"),
    },
    unfinishedAt: unfinished.map(({ at }) => at.getTime()),
    recent: newest.map(({ buildId, at, result }) => ({ buildId, at: at.getTime(), result })).sort(oldestFirst),
  };
  // A run that has only just started may not have the files that tell its type.
  const typical = newest.find(({ result }) => result !== null) ?? newest[0];
  await db.job.update({
    where: { id: jobId },
    data: {
      summary,
      type: typical.type ?? "periodic",
      repo: newest.find(({ repo }) => repo)?.repo ?? null,
      synthetic: newest.some(({ synthetic }) => synthetic),
      revision: { increment: 1 },
    },
    select: { id: true },
  });
}

import type { PullName } from "@/lib/domain/run/pull";
import { isFromProw, LOST_AFTER } from "@/lib/domain/run/run";
import { database, inChunks } from "./client";
import { selectArrays, timeCell } from "./sql";

/** What its CI system said of a job's check in its newest runs on a PR. */
export async function findCheck(runIds: readonly number[]) {
  const db = await database();
  const select = { required: true, rerunCommand: true, origin: true };
  const runs = await db.run.findMany({ where: { id: { in: runIds.slice(-20) } }, select, orderBy: { at: "desc" } });
  const isProw = runs.some(({ origin }) => isFromProw(origin));
  return {
    required: runs.find(({ required }) => required !== null)?.required ?? null,
    // A job's own command can be anything, but Prow always knows this one.
    rerunCommand: runs.find(({ rerunCommand }) => rerunCommand)?.rerunCommand ?? (isProw ? "/retest" : null),
  };
}

const HITS_ASKED = 5;
const pipelineAt = (path: string) => path.replace(/\/attempts\/\d+$/, "");

/** By the IDs of pulled runs, the pipeline that each is in, whichever attempt of it, and whether it may fail there. */
export async function findPipelines(runIds: readonly number[]) {
  const db = await database();
  const runs = await inChunks(runIds, (ids) =>
    db.run.findMany({
      where: { id: { in: ids }, path: { not: null } },
      select: { id: true, path: true, required: true },
    }),
  );
  return new Map(
    runs.map(({ id, path, required }) => [id, { name: pipelineAt(path!), isOptional: required === false }]),
  );
}

/** The IDs of a job's latest pulled runs with an error, off one PR, and of the runs of `jobIds` that led up to them. */
export async function findHitsInPipelines(
  { jobId, errorId, pull, asOf }: { jobId: number; errorId: string; pull: number; asOf?: number },
  jobIds: readonly number[],
) {
  const db = await database();
  const failures = await db.failure.findMany({
    where: {
      ...{ jobId, errorId },
      run: {
        ...{ origin: "api", path: { not: null }, OR: [{ pull: null }, { pull: { not: pull } }] },
        ...(asOf !== undefined && { finishedAt: { lte: new Date(asOf) } }),
      },
    },
    select: { run: { select: { id: true, at: true, path: true } } },
    orderBy: { at: "desc" },
    take: HITS_ASKED,
  });
  const OR = failures.map(({ run: { at, path } }) => ({
    at: { gte: new Date(at.getTime() - LOST_AFTER), lte: at },
    path: { startsWith: pipelineAt(path!) },
  }));
  const around = await inChunks(OR.length > 0 ? jobIds : [], (ids) =>
    db.run.findMany({ where: { jobId: { in: ids }, OR }, select: { id: true } }),
  );
  return { hits: failures.map(({ run }) => run.id), around: around.map(({ id }) => id) };
}

/** The PRs that have a comment of ours and were looked up on GitHub since a time. Their repos are in lower case. */
export async function findCommentedPulls(since: number): Promise<PullName[]> {
  const rows = await selectArrays<[string, number]>(
    ["c.repo, c.pull"],
    `"Comment" c JOIN "PullRequest" p ON p.repo = c.repo AND p.number = c.pull WHERE p."checkedAt" >= $1`,
    new Date(since),
  );
  return rows.map(([repo, pull]) => ({ repo, pull }));
}

/** When any of these jobs first ran on a PR with one of these numbers. */
export async function findFirstStartOnPulls(jobIds: readonly number[], pulls: readonly number[]) {
  if (pulls.length === 0) return undefined;
  const rows = await selectArrays<[number, number]>(
    ['"jobId"', timeCell("at")],
    `(SELECT "jobId", min(at) AS at FROM "Run" WHERE pull IN (${pulls.map((_, index) => `$${index + 1}`)}) GROUP BY "jobId") firsts`,
    ...pulls,
  );
  const starts = rows.flatMap(([jobId, at]) => (jobIds.includes(jobId) ? at : []));
  return starts.length > 0 ? Math.min(...starts) : undefined;
}

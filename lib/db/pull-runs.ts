import type { PullName } from "@/lib/domain/run/pull";
import { isFromProw, LOST_AFTER, type Origin } from "@/lib/domain/run/run";
import { database, inChunks } from "./client";
import { jsonList, selectArrays, timeCell } from "./sql";

const CHECKS_ASKED = 20;

/** Reads what their CI system said of these runs' checks. The function gives that of the newest among some of them, which
 * are oldest first. */
export async function checkFinder(runIds: readonly number[]) {
  const rows = await selectArrays<[number, boolean | number | null, string | null, Origin]>(
    ['id, required, "rerunCommand", origin'],
    `"Run" WHERE id IN ${jsonList("$1", "int")}`,
    JSON.stringify(runIds),
  );
  const byId = new Map(rows.map(([id, required, rerunCommand, origin]) => [id, { required, rerunCommand, origin }]));
  return (ids: readonly number[]) => {
    const runs = ids.slice(-CHECKS_ASKED).flatMap((id) => byId.get(id) ?? []);
    const required = runs.findLast((run) => run.required !== null)?.required ?? null;
    const isProw = runs.some(({ origin }) => isFromProw(origin));
    return {
      required: required === null ? null : Boolean(required),
      // A job's own command can be anything, but Prow always knows this one.
      rerunCommand: runs.findLast(({ rerunCommand }) => rerunCommand)?.rerunCommand ?? (isProw ? "/retest" : null),
    };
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

import type { PullName } from "@/lib/domain/run/pull";
import { isFromProw } from "@/lib/domain/run/run";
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
    runs.map(({ id, path, required }) => [
      id,
      { name: path!.replace(/\/attempts\/\d+$/, ""), isOptional: required === false },
    ]),
  );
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

import { z } from "zod";
import type { Context } from "@/lib/config/context";
import { name, type Page, type Paging } from "@/lib/contracts/common";
import type { RunReport, RunsQuery } from "@/lib/contracts/runs";
import { findNewestRuns, findRun, findRunsById } from "@/lib/db/runs";
import type { RunOfJob, Sliced } from "@/lib/history";
import { Problem } from "@/lib/base/problem";
import { secondsOf, type Run } from "@/lib/domain/run/run";
import { isStorableTime, timeOn, toIso } from "@/lib/base/time";
import { requireJob } from "./jobs";
import { cursorAfter, fromCursor, toCursor } from "../paging";

const positionSchema = z.object({ at: z.int().refine(isStorableTime), buildId: name });

export function reportRun(context: Context, job: string, run: Run): RunReport {
  const { buildId, outcome, failureKind, repo, branch, pull, batch, commit, head, url, labels, synthetic } = run;
  const times = {
    at: toIso(run.at),
    startedAt: toIso(run.startedAt),
    finishedAt: toIso(run.finishedAt),
    seconds: secondsOf(run, timeOn(context)),
  };
  return {
    job,
    buildId,
    outcome,
    failureKind,
    ...times,
    repo,
    branch,
    pull,
    batch,
    commit,
    head,
    url,
    labels,
    synthetic,
  };
}

/** Newest first. The cursor is a place in the history, so runs that arrive meanwhile repeat nothing. */
export async function listRuns(
  context: Context,
  { job: jobName, limit, cursor, ...filter }: RunsQuery,
): Promise<Page<RunReport>> {
  const job = await requireJob(context, jobName);
  const olderThan = cursor === undefined ? undefined : fromCursor(cursor, positionSchema);
  const runs = await findNewestRuns(context, { jobId: job.id, olderThan, ...filter }, limit + 1);
  const last = runs.length > limit ? runs[limit - 1] : undefined;
  return {
    items: runs.slice(0, limit).map((run) => reportRun(context, job.name, run)),
    nextCursor: last ? toCursor({ at: last.at, buildId: last.buildId }) : null,
  };
}

/** Reads the runs that a history has picked. One that has been removed since is left out. */
export async function pageOfRuns(context: Context, { items, hasMore }: Sliced<RunOfJob>, paging: Paging) {
  const found = await findRunsById(
    context,
    items.map(({ runId }) => runId),
  );
  const runs = new Map(found.map((run) => [run.id, run]));
  return {
    items: items.flatMap(({ job, runId }) => (runs.has(runId) ? reportRun(context, job, runs.get(runId)!) : [])),
    nextCursor: cursorAfter(paging, hasMore),
  };
}

export async function requireRun(context: Context, jobName: string, buildId: string) {
  const job = await requireJob(context, jobName);
  const found = await findRun(context, job.id, buildId);
  if (!found)
    throw new Problem("not-found", `${job.name} has no stored build ${buildId}. A new run appears with the next sync.`);
  return { job, ...found };
}

export async function getRun(context: Context, jobName: string, buildId: string): Promise<RunReport> {
  const { job, run } = await requireRun(context, jobName, buildId);
  return reportRun(context, job.name, run);
}

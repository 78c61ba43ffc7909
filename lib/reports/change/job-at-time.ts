import type { Context } from "@/lib/config/context";
import { changesOfJob, type Change, type Config } from "@/lib/config";
import type { Page } from "@/lib/contracts/common";
import type {
  CompareQuery,
  Comparison,
  JobComparison,
  PlacedRunReport,
  PlacedRunsFilter,
} from "@/lib/contracts/comparison";
import { findHistory } from "@/lib/db/runs";
import type { Split } from "@/lib/domain/verdict/placement";
import type { Counts } from "@/lib/stats/counts";
import { compareJob, compareSides, listPlacedRuns, placeJob, type PlacedJob } from "./comparison";
import { requireJob } from "../job/jobs";
import { sideOfCounts } from "../side";
import { watchedConfig } from "./watched";

export function getEvidence(context: Context, { before, after }: { before: Counts; after: Counts }): Comparison {
  return compareSides(sideOfCounts(before), sideOfCounts(after), context.config);
}

/** A label is too easily given to cut another change's window. */
export function otherChangesOf(job: string, config: Config, except?: Change): Split["otherChanges"] {
  return changesOfJob(job, config).flatMap(({ id, mergedAt, branch, origin }) =>
    mergedAt === undefined || id === except?.id || origin === "label" ? [] : { at: mergedAt, branch },
  );
}

export async function placeAtTime(
  context: Context,
  { job: name, at, branch, from, to, asOf }: CompareQuery,
): Promise<PlacedJob> {
  const job = await requireJob(context, name);
  return placeJob(job, await findHistory(context, job), {
    at,
    branch,
    from,
    to,
    asOf,
    otherChanges: otherChangesOf(job.name, await watchedConfig(context)),
  });
}

export async function getComparison(context: Context, query: CompareQuery): Promise<JobComparison> {
  return compareJob(context, await placeAtTime(context, query), context.config.target);
}

export async function listComparedRuns(
  context: Context,
  query: CompareQuery & PlacedRunsFilter,
): Promise<Page<PlacedRunReport>> {
  return listPlacedRuns(context, [await placeAtTime(context, query)], query);
}

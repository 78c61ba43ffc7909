import { changesOfJob, loadConfig, type Change, type Config } from "@/lib/config";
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

export function getEvidence({ before, after }: { before: Counts; after: Counts }): Comparison {
  return compareSides(sideOfCounts(before), sideOfCounts(after), loadConfig());
}

/** A label is too easily given to cut another change's window. */
export function otherChangesOf(job: string, config: Config, except?: Change): Split["otherChanges"] {
  return changesOfJob(job, config).flatMap(({ id, mergedAt, branch, origin }) =>
    mergedAt === undefined || id === except?.id || origin === "label" ? [] : { at: mergedAt, branch },
  );
}

export async function placeAtTime({ job: name, at, branch, from, to, asOf }: CompareQuery): Promise<PlacedJob> {
  const job = await requireJob(name);
  return placeJob(job, await findHistory(job), {
    at,
    branch,
    from,
    to,
    asOf,
    otherChanges: otherChangesOf(job.name, await watchedConfig()),
  });
}

export async function getComparison(query: CompareQuery): Promise<JobComparison> {
  return compareJob(await placeAtTime(query), loadConfig().target);
}

export async function listComparedRuns(query: CompareQuery & PlacedRunsFilter): Promise<Page<PlacedRunReport>> {
  return listPlacedRuns([await placeAtTime(query)], query);
}

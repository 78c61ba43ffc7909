import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type {
  CompareQuery,
  Comparison,
  JobComparison,
  PlacedRunReport,
  PlacedRunsFilter,
} from "@/lib/contracts/comparison";
import { placeRuns } from "@/lib/domain/verdict/placement";
import type { Counts } from "@/lib/stats/counts";
import { requireJob } from "../job/jobs";
import { compareBareCounts } from "./compare-sides";
import { compareJob } from "./comparison";
import type { PlacedJob } from "../change/place-change";
import { Past } from "./past";
import { listPlacedRuns } from "./placed-runs";
import { findStoppedInJob } from "./stopped-tests";
import { happeningsOf, surroundingsOf } from "./surroundings";
import { watchedConfig } from "../change/watched";

export function getEvidence(context: Context, { before, after }: { before: Counts; after: Counts }): Comparison {
  return compareBareCounts(context.config.target, { before, after });
}

export async function placeAtTime(context: Context, query: CompareQuery): Promise<PlacedJob> {
  const { at, branch, from, to, asOf } = query;
  const job = await requireJob(context, query.job);
  const config = await watchedConfig(context);
  const split = { at, branch, onlyBranch: branch !== undefined, from, to, asOf, ...surroundingsOf(job.name, config) };
  // A change at this very moment is what is being judged, and not another one beside it.
  split.otherChanges = split.otherChanges?.filter((other) => other.at !== at);
  for (const past = new Past(); ;) {
    const { runs, since } = await past.read(context, job, [at, from, to, asOf]);
    const placement = placeRuns(runs, split);
    const happenings = happeningsOf(job.name, placement.branch, config).filter((other) => other.at !== at);
    const placed = { ...placement, job, since, happenings, obstacle: null };
    if (!past.widenFor([placed])) return placed;
  }
}

export async function getComparison(context: Context, query: CompareQuery): Promise<JobComparison> {
  const placed = await placeAtTime(context, query);
  return compareJob(context, placed, { stopped: await findStoppedInJob(placed) });
}

export async function listComparedRuns(
  context: Context,
  query: CompareQuery & PlacedRunsFilter,
): Promise<Page<PlacedRunReport>> {
  return listPlacedRuns(context, [await placeAtTime(context, query)], query);
}

import type { Context } from "@/lib/config/context";
import type { Page } from "@/lib/contracts/common";
import type {
  CompareQuery,
  Comparison,
  JobComparison,
  PlacedRunReport,
  PlacedRunsFilter,
} from "@/lib/contracts/comparison";
import { pastOf } from "@/lib/answers/change-case";
import { loadHistory } from "@/lib/history";
import { findLimits, within } from "@/lib/judge/verdict/limits";
import { seatJob } from "@/lib/judge/verdict/seats";
import { sidesOf } from "@/lib/judge/verdict/pool";
import type { Counts } from "@/lib/stats/counts";
import { requireJob } from "../job/jobs";
import { compareBareCounts } from "./compare-sides";
import { compareJob, findStoppedInJob } from "./comparison";
import type { PlacedJob } from "../change/place-change";
import { listPlacedRuns } from "./placed-runs";
import { surroundingsOf } from "@/lib/answers/surroundings";
import { watchedConfig } from "@/lib/answers/watched";

export function getEvidence(context: Context, { before, after }: { before: Counts; after: Counts }): Comparison {
  return compareBareCounts(context.config.target, { before, after });
}

export async function placeAtTime(context: Context, query: CompareQuery): Promise<PlacedJob> {
  const { at, branch, from, to, asOf } = query;
  const job = await requireJob(context, query.job);
  const { otherChanges, happenings, outages } = surroundingsOf(job.name, await watchedConfig(context));
  const history = (await loadHistory(context, [job], { from: 0 })).ofJob(
    job,
    pastOf([at, from, to, asOf, job.newestAt]),
  );
  // A change at this very moment is what is being judged, and not another one beside it.
  const isOther = (other: { at: number }) => other.at !== at;
  const jobCase = {
    history,
    outages,
    otherChanges: otherChanges?.filter(isOther),
    happenings: happenings.filter(isOther),
  };
  const seat = seatJob(jobCase, [{ at, branch, onlyBranch: branch !== undefined, from, to, asOf }], null)[0]!;
  const limits = findLimits([seat], false)[0]!;
  const placement = within(seat.placement, limits);
  const share = {
    job: job.name,
    landing: 0,
    branch: placement.branch,
    isRecorded: false,
    ...sidesOf(placement, false),
  };
  return {
    ...placement,
    job,
    share,
    limits,
    unlimited: seat.placement,
    subject: null,
    happenings: seat.happenings,
    obstacle: null,
  };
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

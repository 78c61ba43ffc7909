import type { Context } from "@/lib/config/context";
import type { Paging } from "@/lib/contracts/common";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { DAY, toIso } from "@/lib/base/time";
import { listChanges } from "../change/changes";
import { rankErrorsIn } from "../failure/errors";
import { getHealth } from "./health";
import { loadHistory } from "@/lib/history";
import { pageOfJobs, rankJobs } from "../job/jobs";

const TOP_ERRORS = 5;
const MAX_CHANGES = 50;

export async function getHome(context: Context, paging: Paging) {
  const jobs = await findSummarisedJobs();
  const ranked = await rankJobs(context, jobs);
  const live = ranked.filter(({ job, stale }) => !stale && job.summary);
  // A job that has stopped costs nothing now, unless such jobs are all there is.
  const counted = live.length > 0 ? live : ranked;
  const isCounted = new Set(counted.map(({ job }) => job));
  const history = (await loadHistory(context, jobs, {})).countingOnly((job) => isCounted.has(job));
  const { target } = context.config;
  return {
    target,
    complete: history.complete,
    /** Where the digest's week starts. */
    weekFrom: toIso(
      Math.max(0, jobs.reduce((newest, { summary }) => Math.max(newest, summary?.newestAt ?? 0), 0) - 7 * DAY),
    ),
    sources: (await getHealth(context)).sources.filter(({ configured }) => configured),
    totals: {
      jobs: jobs.length,
      live: live.length,
      belowTarget: counted.filter(({ rate }) => (rate ?? 1) < target).length,
    },
    errors: (await rankErrorsIn(context, history, { limit: TOP_ERRORS })).items,
    changes: (await listChanges(context, { limit: MAX_CHANGES })).items,
    jobs: await pageOfJobs(context, ranked, paging),
  };
}

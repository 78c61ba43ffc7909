import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { RunsQuery } from "@/lib/contracts/runs";
import { findRuns } from "@/lib/db/runs";
import { changePointsOfJob } from "./shifts";
import { timeRuns, withEarlierPasses } from "./durations";
import { rankErrorsIn } from "../failure/errors";
import { loadHistory } from "@/lib/history";
import { getJob, requireJob } from "./jobs";
import { windowOf } from "@/lib/domain/run/job-summary";
import { listRuns } from "./runs";
import { rankTestsIn } from "../failure/tests";
import { markOf, timelineOf } from "./timeline";
import { getVariants } from "./variants";

const TOP = { limit: 8 };

/** A job's page: its rate in a range, and what lies behind it. */
export async function getJobView(context: Context, query: RunsQuery & Range) {
  const stored = await requireJob(context, query.job);
  const { from, to, asOf } = query;
  const job = await getJob(context, { job: stored.name, from, to, asOf });
  const range = windowOf(stored, query);
  const runs = await findRuns(context, stored.id, range);
  const history = await loadHistory(context, [stored], query);
  const changePoints = await changePointsOfJob(context, stored.id);
  return {
    job,
    target: context.config.target,
    timeline: await timelineOf(context, stored, {
      runs: runs.map((run) => markOf(run)),
      levels: [{ name: "Overall", side: job.window }],
      changePoints,
    }),
    changePoints,
    errors: await rankErrorsIn(context, history, { from, to, ...TOP }),
    tests: await rankTestsIn(context, history, TOP),
    durations: timeRuns(context, await withEarlierPasses(context, runs), range),
    variants: await getVariants(context, { job: stored.name, from, to }),
    runs: await listRuns(context, { ...query, ...range }),
  };
}

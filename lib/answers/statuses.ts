import { shortHash } from "@/lib/base/hash";
import { mapWithPauses } from "@/lib/base/pauses";
import type { Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { countMergedPulls, findMergeTimes } from "@/lib/db/derived/judgements";
import { findJobs, type Job } from "@/lib/db/jobs";
import { keyOfPull } from "@/lib/domain/run/pull";
import { loadHistory, type History } from "@/lib/history";
import { judgeJob, type JobJudgement } from "@/lib/judge/status/judge-job";
import { isStale, statusesAt, turningPointsOf, type Clocks, type SeriesStatus } from "@/lib/judge/status/status";
import { offThread } from "./off-thread";
import { findJudgements, type Asked } from "./stored";
import { outagesOf } from "./surroundings";

/** How a job stands, with the clock applied. */
export interface JobStatus extends Pick<JobJudgement, "rate"> {
  series: SeriesStatus[];
  isStale: boolean;
}

const stampOfSettings = ({ target, outages, aliases }: Config) => shortHash([target, outages, aliases]);

export async function askStatuses({ config }: Context, history: History, asOf = Infinity) {
  const [merges, settings] = [await countMergedPulls(), stampOfSettings(config)];
  let mergeTimes: ReturnType<typeof findMergeTimes> | undefined;
  return history.jobs.map((job): Asked<JobJudgement> => ({
    subject: String(job.id),
    inputs: `${history.stampOf([job])} ${settings} ${job.type === "presubmit" ? merges : ""}`,
    async judge() {
      const mergedAt = await (mergeTimes ??= findMergeTimes());
      return judgeJob({
        job: history.ofJob(job),
        target: config.target,
        outages: outagesOf(job.name, config),
        hasMerged: ({ repo, pull }) =>
          repo !== null && pull !== null && (mergedAt.get(keyOfPull({ repo, pull })) ?? NaN) <= asOf,
      });
    },
  }));
}

const statusOf = (judgement: JobJudgement, clocks: Clocks): JobStatus => ({
  rate: judgement.rate,
  series: statusesAt(judgement, clocks),
  isStale: isStale(judgement, clocks.now),
});

const judgeStatusesAt = offThread("statuses", async (context, jobs: readonly Job[], asOf: number) => {
  const newestAt = (await loadHistory(context, await findJobs(), { from: 0, to: asOf })).newestStart();
  const history = await loadHistory(context, jobs, { from: 0, to: asOf, asOf });
  const clocks = { now: Math.min(context.now, asOf), newestAt };
  return mapWithPauses(await askStatuses(context, history, asOf), async ({ judge }) => statusOf(await judge(), clocks));
});

/** How each of a history's jobs stands now. It must have all their runs. The list is the same one until that changes. */
export async function findStatusesIn(context: Context, history: History): Promise<readonly JobStatus[]> {
  const { config, now } = context;
  const all = await findJobs();
  // During a sync, the jobs may be ahead of their histories.
  const newestAt =
    history.jobs.length === all.length
      ? history.newestStart()
      : all.reduce((newest, job) => Math.max(newest, job.newestAt ?? 0), 0);
  const question = `statuses ${history.stamp} ${await countMergedPulls()} ${stampOfSettings(config)}`;
  const judgements = await history.remember(question, async () =>
    findJudgements("status", await askStatuses(context, history)),
  );
  const turns = await history.remember(`${question} turns`, async () => judgements.flatMap(turningPointsOf));
  const clocks = { now, newestAt: Math.min(newestAt, now) };
  return history.remember(`${question} ${clocks.newestAt} ${turns.filter((at) => at <= now).length}`, async () =>
    judgements.map((judgement) => statusOf(judgement, clocks)),
  );
}

/** How each of these jobs stands, now or at a time. */
export async function findStatuses(
  context: Context,
  jobs: readonly Job[],
  asOf?: number,
): Promise<readonly JobStatus[]> {
  return asOf === undefined
    ? findStatusesIn(context, await loadHistory(context, jobs, { from: 0 }))
    : judgeStatusesAt(context, jobs, asOf);
}

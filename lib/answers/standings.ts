import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import { countMergedPulls, findMergeTimes } from "@/lib/db/derived/judgements";
import { findJobs, type Job } from "@/lib/db/jobs";
import { keyOfPull } from "@/lib/domain/run/pull";
import { loadHistory, type History } from "@/lib/history";
import { judgeJob, type JobJudgement } from "@/lib/judge/standing/judge-job";
import { isStale, standingsAt, type Clocks, type Standing } from "@/lib/judge/standing/standing";
import { offThread } from "./off-thread";
import { findJudgements, type Asked } from "./stored";
import { outagesOf } from "./surroundings";

/** How a job stands, with the clock applied. */
export interface JobStanding extends Pick<JobJudgement, "rate"> {
  series: Standing[];
  isStale: boolean;
}

export async function askStandings({ config }: Context, history: History, jobs: readonly Job[], asOf = Infinity) {
  const merges = jobs.some(({ type }) => type === "presubmit") ? await countMergedPulls() : 0;
  const settings = shortHash([config.target, config.outages, config.aliases]);
  let mergeTimes: ReturnType<typeof findMergeTimes> | undefined;
  return jobs.map((job): Asked<JobJudgement> => ({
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

const standingOf = (judgement: JobJudgement, clocks: Clocks): JobStanding => ({
  rate: judgement.rate,
  series: standingsAt(judgement, clocks),
  isStale: isStale(judgement, clocks.now),
});

const judgeStandingsAt = offThread("standings", async (context, jobs: readonly Job[], asOf: number) => {
  const newestAt = (await loadHistory(context, await findJobs(), { from: 0, to: asOf })).newestStart();
  const history = await loadHistory(context, jobs, { from: 0, to: asOf, asOf });
  const standings: JobStanding[] = [];
  for (const { judge } of await askStandings(context, history, jobs, asOf))
    standings.push(standingOf(await judge(), { now: Math.min(context.now, asOf), newestAt }));
  return standings;
});

/** How each of these jobs stands, now or at a time. */
export async function findStandings(context: Context, jobs: readonly Job[], asOf?: number): Promise<JobStanding[]> {
  if (asOf !== undefined) return judgeStandingsAt(context, jobs, asOf);
  const newestAt = (await findJobs()).reduce((newest, job) => Math.max(newest, job.newestAt ?? 0), 0);
  const history = await loadHistory(context, jobs, { from: 0 });
  const judgements = await findJudgements("standing", await askStandings(context, history, jobs));
  return judgements.map((judgement) =>
    standingOf(judgement, { now: context.now, newestAt: Math.min(newestAt, context.now) }),
  );
}

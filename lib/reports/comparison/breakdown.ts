import type { Context } from "@/lib/config/context";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { ChangeQuery } from "@/lib/contracts/changes";
import type { CompareQuery } from "@/lib/contracts/comparison";
import { findJobs } from "@/lib/db/jobs";
import { groupBy } from "@/lib/base/collections";
import { measureDrift, ratesAround } from "@/lib/judge/verdict/drift";
import { countSides, runsOn, type SideName } from "@/lib/judge/verdict/placement";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { isCounted, isSameRepo } from "@/lib/domain/run/run";
import type { HistoryRun } from "@/lib/domain/run/history";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { SECOND } from "@/lib/base/time";
import { median } from "@/lib/stats/durations";
import { decideVerdict, weighEvidence } from "@/lib/stats/verdict";
import { compareErrorsAndTests } from "./breakdown-rows";
import { placeAtTime } from "./job-at-time";
import { placeJobOfChange, type PlacedJob } from "../change/place-change";
import { jobsOfChange, requireChange, withJobOfPull } from "../change/find-change";
import { loadHistory } from "@/lib/history";

const MAX_OTHER_JOBS = 60;
/** On each side. Every arbitrary split takes a pass over them all. */
const DRIFT_RUNS = 1000;

/** What lies behind a job's verdict, and what else might explain it. `ownJobs` are those that the change was meant for. */
export async function breakDown(
  context: Context,
  placed: PlacedJob,
  ownJobs: readonly string[],
  judgement?: ChangeJudgement,
): Promise<Breakdown> {
  const counted = (side: SideName) => runsOn(side, placed.runs).filter(isCounted);
  const sides = { before: counted("before"), after: counted("after") };
  const counts = countSides(placed);
  const { improved, regressed } = weighEvidence(counts.before, counts.after);
  const wholeSide = (name: SideName) =>
    placed.runs.filter(({ side, reason }) => side === name && reason !== "other-branch").map(({ run }) => run);
  return {
    job: placed.job.name,
    ...(await compareErrorsAndTests(context, placed, judgement)),
    drift: measureDrift(
      [wholeSide("before").slice(-DRIFT_RUNS), wholeSide("after").slice(0, DRIFT_RUNS)],
      Math.max(improved, regressed),
    ),
    otherJobs: await compareOtherJobs(context, placed, ownJobs),
    durations: { before: durationsOf(sides.before), after: durationsOf(sides.after) },
  };
}

function durationsOf(runs: readonly HistoryRun[]) {
  const seconds = runs.flatMap(({ outcome, at, finishedAt }) =>
    outcome === "passed" && finishedAt ? Math.round((finishedAt - at) / SECOND) : [],
  );
  return { runs: seconds.length, medianSeconds: median(seconds) };
}

/** If jobs that the change did not touch moved with it, the cause may be something that they all share. */
async function compareOtherJobs(
  context: Context,
  { job, split, anchor: at }: PlacedJob,
  ownJobs: readonly string[],
): Promise<Breakdown["otherJobs"]> {
  if (at === null || job.repo === null) return [];
  const others = (await findJobs()).filter(
    ({ name, repo }) => repo !== null && isSameRepo(repo, job.repo) && !ownJobs.includes(name),
  );
  const range = { from: at - SIDE_REACH, to: at + SIDE_REACH, asOf: split.asOf };
  const history = await loadHistory(context, others.slice(0, MAX_OTHER_JOBS), range);
  return [...groupBy(history.countedRuns(), (series) => series.job)].flatMap(([name, branches]) => {
    const busiest = branches.reduce((a, b) => (b.at.length > a.at.length ? b : a));
    const { before, after } = ratesAround(busiest, at);
    const verdict = decideVerdict(before, after);
    return verdict === "no-data" ? [] : { job: name, before, after, verdict };
  });
}

export async function getChangeBreakdown(
  context: Context,
  { id, job, branch, ...window }: ChangeQuery & { job: string; branch?: string },
): Promise<Breakdown> {
  const change = await withJobOfPull(context, await requireChange(context, id), job);
  const { jobs, judgement } = await placeJobOfChange(context, change, window, job, branch);
  const names = (await jobsOfChange(context, change)).map(({ name }) => name);
  return breakDown(context, jobs[0]!, names, judgement);
}

export async function getComparisonBreakdown(context: Context, query: CompareQuery): Promise<Breakdown> {
  const placed = await placeAtTime(context, query);
  return breakDown(context, placed, [placed.job.name]);
}

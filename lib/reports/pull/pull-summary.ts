import type { PullJob, PullReport, PullResult } from "@/lib/contracts/pulls";
import { ADVICE } from "@/lib/domain/pull/advice";
import {
  endedPullInWords,
  greenPullInWords,
  openPullInWords,
  stepInWords,
  type AdvisedJob,
} from "@/lib/render/words/pull-words";

export const isOver = ({ state }: Pick<PullReport, "state">): boolean => state === "merged" || state === "closed";

/** The result went wrong on the newest revision of a PR that is still open. */
export const needsSomething = ({ advice, current, run }: PullResult): boolean =>
  advice !== "none" && current && run.outcome !== "running";

const adviceOf = ({ results }: PullJob) => results[0]!.advice;

export function mostPressingFirst(a: PullJob, b: PullJob): number {
  const rank = (job: PullJob) =>
    adviceOf(job) === "none" ? 2 + Number(!job.results[0]!.current) : Number(job.required === false);
  return rank(a) - rank(b) || ADVICE.indexOf(adviceOf(a)) - ADVICE.indexOf(adviceOf(b)) || (a.job < b.job ? -1 : 1);
}

type Summary = Pick<PullReport, "headline" | "summary" | "advice" | "jobs">;

/** `advised` are the most pressing first, so an optional job decides the advice only when no required one has any. */
export function sumUp(advised: AdvisedJob[], state: PullReport["state"]): Summary {
  const open = advised.filter((job) => adviceOf(job) !== "none");
  const jobs = advised.map((job) => ({ ...job, results: job.results.map(({ step, ...result }) => result) }));
  if (open.length === 0) return { ...greenPullInWords(jobs), advice: "none", jobs };
  if (!isOver({ state })) return { ...openPullInWords(open), advice: adviceOf(open[0]!), jobs };
  const red = open.filter(({ results }) => results.some(needsSomething));
  return { ...endedPullInWords(state, red), advice: "none", jobs: jobs.map(withNothingToDo) };
}

const withNothingToDo = (job: PullJob): PullJob => ({
  ...job,
  results: job.results.map((result) => (result.advice === "none" ? result : { ...result, ...stepInWords("not-open") })),
});

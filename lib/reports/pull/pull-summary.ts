import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import type { PullJob, PullReport, PullResult } from "@/lib/contracts/pulls";
import { ADVICE, ADVICE_WORDS, nextStep, type Advice } from "@/lib/domain/pull/advice";
import type { Cause } from "@/lib/domain/pull/blame";

export const isOver = ({ state }: Pick<PullReport, "state">): boolean => state === "merged" || state === "closed";

/** The result went wrong on the newest revision of a PR that is still open. */
export const needsSomething = ({ advice, current, run }: PullResult): boolean =>
  advice !== "none" && current && run.outcome !== "running";

export function mostPressingFirst(a: PullJob, b: PullJob): number {
  const rank = ({ advice, current, required }: PullJob) =>
    advice === "none" ? 2 + Number(!current) : Number(required === false);
  return rank(a) - rank(b) || ADVICE.indexOf(a.advice) - ADVICE.indexOf(b.advice) || (a.job < b.job ? -1 : 1);
}

const FAILURE_PHRASES: Record<Cause, string> = {
  "likely-this-pr": "likely failed because of this PR",
  "known-flake": "hit a known flake",
  "broken-for-everyone": "failed while broken for everyone",
  "cant-tell": "failed, and nothing shows yet whose fault that is",
};

function phraseOf({ results: [result] }: PullJob): string {
  const { current, run } = result!;
  if (!current) return "yet to run on the newest revision";
  if (!run.diagnosis) return run.outcome === "running" ? "still running" : "ended with no result";
  const { cause, errors } = run.diagnosis;
  const hasOutageToo = cause !== "broken-for-everyone" && errors.some((error) => error.cause === "broken-for-everyone");
  if (!hasOutageToo) return FAILURE_PHRASES[cause];
  const other = cause === "likely-this-pr" ? "is likely this PR's" : "may be this PR's";
  return `${FAILURE_PHRASES["broken-for-everyone"]}, and with another error that ${other}`;
}

type Summary = Pick<PullReport, "headline" | "summary" | "advice" | "jobs">;

/** `jobs` are the most pressing first, so an optional job decides the advice only when no required one has any. */
export function sumUp(jobs: PullJob[], state: PullReport["state"]): Summary {
  const say = (headline: string, rest: string, advice: Advice = "none") => ({
    headline,
    summary: `${headline}: ${rest}.`,
    advice,
    jobs,
  });
  if (jobs.length === 0) return say("No runs", "none of this PR's is stored");
  const open = jobs.filter(({ advice }) => advice !== "none");
  const [first] = open;
  if (!first) {
    const passed = plural(jobs.filter(({ current }) => current).length, "job");
    const when = jobs[0]!.results[0]!.run.head ? "on the newest revision" : "when last run";
    return say(ADVICE_WORDS.none, `${passed} passed ${when}`);
  }

  const kindOf = (job: PullJob) => (job.required === null ? "job" : job.required ? "required job" : "optional job");
  const clausesOf = (some: PullJob[]) =>
    [...groupBy(some, (job) => `${kindOf(job)} ${phraseOf(job)}`).values()]
      .map((same) => `${plural(same.length, kindOf(same[0]!))} ${phraseOf(same[0]!)}`)
      .join("; ");
  if (isOver({ state })) {
    const red = open.filter(({ results }) => results.some(needsSomething));
    const though = red.length > 0 ? `, though ${clausesOf(red)}` : "";
    return { ...say("Nothing to do", `it is ${state}${though}`), jobs: jobs.map(withNothingToDo) };
  }
  const isUnexplained = first.advice === "look" && first.results[0]!.run.diagnosis?.cause === "cant-tell";
  return say(isUnexplained ? "Look at the failure" : ADVICE_WORDS[first.advice], clausesOf(open), first.advice);
}

function withNothingToDo(job: PullJob): PullJob {
  const settle = <Advised extends { advice: Advice }>(advised: Advised): Advised =>
    advised.advice === "none" ? advised : { ...advised, ...nextStep("none", "Nothing to do: the PR is not open.") };
  return { ...settle(job), results: job.results.map(settle) };
}

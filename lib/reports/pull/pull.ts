import type { Context } from "@/lib/config/context";
import type { PullJob, PullQuery, PullReport } from "@/lib/contracts/pulls";
import { findPullFacts } from "@/lib/db/pulls";
import type { Cause } from "@/lib/domain/pull/blame";
import { ADVICE, ADVICE_WORDS, type Advice } from "@/lib/domain/pull/blame-words";
import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { pullUrl } from "@/lib/contracts/links";
import { nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { toIso } from "@/lib/base/time";
import { judgeChange } from "../change/changes";
import { jobsOfPull, requireChangeOfPull } from "../change/find-change";
import { describeJobs, findAttempts } from "./pull-jobs";
import { hasDecidedVerdict } from "./pull-verdicts";

export function getPull(context: Context, { org, repo, number, asOf }: PullQuery): Promise<PullReport> {
  return reportPull(context, { repo: `${org}/${repo}`, pull: number }, asOf);
}

/** Whose fault each of a PR's failures is, what to do next, and what the PR did to each job. */
export async function reportPull(context: Context, name: PullName, asOf?: number): Promise<PullReport> {
  const watched = await requireChangeOfPull(context, name);
  const change = await judgeChange(context, watched, { asOf });
  const facts = await findPullFacts(name);
  const subject = { ...name, asOf, mergedAt: watched.mergedAt };
  const ran = await jobsOfPull(name);
  const runs = (await findAttempts(context, subject)).filter(({ jobId }) => ran.some(({ id }) => id === jobId));
  const head = runs.findLast((run) => run.head)?.head ?? null;
  const jobs = (await describeJobs(context, subject, ran, runs, head)).sort(mostPressingFirst);
  const isMerged = (watched.mergedAt ?? Infinity) <= (asOf ?? context.now);
  const state = isMerged ? "merged" : !facts ? null : facts.open || asOf !== undefined ? "open" : "closed";
  const synthetic = change.synthetic || runs.some((run) => run.synthetic);
  const isFix = change.declared || Boolean(facts?.fixesFlake);
  return {
    repo: name.repo,
    number: name.pull,
    title: watched.title.toLowerCase() === nameOfPull(name).toLowerCase() ? null : watched.title,
    state,
    url: pullUrl({ repo: name.repo, synthetic, url: runs.at(-1)?.url }, name.pull),
    head,
    synthetic,
    asOf: toIso(asOf),
    ...sumUp(jobs, state),
    jobs,
    leadsWithVerdict: isFix || hasDecidedVerdict(change, jobs),
    change,
  };
}

const isOptional = ({ required }: PullJob) => required === false;

function mostPressingFirst(a: PullJob, b: PullJob): number {
  const rank = (job: PullJob) => (job.advice === "none" ? 20 + Number(!job.current) : 10 * Number(isOptional(job)));
  return rank(a) - rank(b) || ADVICE.indexOf(a.advice) - ADVICE.indexOf(b.advice) || (a.job < b.job ? -1 : 1);
}

const FAILURE_PHRASES: Record<Cause, string> = {
  "likely-this-pr": "likely failed because of this PR",
  "known-flake": "hit a known flake",
  "broken-for-everyone": "failed while broken for everyone",
  "cant-tell": "failed, and it is too soon to say whose fault that is",
};

function phraseOf({ current, attempts: [newest] }: PullJob): string {
  if (!current) return "yet to run on the newest revision";
  if (newest!.diagnosis) return FAILURE_PHRASES[newest!.diagnosis.cause];
  return newest!.outcome === "running" ? "still running" : "ended with no result";
}

/** An optional job decides the advice only when every required one is content. */
function sumUp(
  jobs: readonly PullJob[],
  state: PullReport["state"],
): Pick<PullReport, "headline" | "summary" | "advice"> {
  const say = (headline: string, rest: string, advice: Advice = "none") => ({
    headline,
    summary: `${headline}: ${rest}.`,
    advice,
  });
  if (jobs.length === 0) return say("No runs", "none of this PR's is stored");
  const open = jobs.filter(({ advice }) => advice !== "none");
  const [first] = open;
  const passed = jobs.filter(({ current }) => current).length;
  if (!first)
    return say(
      ADVICE_WORDS.none,
      `${plural(passed, "job")} passed ${jobs[0]!.attempts[0]!.head ? "on the newest revision" : "when last run"}`,
    );

  const kindOf = (job: PullJob) => (job.required === null ? "job" : job.required ? "required job" : "optional job");
  const clauses = [...groupBy(open, (job) => `${kindOf(job)} ${phraseOf(job)}`).values()]
    .map((same) => `${plural(same.length, kindOf(same[0]!))} ${phraseOf(same[0]!)}`)
    .join("; ");
  if (state === "merged" || state === "closed") return say("Nothing to do", `it is ${state}, though ${clauses}`);
  return say(ADVICE_WORDS[first.advice], clauses, first.advice);
}

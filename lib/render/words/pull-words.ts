import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { isOnGitLab } from "@/lib/contracts/links";
import type { PullJob, PullReport, PullResult } from "@/lib/contracts/pulls";
import { ADVICE_OF, type Advice, type Step } from "@/lib/domain/pull/advice";
import type { Cause } from "@/lib/domain/pull/blame";
import { isQueued } from "@/lib/domain/pull/merge-queue";

/** A result and a job with the steps behind their advice, which the report leaves out. */
export type AdvisedResult = PullResult & { step: Step };
export type AdvisedJob = Omit<PullJob, "results"> & { results: AdvisedResult[] };

const STEP_WORDS: Record<Step, string> = {
  rebase: "Rebase your change.",
  "look-at-change": "Look at your change.",
  "look-at-change-then-wait": "Look at your change. Then wait for the outage to end.",
  "look-at-error-then-wait": "Look at the error that the outage does not explain. Then wait for the outage to end.",
  "look-into-run": "Look into the run itself: one more rerun is unlikely to settle it.",
  rerun: "Rerun it.",
  "rerun-to-learn": "Rerun it: another result will say more.",
  "rerun-for-result": "Rerun it: it ended with no result.",
  "queue-again": "Add the PR to the merge queue again.",
  "wait-for-outage": "Wait: a rerun would fail too.",
  "wait-for-other-job": "See first to the job that ended before it.",
  "wait-for-run": "Wait: it is running.",
  "wait-for-revision": "It has not run on the newest revision.",
  "may-not-run": "It has not run on the newest revision.",
  passed: "It passed.",
  "not-open": "Nothing to do: the PR is not open.",
};

export const stepInWords = (step: Step): Pick<PullResult, "advice" | "adviceText"> => ({
  advice: ADVICE_OF[step],
  adviceText: STEP_WORDS[step],
});

const HEADLINES: Record<Advice, string> = {
  look: "Look at your change",
  rerun: "Rerun",
  wait: "Wait",
  none: "All green",
};

const FAILURE_PHRASES: Record<Cause, string> = {
  "likely-this-pr": "likely failed because of this PR",
  "known-flake": "hit a known flake",
  "broken-for-everyone": "failed while broken for everyone",
  "cant-tell": "failed, and nothing shows yet whose fault that is",
};

const phraseOf = ({ results: [result] }: AdvisedJob) =>
  (isQueued(result!.run) ? "in the merge queue " : "") + fateOf(result!);

function fateOf({ current, run, step }: AdvisedResult): string {
  if (!current) return "yet to run on the newest revision";
  if (!run.diagnosis) return run.outcome === "running" ? "still running" : "ended with no result";
  if (step === "wait-for-other-job") return "may have failed only because another did";
  const { cause, errors } = run.diagnosis;
  const hasOutageToo = cause !== "broken-for-everyone" && errors.some((error) => error.cause === "broken-for-everyone");
  if (!hasOutageToo) return FAILURE_PHRASES[cause];
  const other = cause === "likely-this-pr" ? "is likely this PR's" : "may be this PR's";
  return `${FAILURE_PHRASES["broken-for-everyone"]}, and with another error that ${other}`;
}

const kindOf = (job: PullJob) => (job.required === null ? "job" : job.required ? "required job" : "optional job");

const clausesOf = (jobs: readonly AdvisedJob[]) =>
  [...groupBy(jobs, (job) => `${kindOf(job)} ${phraseOf(job)}`).values()]
    .map((same) => `${plural(same.length, kindOf(same[0]!))} ${phraseOf(same[0]!)}`)
    .join("; ");

type Said = Pick<PullReport, "headline" | "summary">;

const say = (headline: string, rest: string): Said => ({ headline, summary: `${headline}: ${rest}.` });

/** A PR none of whose jobs needs anything. */
export function greenPullInWords(jobs: readonly PullJob[]): Said {
  if (jobs.length === 0) return say("No runs", "none of this PR's is stored");
  const passed = plural(jobs.filter(({ results }) => results[0]!.current).length, "job");
  const { run } = jobs[0]!.results[0]!;
  const newest = `on the newest revision${isOnGitLab(run) ? " that ran in this project. Pipelines in a fork are not read" : ""}`;
  return say(HEADLINES.none, `${passed} passed ${run.head ? newest : "when last run"}`);
}

export const endedPullInWords = (state: PullReport["state"], red: readonly AdvisedJob[]): Said =>
  say("Nothing to do", `it is ${state}${red.length > 0 ? `, though ${clausesOf(red)}` : ""}`);

/** `jobs` are those that need something, the most pressing first. */
export function openPullInWords(jobs: readonly AdvisedJob[]): Said {
  const { advice, step, run } = jobs[0]!.results[0]!;
  const isUnexplained = advice === "look" && run.diagnosis?.cause === "cant-tell";
  const headline = isUnexplained ? "Look at the failure" : step === "rebase" ? "Rebase" : HEADLINES[advice];
  return say(headline, clausesOf(jobs));
}

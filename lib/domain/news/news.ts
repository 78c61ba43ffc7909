import { formatDate, formatTime, plural } from "@/lib/base/format";
import { shorten } from "@/lib/base/text";
import { errorPath, jobPath, testPath } from "@/lib/contracts/links";

/** Most pressing first. */
export const NEWS_KINDS = [
  "outage",
  "returned",
  "new",
  "failing",
  "no-result",
  "regression",
  "gone",
  "recovered",
] as const;
export type NewsKind = (typeof NEWS_KINDS)[number];

const NAMED_JOBS = 3;
const LONGEST_NAME = 200;

/** One thing that happened, in the words that the feed, Slack and the digest share. */
export interface News {
  kind: NewsKind;
  title: string;
  detail: string;
  /** The page that tells more. */
  path: string;
  /** Those that it is about. News that a release stored without them names its jobs only in its words. */
  jobs?: string[];
  synthetic: boolean;
}

export interface JobFacts {
  job: string;
  /** Given only if the job runs on several. */
  branch: string | null;
  /** Empty for a job with no matrix. */
  leg: string;
  synthetic: boolean;
}

export interface Failing {
  kind: "failing" | "no-result";
  runs: number;
  since: number;
  lastAt: number;
  /** For a presubmit, how many PRs had its error. */
  pulls: number | null;
  errorTitle: string | null;
}

export interface ErrorFacts {
  id: string;
  title: string;
  jobs: string[];
  firstAt: number;
  lastAt: number;
  /** The title of the fix that gives it its state. */
  fix: string | null;
  /** What started it, in a sentence. */
  onset?: string;
  issue: string | null;
  synthetic: boolean;
}

export interface OutageFacts {
  from: number;
  to: number;
  jobs: string[];
  errorIds: string[];
  failedRuns: number;
  text: string;
  declared: boolean;
  synthetic: boolean;
}

const short = (name: string) => shorten(name, LONGEST_NAME);
const nameOf = ({ job, branch, leg }: JobFacts) =>
  short(`${job}${leg ? ` (${leg})` : ""}${branch ? ` on ${branch}` : ""}`);
const sentences = (...parts: (string | false | null)[]) => parts.filter(Boolean).join(" ");

function jobsInWords(jobs: readonly string[]): string {
  const others = jobs.length - NAMED_JOBS;
  const named = jobs.slice(0, NAMED_JOBS).map(short);
  return new Intl.ListFormat("en-GB").format(others > 0 ? [...named, plural(others, "more job")] : named);
}

/** Whether it is that job's own news, or names it among others. */
export const namesJob = ({ path, detail, jobs }: News, job: string): boolean =>
  jobs?.includes(job) ||
  path === jobPath(job) ||
  [" ", ",", ". "].some((end) => `${detail} `.includes(` ${short(job)}${end}`));

export function newsOfFailing(job: JobFacts, { kind, runs, since, pulls, errorTitle }: Failing): News {
  const about = { kind, path: jobPath(job.job), jobs: [job.job], synthetic: job.synthetic };
  if (kind === "no-result") {
    const detail = `${plural(runs, "run")} in a row neither passed nor failed, since ${formatTime(since)}.`;
    return { ...about, title: `${nameOf(job)} has no result`, detail };
  }
  const streak =
    runs === 1
      ? `Its run of ${formatTime(since)} failed.`
      : `${plural(runs, "run")} in a row failed${pulls ? `, on ${plural(pulls, "PR")} with one error` : ""}, since ${formatTime(since)}.`;
  const detail = sentences(streak, errorTitle && `Error: ${short(errorTitle)}`);
  return { ...about, title: `${nameOf(job)} is failing`, detail };
}

/** `stoppedTests` counts the tests that were failing, and that the job now passes without. */
export function newsOfRecovery(job: JobFacts, at: number, stoppedTests: number): News {
  const detail = sentences(
    `It passed on ${formatTime(at)}.`,
    stoppedTests > 0 && `But ${plural(stoppedTests, "failing test has", "failing tests have")} stopped running.`,
  );
  return {
    kind: "recovered",
    title: `${nameOf(job)} recovered`,
    detail,
    path: jobPath(job.job),
    jobs: [job.job],
    synthetic: job.synthetic,
  };
}

export function newsOfError(kind: "new" | "gone" | "returned", error: ErrorFacts): News {
  const { id, jobs, firstAt, lastAt, issue, synthetic } = error;
  const fix = error.fix === null ? null : `the fix "${short(error.fix)}"`;
  const [lead, detail] = {
    new: ["New error", `First seen on ${formatTime(firstAt)}. It is in ${jobsInWords(jobs)}.`],
    gone: ["Error gone", `Last seen on ${formatDate(lastAt)}. The runs with ${fix ?? "its fix"} show that it worked.`],
    returned: [
      "Error came back",
      `It was seen ${fix ? `in a run that has ${fix}` : "after its issue was closed"}, and last on ${formatTime(lastAt)}.`,
    ],
  }[kind];
  const title = `${lead}: ${short(error.title)}`;
  return {
    kind,
    title,
    detail: sentences(detail!, error.onset ?? null, issue && `Issue: ${short(issue)}`),
    path: errorPath(id),
    jobs,
    synthetic,
  };
}

export interface RegressionFacts {
  tests: { id: string; name: string }[];
  jobs: string[];
  /** Its rates, in words. */
  rise: string;
  synthetic: boolean;
}

export function newsOfRegression({ tests, jobs, rise, synthetic }: RegressionFacts): News {
  const title = `Test got worse: ${short(tests[0]!.name)}`;
  const detail = `${rise} It is in ${jobsInWords(jobs)}.`;
  return { kind: "regression", title, detail, path: testPath(tests[0]!.id), jobs, synthetic };
}

export function newsOfOutage({ from, to, jobs, failedRuns, text, declared, synthetic }: OutageFacts): News {
  const detail = sentences(
    `${plural(failedRuns, "run")} failed from ${formatTime(from)} to ${formatTime(to)}, in ${jobsInWords(jobs)}.`,
    declared ? "It is declared, and left out of rates." : "It counts in rates until it is declared.",
  );
  return {
    kind: "outage",
    title: `Outage in ${plural(jobs.length, "job")}: ${short(text)}`,
    detail,
    path: "/",
    jobs,
    synthetic,
  };
}

export const mostPressingFirst = (a: News, b: News): number => NEWS_KINDS.indexOf(a.kind) - NEWS_KINDS.indexOf(b.kind);

export const titleOf = ({ title, synthetic }: News): string => (synthetic ? `[Synthetic] ${title}` : title);

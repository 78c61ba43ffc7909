import { formatDate, formatTime, plural } from "@/lib/base/format";
import { errorPath, jobPath, testPath } from "@/lib/contracts/links";
import { short } from "@/lib/domain/news/news";
import type { ErrorFacts, Failing, JobFacts, News, OutageFacts, RegressionFacts } from "@/lib/domain/news/news";
import { onBranch, sentences } from "./shared-words";

const NAMED_JOBS = 3;

const nameOf = ({ job, branch, leg }: JobFacts) => short(`${job}${leg ? ` (${leg})` : ""}${onBranch(branch)}`);

function jobsInWords(jobs: readonly string[]): string {
  const others = jobs.length - NAMED_JOBS;
  const named = jobs.slice(0, NAMED_JOBS).map(short);
  return new Intl.ListFormat("en-GB").format(others > 0 ? [...named, plural(others, "more job")] : named);
}

export function newsOfFailing(job: JobFacts, { kind, runs, since, pulls, errorTitle }: Failing): News {
  const about = { kind, path: jobPath(job.job), jobs: [job.job], synthetic: job.synthetic };
  if (kind === "no-result") {
    const detail = `${plural(runs, "run")} in a row neither passed nor failed, since ${formatTime(since)}.`;
    return { ...about, title: `${nameOf(job)} has no result`, detail };
  }
  // One PR's pass does not end a presubmit's failing, so its failures need not be in a row.
  const how = pulls ? `failed, on ${plural(pulls, "PR")} with one error` : "in a row failed";
  const streak =
    runs === 1
      ? `Its run of ${formatTime(since)} failed.`
      : `${plural(runs, "run")} ${how}, since ${formatTime(since)}.`;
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

export const titleOf = ({ title, synthetic }: News): string => (synthetic ? `[Synthetic] ${title}` : title);

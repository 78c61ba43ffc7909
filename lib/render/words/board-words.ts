import { distinct } from "@/lib/base/collections";
import { formatDate, plural } from "@/lib/base/format";
import type { Board, BranchReport } from "@/lib/contracts/board";
import type { GitHubKnowledge } from "@/lib/contracts/life";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { ErrorState } from "@/lib/judge/life/state";
import { jobShortenerOf } from "./job-names";

export const STATE_NAMES: Record<ErrorState, string> = {
  new: "New",
  active: "Active",
  fixing: "Fix open",
  persists: "Still seen",
  "needs-backport": "Needs a backport",
  verifying: "Fix merged",
  gone: "Gone",
  returned: "Came back",
  quiet: "Quiet",
};

export const NO_LOG_SAYS_WHY = "No test failed, and no log says why";

/** Why a red job has no error to show. */
export function noErrorInWords({ kind, errorIds }: Board["failing"][number]): string {
  if (kind === "no-result") return "Its runs neither pass nor fail";
  return errorIds.some(isUnexplained) ? NO_LOG_SAYS_WHY : "No error was recorded";
}

/** Why a job's latest result on a branch is not a current one, or `null` if it is. */
export const leftInWords = ({ stale, movedTo }: BranchReport["jobs"][number]): string | null =>
  stale ? "It has stopped running" : movedTo && `It now runs on ${movedTo}`;

/** What follows the name of a presubmit that is red across PRs. */
export const presubmitInWords = ({ pulls, since }: BranchReport["failingPresubmits"][number]): string =>
  `has ${pulls === null ? "had no result" : `failed ${plural(pulls, "PR")} with one error`} since ${formatDate(since)}.`;

export const longRedInWords = (jobs: number): string =>
  `${plural(jobs, "job is", "jobs are")} long red, with no pass in 10 runs and 7 days.`;

export const unexplainedInWords = (runs: number): string =>
  `${plural(runs, "run")} failed with no test or log that says why.`;

/** A summary's first sentence, and the rest. No name in it holds a full stop before a space. */
export function splitSummary(summary: string): [headline: string, rest: string] {
  const [headline = "", ...rest] = summary.split(/(?<=\.) /);
  return [headline, rest.join(" ")];
}

const NO_REASON = /^No reason given: (.*?)(?: #\w{4})?$/;

/** The title of an outage that nobody has declared: its unusual error, or else what its jobs' names have in common.
 * `errors` are those in the most jobs first. */
export function outageInWords(
  jobs: readonly string[],
  errors: readonly { title: string; jobs: number }[],
  everyJob: readonly string[],
): string {
  // A scrap of a dump tells a reader less than the name of the test that failed.
  const readable = errors.filter(({ title }) => !/[{}]/.test(title));
  const error = readable.find(({ title }) => !NO_REASON.test(title)) ?? readable[0];
  if (error) {
    const title = error.title.replace(NO_REASON, "$1 failed, with no reason given");
    return 2 * error.jobs >= jobs.length ? title : `In ${error.jobs} of its jobs: ${title}`;
  }
  const end = errors[0] ? `, ${errors[0].jobs} of them with ${errors[0].title}` : " at once";
  const having = (word: string, names: readonly string[]) => names.filter((name) => name.split("-").includes(word));
  const word = distinct(jobs.flatMap((job) => job.split("-").filter((part) => /\p{L}{2}/u.test(part)))).find(
    (one) => having(one, jobs).length >= 0.8 * jobs.length && 2 * having(one, everyJob).length <= everyJob.length,
  );
  if (word) return `Jobs with "${word}" in their names failed${end}`;
  const [first, second] = jobs.map(jobShortenerOf(everyJob));
  return `${first}, ${second} and ${plural(jobs.length - 2, "more job")} failed${end}`;
}

/** Why issues and fixes may be missing, or `null` if GitHub has told all or is not asked. */
export function githubDoubt({ status, problem }: GitHubKnowledge): string | null {
  if (status === "read" || status === "off") return null;
  return `${status === "unread" ? "Issues and fixes are not known." : "Some issues and fixes may be missing."} ${problem ?? ""}`.trim();
}

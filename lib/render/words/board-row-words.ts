import { formatClock, formatCount, formatDay, plural } from "@/lib/base/format";
import type { FailingJob, OutageReport } from "@/lib/contracts/board";
import type { ErrorReport } from "@/lib/contracts/errors";
import { longRedInWords } from "./board-words";
import { fixCountsInWords } from "./life-words";
import { onBranch, sentences } from "./shared-words";

export const inARow = (streak: number): string => `${formatCount(streak)} in a row`;

/** How long a job has been red, as a count and a date. */
export const streakInWords = ({ pulls, streak, since }: FailingJob): [count: string, date: string] => [
  pulls ? `On ${plural(pulls, "PR")}` : streak > 1 ? inARow(streak) : "Latest run",
  `${streak > 1 ? "since" : "on"} ${formatDay(since)}`,
];

/** The red jobs that the board folds away. */
export const foldedInWords = (newlyRed: number, longRed: number): string =>
  sentences(
    newlyRed > 0 && `${plural(newlyRed, "more job is", "more jobs are")} newly red.`,
    longRed > 0 && longRedInWords(longRed),
  );

export const runsInJobs = (runs: number, jobs: readonly unknown[]): string =>
  `${plural(runs, "run")} in ${plural(jobs.length, "job")}`;

/** Of an error that is new or back. */
export const newsOfErrorInWords = ({ runs, jobs, state, firstSeen, lastSeen }: ErrorReport): string =>
  `${runsInJobs(runs, jobs)}, ${state === "new" ? `first on ${formatDay(firstSeen)}` : `last on ${formatDay(lastSeen)}`}`;

/** Of a job that has recovered or stopped. */
export const streakEndInWords = ({ since, streak }: { since: string; streak: number }): string =>
  `On ${formatDay(since)}, after ${plural(streak, "failure")}`;

/** Of the first of so many tests that stopped running together. */
export const stoppedTogetherInWords = (tests: number, since: string): string =>
  `${tests > 1 ? `With ${plural(tests - 1, "other test")}, since` : "Since"} ${formatDay(since)}`;

/** How an error's fix has done, or else how far the error reaches. */
export function reachInWords({ fix, state, jobs, lastSeen }: ErrorReport, branches: readonly string[]): string {
  const counts = fix && (state === "gone" || state === "verifying") && fixCountsInWords(fix);
  if (counts) return `It was ${counts}`;
  const where = branches.length > 1 ? `, ${plural(branches.length, "branch", "branches")}` : onBranch(branches[0]);
  return `${plural(jobs.length, "job")}${where} · last seen ${formatDay(lastSeen)}`;
}

/** What follows the word "Outage", and then what it cost. */
export function outageRowInWords({
  from,
  to,
  text,
  jobs,
  failedRuns,
  entry,
}: OutageReport): [when: string, cost: string] {
  const end = formatDay(to) === formatDay(from) ? formatClock(to) : `${formatDay(to)}, ${formatClock(to)}`;
  return [
    `on ${formatDay(from)}, ${formatClock(from)} to ${end} UTC: ${text}.`,
    `${plural(failedRuns, "failed run")} in ${plural(jobs.length, "job")}, ${entry ? "still counted in" : "left out of"} rates and verdicts.`,
  ];
}

import { formatDate, formatInterval, formatPercent, formatShare } from "@/lib/base/format";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { Rate } from "@/lib/contracts/common";
import type { Overall } from "@/lib/contracts/overall";
import { hitRunsInWords, hitsInWords } from "./overall-words";

export const rateInWords = (side: Rate): string =>
  side.rate === null || !side.interval
    ? "no runs"
    : `${formatShare(side)} (${formatPercent(side.rate)}, likely ${formatInterval(side.interval)})`;

export const claimInWords = ({ rate, note }: ChangeReport["claims"][number]): string =>
  note ? `claimed: ${note}` : `claimed: ${formatPercent(rate)}`;

/** With no runs before, a claim is all there is to set beside the rate after. */
export function beforeInWords({ before, claims: [claim] }: ChangeComparison): string {
  if (before.rate === null && claim) return `no runs (${claimInWords(claim)})`;
  return rateInWords(before) + (before.recorded ? ", recorded" : "");
}

/** A change's jobs under the branches of its verdict, and the others, which add nothing to it. */
export function jobsByBranch({ overall, comparisons }: Pick<ChangeReport, "overall" | "comparisons">) {
  const counted = comparisons.filter(({ counts }) => counts);
  // A periodic that has moved is judged on one branch, and has had its runs on another.
  const homeOf = ({ branch }: ChangeComparison) =>
    overall.branches.find((one) => one.branch === branch) ??
    overall.branches.find(({ hasFix }) => hasFix) ??
    overall.branches[0];
  return {
    branches: overall.branches.map((own) => ({ ...own, jobs: counted.filter((job) => homeOf(job) === own) })),
    others: comparisons
      .filter(({ counts }) => !counts)
      .sort((a, b) => Number(a.obstacle !== null) - Number(b.obstacle !== null)),
  };
}

export function branchCountsInWords(
  { hasFix, before, after }: Overall["branches"][number],
  isOfError: boolean,
): string {
  if (before.runs + after.runs === 0) return "";
  const lead = isOfError ? `In ${hitRunsInWords(before)}` : `${hitRunsInWords(before)} failed`;
  return `${lead} without the change${hasFix || after.runs > 0 ? `, and ${after.runs > 0 ? hitsInWords(after) : "no run counts"} with it` : ", which has not reached it"}`;
}

/** A job's part in the overall counts. */
export function hitsOfJob({ overall }: Pick<ChangeReport, "overall">, { job, branch }: ChangeComparison): string {
  const share = overall.jobs.find((one) => one.job === job && one.branch === branch);
  return share
    ? [share.before, share.after].map((side) => (side.runs > 0 ? hitsInWords(side) : "no runs")).join(" → ")
    : "";
}

/** What is known of a change's merge, where there is no time to give. */
export function unmergedInWords({ lookup, synthetic }: Pick<ChangeReport, "lookup" | "synthetic">): string {
  if (lookup === null || synthetic) return "not merged";
  return lookup === "not-found" ? "not found on GitHub" : "could not be looked up on GitHub";
}

export const mergeInWords = (change: Pick<ChangeReport, "mergedAt" | "lookup" | "synthetic">): string =>
  change.mergedAt ? `merged ${formatDate(change.mergedAt)}` : unmergedInWords(change);

export const missingRunsInWords = ({ from, to }: { from: string; to: string }): string =>
  `Runs are missing between ${formatDate(from)} and ${formatDate(to)}`;

/** What is said of the jobs that do not count. */
export const addNothingInWords = (jobs: number): string => `${jobs === 1 ? "adds" : "add"} nothing to the verdict`;

/** A sentence for each thing that is known of a job that has no stored run. */
export const notStoredInWords = (baselines: ChangeReport["baselines"], claims: ChangeReport["claims"]): string[] => [
  ...baselines.map(
    ({ job, from, to, source, ...counts }) =>
      `No run of ${job} is stored. As recorded from ${source}, ${formatShare(counts)} passed from ${formatDate(from)} to ${formatDate(to)}.`,
  ),
  ...claims.map(
    ({ job, rate, note }) =>
      `No run of ${job} is stored. It was claimed to pass ${formatPercent(rate)} of the time${note ? ` (${note})` : ""}, which is not counted.`,
  ),
];

import type { ErrorReport } from "@/lib/contracts/errors";
import type { Cost } from "@/lib/contracts/spread";
import { formatCount, formatDate, plural } from "@/lib/base/format";

export function costInWords({ failedRuns, reruns, hours }: Cost): string {
  const costs = [
    plural(failedRuns, "failed run"),
    reruns > 0 && plural(reruns, "rerun"),
    hours > 0 && `${formatCount(hours)} CI hours`,
  ];
  return failedRuns > 0
    ? `It cost ${new Intl.ListFormat("en-GB").format(costs.filter((cost) => cost !== false))}.`
    : "It failed no run.";
}

export const seenInWords = (first: string, last: string): string =>
  formatDate(first) === formatDate(last)
    ? `on ${formatDate(first)}`
    : `from ${formatDate(first)} to ${formatDate(last)}`;

export function errorSummary(error: ErrorReport): string {
  const { failures, runs, jobs, firstSeen, lastSeen } = error;
  const where = `${plural(runs, "run")} of ${plural(jobs.length, "job")}`;
  return `${plural(failures, "failure")} in ${where}, ${seenInWords(firstSeen, lastSeen)}. ${costInWords(error)}`;
}

import type { ErrorDetail, ErrorReport, SubjectQuery } from "@/lib/contracts/errors";
import type { Cost } from "@/lib/contracts/spread";
import { formatCount, formatDate, plural } from "@/lib/base/format";

export function costInWords({ failedRuns, reruns, hours }: Cost): string {
  const costs = [
    plural(failedRuns, "failed run"),
    reruns > 0 && plural(reruns, "rerun"),
    hours > 0 && plural(hours, "CI hour"),
  ];
  return failedRuns > 0
    ? `It cost ${new Intl.ListFormat("en-GB").format(costs.filter((cost) => cost !== false))}.`
    : "It cost no failed run.";
}

export const outageRunsInWords = ({ runs, counted }: ErrorDetail["outageRuns"]): string | false =>
  counted
    ? "All of these failures are in a declared outage, so lists leave them out."
    : runs > 0 && `Its figures leave out ${plural(runs, "run")} that it hit in a declared outage.`;

export const seenInWords = (first: string, last: string): string =>
  formatDate(first) === formatDate(last)
    ? `on ${formatDate(first)}`
    : `from ${formatDate(first)} to ${formatDate(last)}`;

export const unfailedInWords = ({ runs, failedRuns }: Pick<ErrorReport, "runs" | "failedRuns">): string =>
  runs > failedRuns ? `It was also in ${plural(runs - failedRuns, "run")} that it did not fail.` : "";

/** What an error cost in the runs that are shown. */
export function errorSummary(error: ErrorReport): string {
  const { runs, failedRuns, jobs, firstSeen, lastSeen } = error;
  const where = `in ${plural(jobs.length, "job")}, ${seenInWords(firstSeen, lastSeen)}`;
  if (failedRuns === 0) return `It was in ${plural(runs, "run")} and failed none, ${where}.`;
  return `${costInWords(error).slice(0, -1)} ${where}. ${unfailedInWords(error)}`.trim();
}

export const sharedBreakageInWords = ({ at, branches }: NonNullable<ErrorReport["sharedBreakage"]>): string =>
  `Shared breakage: it began on ${branches.join(", ")} at once, on ${formatDate(at)}.`;

/** Runs may fail without saying how long they took. */
export const hoursInWords = ({ hours, failedRuns }: Pick<Cost, "hours" | "failedRuns">): string =>
  hours === 0 && failedRuns > 0 ? "unknown" : hours.toFixed(1);

export function sightingsInWords({ firstSeenEver, lastSeen }: ErrorReport): string {
  const [first, last] = [formatDate(firstSeenEver), formatDate(lastSeen)];
  return `First seen ${first}${last === first ? "" : `, last ${last}`}.`;
}

export function dailyRunsInWords({ days, fixDays }: ErrorReport["trend"]): string {
  const lastWeek = days.slice(-7).reduce((sum, runs) => sum + runs);
  return `Runs with it on each of 30 days: ${formatCount(lastWeek)} in the last 7.${fixDays.length > 0 ? " The line is where a fix merged." : ""}`;
}

/** For a stored error that a query leaves no run of. It names the parameters that narrowed the runs. */
export function notSeenInWords(id: string, query: SubjectQuery): string {
  const given = (["job", "group", "from", "to", "recent", "asOf"] as const).filter((key) => query[key] !== undefined);
  const advice = given.length > 0 ? ` Leave out ${new Intl.ListFormat("en-GB").format(given)}.` : "";
  return `The error ${id} was not seen in the runs that were asked for.${advice}`;
}

import { distinct } from "@/lib/base/collections";
import type { ChangeComparison, ChangeReport } from "@/lib/contracts/changes";
import type { PullReport } from "@/lib/contracts/pulls";
import { needsSomething } from "./pull-summary";

const isRed = ({ jobs }: Pick<PullReport, "jobs">) => jobs.some(({ results }) => results.some(needsSomething));

/** A PR's own failures also give "regressed", and the advice covers those. It is news only if it holds without them. */
const holdsWithoutOwnRuns = ({ verdict, checks }: ChangeComparison) =>
  verdict === "regressed" && checks.some(({ check, survives }) => check === "without-own-pull" && survives);

/** The author of a red PR that claims no fix came to learn whose failure it is, so no verdict goes before that. */
export function hasDecidedVerdict(report: Pick<PullReport, "change" | "jobs">): boolean {
  const { overall, comparisons } = report.change;
  if (isRed(report)) return false;
  return overall.verdict === "improved" || (overall.verdict === "regressed" && comparisons.some(holdsWithoutOwnRuns));
}

/** If a verdict's next step is to rerun, the commands that start the jobs that it waits for. */
export function rerunCommandsFor({ overall, comparisons }: ChangeReport, jobs: PullReport["jobs"]): string[] {
  if (!overall.nextStep?.startsWith("Rerun")) return [];
  const awaited = overall.waitingFor.length > 0 ? overall.waitingFor : comparisons;
  const named = jobs.filter(({ job }) => awaited.some((one) => one.job === job));
  return distinct(named.flatMap(({ job, rerunCommand }) => (rerunCommand ? evenIfPassed(rerunCommand, job) : [])));
}

/** Prow's /retest and gh's --failed start only the jobs that failed. */
const evenIfPassed = (command: string, job: string) =>
  command === "/retest" ? `/test ${job}` : command.replace(/^(gh run rerun \d+) --failed/, "$1");

function rankOf({ verdict, before, relapsed }: ChangeComparison): number {
  const ranks = [
    relapsed,
    verdict === "regressed",
    verdict === "improved",
    verdict !== "no-data" && before.failed > 0,
    true,
  ];
  return ranks.indexOf(true);
}

/** The change whose verdict leads the page and the comment, with the most telling jobs first, or `null` if none does. */
export function leadingChange(report: PullReport): ChangeReport | null {
  if (!report.leadsWithVerdict) return null;
  const { overall, comparisons } = report.change;
  // A failure to see to comes first, and "rerun" or "merge" beside it would be a second piece of advice.
  const nextStep = isRed(report) ? null : overall.nextStep;
  return {
    ...report.change,
    overall: { ...overall, nextStep },
    comparisons: comparisons.toSorted((a, b) => rankOf(a) - rankOf(b) || (a.before.rate ?? 1) - (b.before.rate ?? 1)),
  };
}

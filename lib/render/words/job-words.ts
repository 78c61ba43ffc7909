import {
  formatCount,
  formatDate,
  formatInterval,
  formatPart,
  formatPercent,
  formatShare,
  plural,
} from "@/lib/base/format";
import type { ChangePoint, JobReport } from "@/lib/contracts/jobs";
import { total } from "@/lib/stats/counts";
import { legInWords } from "./leg-words";
import { excludedInWords } from "./run-words";

/** What leads a job's page and summary where it is failing, without results or stopped. `null` otherwise. */
function troubleInWords({ status, window, newestAt }: JobReport): { tone: string; headline: string } | null {
  if (!status || status.since === null) return null;
  const { kind, runs, since, pulls, branch } = status;
  const where = [branch && `on ${branch}`, legInWords(status) && `with ${legInWords(status)}`]
    .filter(Boolean)
    .map((part) => ` ${part}`)
    .join("");
  if (kind === "no-result") return { tone: "flaky", headline: `No result${where} since ${formatDate(since)}` };
  if (kind === "stopped") {
    const streak = pulls ? `failing on ${plural(pulls, "PR")}` : `${plural(runs, "failure")} in a row`;
    const last = runs > 0 ? `, after ${streak}` : "";
    return { tone: runs > 0 ? "flaky" : "neutral", headline: `Stopped running on ${formatDate(since)}${last}` };
  }
  if (kind !== "failing") return null;
  if (pulls) return { tone: "failed", headline: `Failing on ${plural(pulls, "PR")} with one error${where}` };
  const which = Date.parse(window.to!) >= Date.parse(newestAt!) ? "its last" : "these dates' last";
  return { tone: "failed", headline: `Failed ${which} ${runs > 1 ? plural(runs, "run") : "run"}${where}` };
}

/** How a job stands, in one sentence that opens with `headline`. */
export function jobAnswer(job: JobReport, target: number) {
  const { window, steady, reliable, oldestAt, status } = job;
  const { rate, interval, to, passed, failed } = window;
  const trouble = troubleInWords(job);
  if (rate === null || !interval)
    return {
      tone: "neutral",
      headline: "No run counts in these dates",
      ...(status?.kind === "no-result" && trouble),
      rest: ".",
      dates: "",
    };
  const from = Math.max(Date.parse(window.from!), Date.parse(oldestAt!));
  const days =
    formatDate(from) === formatDate(to!) ? `On ${formatDate(to!)}` : `From ${formatDate(from)} to ${formatDate(to!)}`;
  // Where a job has not been shown to have stopped, its silence may be the sync's.
  const dates = `${days}.${job.stale && status?.kind !== "stopped" ? ` ${staleInWords(job)}` : ""}`;
  const share = `${formatShare(window)} ${passed + failed === 1 ? "run" : "runs"} (${formatPercent(rate)})`;
  if (passed === 0 && status?.kind === "failing")
    return {
      tone: "failed",
      headline: `Failed ${failed > 1 ? `all ${formatCount(failed)} runs` : "its only run"}`,
      rest: ".",
      dates,
    };
  if (trouble && status?.kind === "no-result")
    return {
      ...trouble,
      rest: `: its last ${plural(status.runs, "run")} neither passed nor failed. It passed ${share} that did.`,
      dates,
    };
  if (trouble) return { ...trouble, rest: `, and passed ${share} in all.`, dates };
  if (reliable) {
    const grounds = steady
      ? ` It is reliable by ${formatShare(steady)} steady runs since ${formatDate(steady.from!)}.`
      : "";
    return { tone: "passed", headline: "Reliable", rest: `: it passed ${share}.`, dates: dates + grounds };
  }
  return interval[1] < target
    ? { tone: "flaky", headline: `Below the ${formatPercent(target)} target`, rest: `: it passed ${share}.`, dates }
    : { tone: "neutral", headline: `Passed ${share}`, rest: ".", dates };
}

/** The same with its dates, and the runs that it leaves out. The summary opens with the headline. */
export function jobInWords(job: JobReport, target: number) {
  const { headline, rest, dates } = jobAnswer(job, target);
  return { headline, summary: [headline + rest, dates, uncountedInWords(job)].filter(Boolean).join(" ") };
}

/** "Not counted: 1 aborted, 3 runs in a declared outage.", or nothing. */
export function uncountedInWords({ window, outages }: JobReport): string {
  const runs = outages.reduce((sum, { passed, failed }) => sum + passed + failed, 0);
  const inOutages =
    runs > 0 && `${plural(runs, "run")} in ${outages.length > 1 ? "declared outages" : "a declared outage"}`;
  const all = [excludedInWords(window.excluded), inOutages].filter(Boolean).join(", ");
  return all && `Not counted: ${all}.`;
}

export const staleInWords = ({ newestAt }: JobReport): string =>
  `Stale: no run is stored after ${formatDate(newestAt!)}.`;

export const isDrop = ({ before, after }: ChangePoint): boolean => after.rate! < before.rate!;

export const shiftInWords = (shift: ChangePoint): string =>
  `${isDrop(shift) ? "Fell" : "Rose"} from ${formatPercent(shift.before.rate!)} to ${formatPercent(shift.after.rate!)}`;

export const errorInShiftInWords = ({ before, after }: ChangePoint, runsBefore: number, runsAfter: number): string =>
  `In ${formatPart(runsBefore, total(before), "run")} before, and ${formatPart(runsAfter, total(after))} after`;

export const NO_ERROR_EXPLAINS = "No recorded error explains it.";

export const likelyRateInWords = ({ window: { interval } }: JobReport): string | null =>
  interval && `The true rate is likely ${formatInterval(interval)}.`;

import type { JobReport } from "@/lib/contracts/jobs";
import { formatDate, formatPercent, formatShare, plural } from "@/lib/base/format";
import { silenceInWords, troubleInWords } from "./job-answer";

/** "3 runs in a declared outage", or nothing. */
export function outageRunsInWords(outages: JobReport["outages"]): string {
  const runs = outages.reduce((sum, { passed, failed }) => sum + passed + failed, 0);
  return runs > 0 ? `${plural(runs, "run")} in ${outages.length > 1 ? "declared outages" : "a declared outage"}` : "";
}

/** How a job stands. The summary opens with the headline. */
export function jobInWords(job: JobReport, target: number) {
  const rates = rateInWords(job, target);
  const trouble = troubleInWords(job);
  return trouble ? { headline: trouble.headline, summary: `${trouble.headline}. ${rates.summary}` } : rates;
}

function rateInWords(job: JobReport, target: number) {
  const { window, steady, outages, stale, reliable } = job;
  const { rate, interval, from, to } = window;
  const leftOut = outages.length > 0 ? ` Left out: ${outageRunsInWords(outages)}.` : "";
  if (rate === null || !interval)
    return {
      headline: "No rate",
      summary: `No rate: no run ${leftOut ? "counts" : "passed or failed"} in these dates.${leftOut}`,
    };
  const judged = stale
    ? silenceInWords(job)
    : reliable
      ? steady
        ? ` Reliable, by ${formatShare(steady)} steady runs since ${formatDate(steady.from!)}.`
        : " Reliable."
      : interval[1] < target
        ? ` Below the target of ${formatPercent(target)}.`
        : "";
  const headline = `${formatPercent(rate)} passed`;
  return {
    headline,
    summary: `${headline}: ${formatShare(window)} runs from ${formatDate(from!)} to ${formatDate(to!)}.${judged}${leftOut}`,
  };
}

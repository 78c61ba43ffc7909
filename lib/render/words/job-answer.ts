import { formatCount, formatDate, formatPercent, formatShare, plural } from "@/lib/base/format";
import type { JobReport } from "@/lib/contracts/jobs";
import type { Outcome } from "@/lib/domain/run/run";

/** One failure at the end is no more telling than any other. */
const LEAST_STREAK = 2;

/** How a job stands, in one sentence that opens with `headline`. `outcomes` are those of its window, oldest first. */
export function jobAnswer(
  { window, steady, reliable, stale, oldestAt, newestAt }: JobReport,
  outcomes: readonly Outcome[],
  target: number,
) {
  const { rate, interval, to, passed, failed } = window;
  if (rate === null || !interval)
    return { tone: "neutral", headline: "No run counts in these dates", rest: ".", dates: "" };
  const from = Math.max(Date.parse(window.from!), Date.parse(oldestAt!));
  const days =
    formatDate(from) === formatDate(to!) ? `On ${formatDate(to!)}` : `From ${formatDate(from)} to ${formatDate(to!)}`;
  const silence = formatDate(to!) === formatDate(newestAt!) ? "then" : formatDate(newestAt!);
  const dates = `${days}.${stale ? ` Stale: it has not run since ${silence}.` : ""}`;
  const streak = outcomes.slice(outcomes.lastIndexOf("passed") + 1).filter((outcome) => outcome === "failed").length;
  const share = `${formatShare(window)} ${passed + failed === 1 ? "run" : "runs"} (${formatPercent(rate)})`;
  if (passed === 0)
    return {
      tone: "failed",
      headline: `Failed ${failed > 1 ? `all ${formatCount(failed)} runs` : "its only run"}`,
      rest: ".",
      dates,
    };
  if (streak >= LEAST_STREAK) {
    const which = Date.parse(to!) >= Date.parse(newestAt!) ? "its last" : "these dates' last";
    return {
      tone: "failed",
      headline: `Failed ${which} ${plural(streak, "run")}`,
      rest: `, and passed ${share} in all.`,
      dates,
    };
  }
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

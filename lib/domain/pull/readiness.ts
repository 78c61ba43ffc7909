import { formatPercent, formatShare, plural } from "@/lib/base/format";
import { isReliable, passRate, total, wilsonInterval, type Counts } from "@/lib/stats/counts";

/** More passes than this are no wait worth quoting. */
const LONGEST_WAIT = 300;

interface Answer {
  answer: "yes" | "no" | "not-yet";
  headline: string;
  reason: string;
}

/** Whether a presubmit can become required, by its first attempts: `all` that count, and those of them made `lately`. */
export function judgeReadiness(all: Counts, lately: Counts, target: number, isStale: boolean): Answer {
  const goal = `the target of ${formatPercent(target)}`;
  const notYet = (reason: string): Answer => ({ answer: "not-yet", headline: "Not yet", reason });
  if (wilsonInterval(all)![1] < target)
    return { answer: "no", headline: "No", reason: `Even at its likely best, that is below ${goal}.` };
  if (isStale) return notYet("The job has stopped running, so that says little about it today.");
  if (isReliable(all, target)) {
    return total(lately) > 0 && passRate(lately)! < target
      ? notYet(`That reaches ${goal}, but only ${formatShare(lately)} passed in the last 30 days.`)
      : { answer: "yes", headline: "Yes", reason: `Even at its likely worst, that reaches ${goal}.` };
  }
  if (passRate(all)! < target) return notYet(`That is below ${goal}, though chance could explain it.`);
  for (let more = 1; more <= LONGEST_WAIT; more++)
    if (isReliable({ ...all, passed: all.passed + more }, target))
      return notYet(`${plural(more, "more pass", "more passes")} in a row would show that it reaches ${goal}.`);
  return notYet(`That is too close to ${goal} to tell.`);
}

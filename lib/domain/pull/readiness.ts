import { isReliable, passRate, total, wilsonInterval, type Counts } from "@/lib/stats/counts";

/** More passes than this are no wait worth quoting. */
const LONGEST_WAIT = 300;

export type Readiness =
  | { answer: "yes" | "no" }
  | { answer: "not-yet"; why: "stopped" | "below" | "too-close" }
  | { answer: "not-yet"; why: "worse-lately"; lately: Counts }
  | { answer: "not-yet"; why: "few-runs"; passes: number };

/** Whether a presubmit can become required, by its first attempts: `all` that count, and those of them made `lately`. */
export function judgeReadiness(all: Counts, lately: Counts, target: number, isStale: boolean): Readiness {
  if (wilsonInterval(all)![1] < target) return { answer: "no" };
  const answer = "not-yet";
  if (isStale) return { answer, why: "stopped" };
  if (isReliable(all, target))
    return total(lately) > 0 && passRate(lately)! < target
      ? { answer, why: "worse-lately", lately }
      : { answer: "yes" };
  if (passRate(all)! < target) return { answer, why: "below" };
  for (let passes = 1; passes <= LONGEST_WAIT; passes++)
    if (isReliable({ ...all, passed: all.passed + passes }, target)) return { answer, why: "few-runs", passes };
  return { answer, why: "too-close" };
}

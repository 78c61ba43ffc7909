import { isReliable, passRate, total, wilsonInterval, type Counts } from "@/lib/stats/counts";

/** More passes than this are no wait worth quoting. */
const LONGEST_WAIT = 300;

/** What keeps a job from passing PRs today, whatever its record. */
export type Trouble = "stopped" | "failing" | "no-result";

export type Readiness =
  | { answer: "yes" | "no" }
  | { answer: "not-yet"; why: Trouble | "below" | "too-close" }
  | { answer: "not-yet"; why: "worse-lately"; lately: Counts }
  | { answer: "not-yet"; why: "few-runs"; passes: number };

/** Whether a presubmit can become required, by its first attempts: `all` that count, and those of them made `lately`. */
export function judgeReadiness(all: Counts, lately: Counts, target: number, trouble?: Trouble): Readiness {
  if (wilsonInterval(all)![1] < target) return { answer: "no" };
  const answer = "not-yet";
  if (trouble === "stopped") return { answer, why: trouble };
  if (isReliable(all, target)) {
    if (total(lately) > 0 && passRate(lately)! < target) return { answer, why: "worse-lately", lately };
    // A long good record outweighs a breakage for days, in which a required job would block every PR.
    return trouble ? { answer, why: trouble } : { answer: "yes" };
  }
  if (passRate(all)! < target) return { answer, why: "below" };
  for (let passes = 1; passes <= LONGEST_WAIT; passes++)
    if (isReliable({ ...all, passed: all.passed + passes }, target)) return { answer, why: "few-runs", passes };
  return { answer, why: "too-close" };
}

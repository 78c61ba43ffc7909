import { isReliable, total, wilsonInterval, type Counts } from "@/lib/stats/counts";
import { MAX_GREENS, PROVISIONAL_BELOW_RUNS, type Verdict } from "@/lib/stats/thresholds";
import { compareCounts, type Judgement } from "@/lib/stats/verdict";
import { formatCount, formatEvidence, formatPercent, formatShare, formatSpan, plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";

export const VERDICT_WORDS: Record<Verdict, string> = {
  "no-data": "No data",
  regressed: "Regressed",
  improved: "Improved",
  "not-improved": "Not improved",
  inconclusive: "Too early to tell",
};

export const CAUSE_CAVEAT = "A rate that moved does not prove what moved it.";

/** A Bayes factor between 1 and this is only a hint. */
const CLEAR_LEAN = 3;
/** A wait longer than this, and than the baseline itself, is due to the baseline. */
const LONG_WAIT_RUNS = 30;

export interface Situation extends Judgement {
  before: Counts;
  after: Counts;
  target: number;
  waitDays?: number | null;
  /** New runs no longer count. */
  closed?: boolean;
  /** Only reruns on the PR add to the side after. */
  openPull?: boolean;
}

export const isProvisional = (verdict: Verdict, after: Counts): boolean =>
  verdict !== "no-data" && verdict !== "inconclusive" && total(after) < PROVISIONAL_BELOW_RUNS;

/** The verdict as a maintainer would say it. */
export function verdictInWords(situation: Situation): { headline: string; summary: string; notes: string[] } {
  const headline = headlineOf(situation);
  const summary = [`${headline}: ${countsOf(situation)}.`, whatItWouldTake(situation)].filter(Boolean).join(" ");
  return { headline, summary, notes: notesOf(situation) };
}

function headlineOf({ verdict, before, closed }: Situation): string {
  if (total(before) > 0 && before.failed === 0 && verdict !== "regressed") return "Nothing to fix";
  return verdict === "inconclusive" && closed ? "Undecided" : VERDICT_WORDS[verdict];
}

function countsOf({ before, after }: Situation): string {
  if (total(after) > 0) {
    return `${formatShare(after)} passed after, ${total(before) > 0 ? `${formatShare(before)} before` : "but there are no runs before to compare with"}`;
  }
  return total(before) > 0 ? `no runs after, ${formatShare(before)} passed before` : "no runs before, and none after";
}

function whatItWouldTake({ verdict, greensNeeded, before, after, closed, waitDays }: Situation): string | null {
  if (before.failed === 0 || (verdict !== "inconclusive" && verdict !== "no-data")) return null;
  if (greensNeeded === null)
    return `Even ${formatCount(MAX_GREENS)} green runs in a row would not be enough to call it.`;
  const more = total(after) > 0 ? "more " : "";
  const greens =
    greensNeeded === 1 ? `One ${more}green run` : `${formatCount(greensNeeded)} ${more}green runs in a row`;
  if (closed) return `${greens} would have been enough, but later runs no longer count.`;
  return `${greens} would be enough to call it${waitDays ? `, about ${formatSpan(waitDays * DAY)} at this job's pace` : ""}.`;
}

function notesOf(situation: Situation): string[] {
  const { verdict, evidence, before, after, target, closed, openPull } = situation;
  const isUndecided = verdict === "inconclusive" || verdict === "no-data";
  const notes: string[] = [];
  if (isProvisional(verdict, after) && (before.failed > 0 || verdict === "regressed")) {
    notes.push(
      `Provisional: it rests on ${plural(total(after), "run")} after, and one ${verdict === "improved" ? "failure" : "run"} can take it back.`,
    );
  }
  if (verdict === "improved") {
    const floor = `the pass rate is ${isReliable(after, target) ? "at least" : "possibly as low as"} ${formatPercent(wilsonInterval(after)![0])}`;
    notes.push(
      `${isReliable(after, target) ? "Reliable too" : "Not shown to be reliable"}: ${floor}, and the target is ${formatPercent(target)}.`,
    );
  }
  if (verdict !== "regressed" && total(before) > 0 && evidence.regressed > Math.max(1, evidence.improved)) {
    notes.push(
      `It leans ${evidence.regressed < CLEAR_LEAN ? "slightly " : ""}towards a regression: the evidence for that is ${formatEvidence(evidence.regressed)}, and 20 would decide.`,
    );
  }
  if (isUndecided && hasThinBaseline(before)) {
    notes.push(
      `With only ${plural(before.failed, "failure")} before, waiting will hardly help. Look at the verdict for the error itself, or add older runs.`,
    );
  }
  if (isUndecided && openPull && !closed && before.failed > 0)
    notes.push("Until the PR merges, only its own runs count as after.");
  return notes;
}

function hasThinBaseline(before: Counts): boolean {
  if (before.failed === 0) return false;
  const greens = compareCounts(before, { passed: 0, failed: 0 }).greensNeeded ?? Infinity;
  return greens > Math.max(LONG_WAIT_RUNS, total(before));
}

import { formatCount, formatEvidence, formatPercent, formatShare, plural } from "@/lib/base/format";
import { isReliable, total, wilsonInterval, type Counts } from "@/lib/stats/counts";
import { DECISIVE_EVIDENCE, isProvisional, isUndecided, MAX_GREENS, type Verdict } from "@/lib/stats/thresholds";
import { compareCounts, decideVerdict, type Judgement } from "@/lib/stats/verdict";
import { isTooLong } from "@/lib/judge/verdict/outlook";
import { ANSWER_WORDS, NOTHING_TO_FIX } from "./answer-words";
import { waitInWords } from "./outlook-words";

export const VERDICT_WORDS: Record<Verdict, string> = {
  "no-data": ANSWER_WORDS["no-data"],
  regressed: "Regressed",
  improved: "Improved",
  "not-improved": "Not improved",
  inconclusive: ANSWER_WORDS["too-early"],
};

export const CAUSE_CAVEAT = "A rate that moved does not prove what moved it.";
/** A Bayes factor between 1 and this is only a hint. */
export const CLEAR_LEAN = 3;
/** A wait longer than this, and than the baseline itself, is due to the baseline. */
const LONG_WAIT_RUNS = 30;

export interface VerdictFacts extends Judgement {
  before: Counts;
  after: Counts;
  target: number;
  waitDays?: number | null;
  /** New runs no longer count. */
  closed?: boolean;
  /** Only reruns on the PR add to the side after. */
  openPull?: boolean;
  /** The before side is a recorded baseline. */
  recorded?: boolean;
  /** A gap lies between the sides. */
  thenAndNow?: boolean;
  /** The job is one of a change's, whose overall verdict says what to do. */
  pooled?: boolean;
}

const canOneFailureUndo = (before: Counts, after: Counts): boolean =>
  decideVerdict(before, { passed: after.passed, failed: after.failed + 1 }) !== "improved";

/** The verdict as a maintainer would say it. */
export function verdictInWords(facts: VerdictFacts): { headline: string; summary: string; notes: string[] } {
  const headline = headlineOf(facts);
  const summary = [`${headline}: ${countsOf(facts)}.`, whatItWouldTake(facts)].filter(Boolean).join(" ");
  return { headline, summary, notes: notesOf(facts) };
}

function headlineOf({ verdict, before, after, closed, pooled, greensNeeded, waitDays = null }: VerdictFacts): string {
  if (total(before) > 0 && before.failed === 0 && verdict !== "regressed")
    return after.failed > 0 ? "New failures" : NOTHING_TO_FIX;
  const isHopeless = closed || (!pooled && before.failed > 0 && isTooLong(greensNeeded, waitDays));
  return verdict === "inconclusive" && isHopeless ? ANSWER_WORDS.undecided : VERDICT_WORDS[verdict];
}

function countsOf({ before, after, recorded, thenAndNow }: VerdictFacts): string {
  const label = recorded ? " (recorded)" : "";
  if (total(before) === 0) {
    return total(after) > 0
      ? `${formatShare(after)} passed after, but there are no runs before to compare with`
      : "no runs before, and none after";
  }
  if (total(after) === 0) return `no runs after, ${formatShare(before)} passed before${label}`;
  return thenAndNow
    ? `comparing then and now, ${formatShare(before)} passed then${label} and ${formatShare(after)} now`
    : `${formatShare(after)} passed after, ${formatShare(before)} before${label}`;
}

function whatItWouldTake(facts: VerdictFacts): string | null {
  const { verdict, greensNeeded, before, after, closed, waitDays = null, pooled } = facts;
  if (total(before) > 0 && before.failed === 0 && after.failed > 0 && verdict !== "regressed")
    return "That is too few to call it a regression.";
  if (before.failed === 0 || !isUndecided(verdict)) return null;
  const more = total(after) > 0 ? "more " : "";
  const greens =
    greensNeeded === 1 ? `One ${more}green run` : `${formatCount(greensNeeded ?? 0)} ${more}green runs in a row`;
  if (closed)
    return `${greensNeeded === null ? "Later" : `${greens} would have been enough, but later`} runs no longer count.`;
  if (pooled && isTooLong(greensNeeded, waitDays)) return "This job's pass rate alone would take too long to tell.";
  if (greensNeeded === null && compareCounts(before, after).greensNeeded === null)
    return `Even ${formatCount(MAX_GREENS)} green runs in a row would not be enough to call it.`;
  if (isTooLong(greensNeeded, waitDays)) return "Waiting will not settle it.";
  return `${greens} would be enough to call it${pooled ? " on the pass rate alone" : ""}${waitInWords(waitDays, "this job's")}.`;
}

function notesOf(facts: VerdictFacts): string[] {
  const { verdict, evidence, before, after, target, closed, openPull, pooled, waitDays = null } = facts;
  const notes: string[] = [];
  if (isProvisional(verdict, total(after)) && (before.failed > 0 || verdict === "regressed") && !closed) {
    const isFragile = verdict === "improved" && canOneFailureUndo(before, after);
    notes.push(
      `Provisional: it rests on ${plural(total(after), "run")} after${isFragile ? ", and one failure can take it back" : ""}.`,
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
      `It leans ${evidence.regressed < CLEAR_LEAN ? "slightly " : ""}towards a regression: the evidence for that is ${formatEvidence(evidence.regressed)}, and ${DECISIVE_EVIDENCE} would decide.`,
    );
  }
  // Where the job's pace is known, the summary has said what waiting will do.
  if (isUndecided(verdict) && hasThinBaseline(before) && waitDays === null && !pooled && !closed)
    notes.push(`With only ${plural(before.failed, "failure")} before, it takes many runs to tell a fix from luck.`);
  if (isUndecided(verdict) && openPull && !closed && before.failed > 0)
    notes.push("Until the PR merges, only its own runs count as after.");
  return notes;
}

function hasThinBaseline(before: Counts): boolean {
  if (before.failed === 0) return false;
  const greens = compareCounts(before, { passed: 0, failed: 0 }).greensNeeded ?? Infinity;
  return greens > Math.max(LONG_WAIT_RUNS, total(before));
}

export function weightInWords({ evidence }: Pick<Judgement, "evidence">): string {
  const [way, odds] =
    evidence.regressed > Math.max(1, evidence.improved) ? ["worse", evidence.regressed] : ["better", evidence.improved];
  return `The evidence that it got ${way} is ${formatEvidence(odds)} to 1, and ${DECISIVE_EVIDENCE} decides.`;
}

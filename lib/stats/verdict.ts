import { total, type Counts } from "./counts";
import { logFactorial } from "./log-factorial";
import { DECISIVE_EVIDENCE, MAX_EVIDENCE, MAX_GREENS, NO_EFFECT_EVIDENCE, type Verdict } from "./thresholds";

/** Small counts land exactly on a threshold, where rounding must not decide. */
const TIE_TOLERANCE = 1e-9;
const RESCALE_ABOVE = 1e200;

export interface Judgement {
  evidence: { improved: number; regressed: number };
  verdict: Verdict;
  greensNeeded: number | null;
}

const logBeta = (a: number, b: number) => logFactorial(a - 1) + logFactorial(b - 1) - logFactorial(a + b - 1);
const swap = ({ passed, failed }: Counts): Counts => ({ passed: failed, failed: passed });
const isDecisive = (evidence: number) => evidence >= DECISIVE_EVIDENCE * (1 - TIE_TOLERANCE);

/** ln P(X < Y) for X ~ Beta(a, b) and Y ~ Beta(c, d), with whole c. Y's upper tail is a sum of c positive terms, so
 * nothing cancels however small the answer is. Each term follows from the last by one ratio. */
function logProbabilityBelow(a: number, b: number, c: number, d: number): number {
  let logScale = logBeta(a, b + d) - logBeta(a, b);
  let term = 1;
  let sum = 1;
  for (let i = 0; i < c - 1; i++) {
    term *= ((a + i) * (d + i)) / ((a + b + d + i) * (i + 1));
    sum += term;
    if (sum > RESCALE_ABOVE) {
      logScale += Math.log(sum);
      term /= sum;
      sum = 1;
    }
  }
  return logScale + Math.log(sum);
}

/** The Bayes factor of "a fix removed a uniform share of the failure rate" against "nothing changed", with a uniform
 * failure rate before. Unlike a p-value, it may be looked at after every run.
 * @example evidenceOfImprovement({ passed: 10, failed: 40 }, { passed: 2, failed: 0 }) // 8.765 */
export function evidenceOfImprovement(before: Counts, after: Counts): number {
  const { passed: k0, failed: f0 } = before;
  const { passed: k1, failed: f1 } = after;
  if (f0 === 0) return 0;
  if (k1 + f1 === 0) return 1;
  const logFactor =
    logBeta(f0, k0 + 1) +
    logBeta(f1 + 1, k1 + 1) +
    logProbabilityBelow(f1 + 1, k1 + 1, f0, k0 + 1) -
    logBeta(f0 + f1 + 1, k0 + k1 + 1);
  return Math.min(Math.exp(logFactor), MAX_EVIDENCE);
}

export function weighEvidence(before: Counts, after: Counts): Judgement["evidence"] {
  return {
    improved: evidenceOfImprovement(before, after),
    regressed: evidenceOfImprovement(swap(before), swap(after)),
  };
}

/** The fewest further passes in a row that make the evidence decisive. Every pass raises it, so bisection is exact. */
function countGreensNeeded(before: Counts, after: Counts): number | null {
  const isEnough = (greens: number) =>
    isDecisive(evidenceOfImprovement(before, { passed: after.passed + greens, failed: after.failed }));
  if (isEnough(0)) return 0;
  if (!isEnough(MAX_GREENS)) return null;
  let [tooFew, enough] = [0, MAX_GREENS];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (isEnough(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

export function decideVerdict(before: Counts, after: Counts, evidence = weighEvidence(before, after)): Verdict {
  if (total(before) === 0 || total(after) === 0) return "no-data";
  if (isDecisive(evidence.regressed)) return "regressed";
  if (isDecisive(evidence.improved)) return "improved";
  return evidence.improved <= NO_EFFECT_EVIDENCE * (1 + TIE_TOLERANCE) ? "not-improved" : "inconclusive";
}

export function compareCounts(before: Counts, after: Counts): Judgement {
  for (const count of [before.passed, before.failed, after.passed, after.failed]) {
    if (!Number.isSafeInteger(count) || count < 0) throw new RangeError(`${count} is not a number of runs.`);
  }
  const evidence = weighEvidence(before, after);
  return { evidence, verdict: decideVerdict(before, after, evidence), greensNeeded: countGreensNeeded(before, after) };
}

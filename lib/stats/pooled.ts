import { total, type Counts } from "./counts";
import { MAX_EVIDENCE } from "./thresholds";

/** One job on both sides of a change. A failed run here is a hit, whatever the change's subject is. */
export interface JobCounts {
  before: Counts;
  after: Counts;
}

/** The integrand is followed until it has fallen to e^-40 of its peak, which is below a double's precision. */
const NEGLIGIBLE = 40;
const NEGLIGIBLE_SHARE = Math.exp(-NEGLIGIBLE);
/** The peak and the ends only place the integral's nodes, so they need not be exact. */
const SEARCH_STEPS = 24;
/** Tanh-sinh quadrature: the places, from 0 to 1, and their weights. */
const NODES = Array.from({ length: 73 }, (_, index) => {
  const [step, t] = [1 / 12, (index - 36) / 12];
  const inner = (Math.PI / 2) * Math.sinh(t);
  return { place: (1 + Math.tanh(inner)) / 2, weight: (step * Math.PI * Math.cosh(t)) / (4 * Math.cosh(inner) ** 2) };
});

/** A job's hits could have been divided between its sides in several ways. `logWays` holds the logarithm of each
 * division's weight, from the fewest hits after to the most, and `ratios` each next weight over this one.
 * `seen` is the index of the division that happened. */
interface Divisions {
  logWays: number[];
  ratios: number[];
  seen: number;
}

function divisionsOf({ before, after }: JobCounts): Divisions {
  const [n0, n1, hits] = [total(before), total(after), before.failed + after.failed];
  const fewest = Math.max(0, hits - n0);
  const ratios: number[] = [];
  for (let k = fewest; k < Math.min(hits, n1); k++)
    ratios.push(((n1 - k) * (hits - k)) / ((k + 1) * (n0 - hits + k + 1)));
  const logWays = [0];
  for (const ratio of ratios) logWays.push(logWays.at(-1)! + Math.log(ratio));
  return { logWays, ratios, seen: after.failed - fewest };
}

/** ln P(θ), the chance of the division that happened if the change multiplied the odds of a hit by θ. The ratios only
 * fall, so the terms have one peak. They are summed outwards from it, each following from the last by one ratio. */
function logChance({ logWays, ratios, seen }: Divisions, logTheta: number): number {
  const theta = Math.exp(logTheta);
  let peak = 0;
  while (peak < ratios.length && ratios[peak]! * theta > 1) peak++;
  let sum = 1;
  for (let k = peak, term = 1; k < ratios.length && term > NEGLIGIBLE_SHARE; k++) sum += term *= ratios[k]! * theta;
  for (let k = peak - 1, term = 1; k >= 0 && term > NEGLIGIBLE_SHARE; k--) sum += term /= ratios[k]! * theta;
  return logWays[seen]! - logWays[peak]! + (seen - peak) * logTheta - Math.log(sum);
}

/** ln of the integral of e^f over all u up to 0, for a concave f that falls without end as u does. */
function logIntegral(f: (u: number) => number): number {
  let far = -1;
  while (f(2 * far) > f(far)) far *= 2;
  const peak = findEdge(0, 2 * far, (u) => f(u - 1e-6) < f(u));
  const height = f(peak);
  const isNegligible = (u: number) => f(u) < height - NEGLIGIBLE;
  while (!isNegligible(peak + far)) far *= 2;
  let area = 0;
  for (const end of [findEdge(peak, peak + far, isNegligible), findEdge(peak, 0, isNegligible)]) {
    for (const { place, weight } of NODES)
      area += weight * Math.abs(end - peak) * Math.exp(f(peak + place * (end - peak)) - height);
  }
  return height + Math.log(area);
}

/** The first place on the way from `start` to `end` at which `isPast` holds, or else `end`. */
function findEdge(start: number, end: number, isPast: (u: number) => boolean): number {
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const middle = (start + end) / 2;
    if (isPast(middle)) end = middle;
    else start = middle;
  }
  return end;
}

/** The Bayes factor of "the change removed the hits, or a uniform share of their odds" against "nothing changed".
 * Each job's total of hits is taken as given, so a job is compared only with itself, whatever its rate. The mean over θ
 * is taken in ln θ, where the integrand is concave, so that a peak near 0 is found however narrow it is.
 * @example pooledEvidenceOfImprovement([{ before: { passed: 9, failed: 5 }, after: { passed: 13, failed: 0 } }]) // 24.23 */
export function pooledEvidenceOfImprovement(jobs: readonly JobCounts[]): number {
  const telling = jobs.map(divisionsOf).filter(({ logWays }) => logWays.length > 1);
  if (telling.length === 0) return 1;
  const logJointChance = (logTheta: number) => telling.reduce((sum, job) => sum + logChance(job, logTheta), 0);
  const logUnchanged = logJointChance(0);
  const removed = telling.every(({ seen }) => seen === 0) ? Math.exp(-logUnchanged) : 0;
  const reduced = Math.exp(logIntegral((logTheta) => logJointChance(logTheta) + logTheta) - logUnchanged);
  return Math.min((removed + reduced) / 2, MAX_EVIDENCE);
}

export function weighPooledEvidence(jobs: readonly JobCounts[]): { improved: number; regressed: number } {
  return {
    improved: pooledEvidenceOfImprovement(jobs),
    regressed: pooledEvidenceOfImprovement(jobs.map(({ before, after }) => ({ before: after, after: before }))),
  };
}

export const hasBothSides = ({ before, after }: JobCounts): boolean => total(before) > 0 && total(after) > 0;

export function sumCounts(sides: readonly Counts[]): Counts {
  return {
    passed: sides.reduce((sum, { passed }) => sum + passed, 0),
    failed: sides.reduce((sum, { failed }) => sum + failed, 0),
  };
}

import type { Counts } from "./counts";

/** The results from index `start` up to, and not including, `end`. */
export interface Stretch extends Counts {
  start: number;
  end: number;
}

type Extent = [lowest: number, highest: number];

/** A place where the last stretch might start, with the best score up to it and the pass rates seen to and from it. */
interface Cut {
  edge: number;
  score: number;
  before: Extent;
  after: Extent;
}

let logFactorials = new Float64Array(2);

/** One page may split hundreds of series, so the table is kept. */
function logFactorialsUpTo(most: number): Float64Array {
  if (logFactorials.length <= most) {
    logFactorials = new Float64Array(2 * most);
    for (let n = 2; n < logFactorials.length; n++) logFactorials[n] = logFactorials[n - 1]! + Math.log(n);
  }
  return logFactorials;
}

function widen(extent: Extent, rate: number): void {
  if (rate < extent[0]) extent[0] = rate;
  if (rate > extent[1]) extent[1] = rate;
}

/** Splits a pass/fail series into stretches of steady rate: the partition that maximises the sum of
 * ln B(passes + 1, failures + 1), less ln(n) + 1 for each cut.
 *
 * The score is convex in a cut's place on the path of (runs, passes), so a best cut is a corner of the hull of the two
 * stretches that it divides: every rate that ends there is above every rate that starts there, or every one below.
 * Only the ends of streaks can be corners, and one that has stopped being a corner never is again, so few are in play.
 * @example findStretches([...Array(20).fill(true), ...Array(20).fill(false)]) // 0..20 and 20..40 */
export function findStretches(passes: readonly boolean[]): Stretch[] {
  const runs = passes.length;
  if (runs === 0) return [];
  const { edges, passesUpTo } = findStreakEdges(passes);
  const logFactorial = logFactorialsUpTo(runs + 1);

  const cutCost = Math.log(runs) + 1;
  const bestStart = new Int32Array(edges.length);
  const rateBetween = (start: number, end: number) =>
    (passesUpTo[end]! - passesUpTo[start]!) / (edges[end]! - edges[start]!);
  let cuts: Cut[] = [{ edge: 0, score: 0, before: [Infinity, -Infinity], after: [Infinity, -Infinity] }];
  for (let end = 1; end < edges.length; end++) {
    let best = -Infinity;
    for (const { edge, score: soFar, after } of cuts) {
      const length = edges[end]! - edges[edge]!;
      const passed = passesUpTo[end]! - passesUpTo[edge]!;
      const score = soFar + logFactorial[passed]! + logFactorial[length - passed]! - logFactorial[length + 1]!;
      if (score > best) {
        best = score;
        bestStart[end] = edge;
      }
      widen(after, passed / length);
    }
    const cut: Cut = { edge: end, score: best - cutCost, before: [Infinity, -Infinity], after: [Infinity, -Infinity] };
    for (const { edge } of cuts) if (edge >= bestStart[end]!) widen(cut.before, rateBetween(edge, end));
    cuts = cuts.filter(({ before, after }) => before[0] > after[1] || before[1] < after[0]);
    cuts.push(cut);
  }

  const stretches: Stretch[] = [];
  for (let last = edges.length - 1; last > 0; last = bestStart[last]!) {
    const first = bestStart[last]!;
    const [start, end] = [edges[first]!, edges[last]!];
    const passed = passesUpTo[last]! - passesUpTo[first]!;
    stretches.push({ start, end, passed, failed: end - start - passed });
  }
  return stretches.reverse();
}

function findStreakEdges(passes: readonly boolean[]) {
  const edges = [0];
  const passesUpTo = [0];
  let passed = 0;
  passes.forEach((pass, index) => {
    if (pass) passed++;
    if (pass === passes[index + 1]) return;
    edges.push(index + 1);
    passesUpTo.push(passed);
  });
  return { edges: Int32Array.from(edges), passesUpTo: Int32Array.from(passesUpTo) };
}

import type { Counts } from "./counts";

/** The results from index `start` up to, and not including, `end`. */
export interface Stretch extends Counts {
  start: number;
  end: number;
}

/** Splits a pass/fail series into stretches of steady rate: the partition that maximises the sum of
 * ln B(passes + 1, failures + 1), less ln(n) + 1 for each cut.
 *
 * The score is convex as a cut slides along a streak of equal results, so only the ends of streaks are tried.
 * @example findStretches([...Array(20).fill(true), ...Array(20).fill(false)]) // 0..20 and 20..40 */
export function findStretches(passes: readonly boolean[]): Stretch[] {
  const runs = passes.length;
  if (runs === 0) return [];
  const { edges, passesUpTo } = findStreakEdges(passes);
  const logFactorial = new Float64Array(runs + 2);
  for (let n = 2; n < logFactorial.length; n++) logFactorial[n] = logFactorial[n - 1]! + Math.log(n);

  const cutCost = Math.log(runs) + 1;
  const bestScore = new Float64Array(edges.length);
  const bestStart = new Int32Array(edges.length);
  for (let end = 1; end < edges.length; end++) {
    const [endIndex, endPasses] = [edges[end]!, passesUpTo[end]!];
    let best = -Infinity;
    for (let start = 0; start < end; start++) {
      const length = endIndex - edges[start]!;
      const passed = endPasses - passesUpTo[start]!;
      const score =
        bestScore[start]! + logFactorial[passed]! + logFactorial[length - passed]! - logFactorial[length + 1]!;
      if (score > best) {
        best = score;
        bestStart[end] = start;
      }
    }
    bestScore[end] = best - cutCost;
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

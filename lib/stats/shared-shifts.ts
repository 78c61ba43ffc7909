import { distinct, groupBy } from "@/lib/base/collections";
import { logFactorial } from "./log-factorial";
import { findStretches } from "./shifts";

/** Besides the cuts that the jobs show by themselves or as one, at most this many places are tried. */
const MOST_TRIED = 150;

/** One run's result, among those of several jobs in the order of time. */
export interface JobResult {
  job: number;
  passed: boolean;
}

const cutsIn = (results: readonly JobResult[]) =>
  findStretches(results.map(({ passed }) => passed)).map(({ start }) => start);

/** The index at which each stretch starts, where all the jobs shift at once and each keeps a rate of its own. It is the
 * partition of `findStretches` with a term for each job, so a job that starts or stops running makes no shift.
 * @example findSharedShifts of two jobs that always and never pass, one after the other, is [0] */
export function findSharedShifts(results: readonly JobResult[]): number[] {
  const placesOfJobs = [...groupBy(results.keys(), (place) => results[place]!.job).values()];
  if (placesOfJobs.length <= 1) return cutsIn(results);

  const edges = [...results.keys()].filter((place) => results[place]!.passed !== results[place - 1]?.passed);
  const step = Math.ceil(edges.length / MOST_TRIED);
  const cuts = distinct([
    ...cutsIn(results),
    ...placesOfJobs.flatMap((places) =>
      cutsIn(places.map((place) => results[place]!))
        .slice(1)
        .map((cut) => places[cut]!),
    ),
    // A change is judged on what came just before it, so the latest places are all tried.
    ...edges.filter((_, index) => index % step === 0 || index >= edges.length - MOST_TRIED / 5),
    results.length,
  ]).sort((a, b) => a - b);

  const totals = placesOfJobs.map((places) => {
    const [runs, passes] = [new Int32Array(cuts.length), new Int32Array(cuts.length)];
    let [next, passed] = [0, 0];
    cuts.forEach((cut, index) => {
      for (; next < places.length && places[next]! < cut; next++) passed += Number(results[places[next]!]!.passed);
      [runs[index], passes[index]] = [next, passed];
    });
    return { runs, passes };
  });
  function scoreOf(start: number, end: number): number {
    let score = 0;
    for (const { runs, passes } of totals) {
      const [length, passed] = [runs[end]! - runs[start]!, passes[end]! - passes[start]!];
      score += logFactorial(passed) + logFactorial(length - passed) - logFactorial(length + 1);
    }
    return score;
  }

  const cutCost = Math.log(results.length) + 1;
  const [best, bestStart] = [new Float64Array(cuts.length).fill(-Infinity, 1), new Int32Array(cuts.length)];
  for (let end = 1; end < cuts.length; end++) {
    for (let start = 0; start < end; start++) {
      const score = best[start]! - cutCost + scoreOf(start, end);
      if (score > best[end]!) [best[end], bestStart[end]] = [score, start];
    }
  }
  const starts: number[] = [];
  for (let last = cuts.length - 1; last > 0; last = bestStart[last]!) starts.push(cuts[bestStart[last]!]!);
  return starts.reverse();
}

import type { HistoryRun } from "@/lib/domain/run/history";
import { firstAtLeast } from "@/lib/domain/run/presence";
import { isCounted } from "@/lib/domain/run/run";
import { rateOf, total } from "@/lib/stats/counts";
import { findStretches } from "@/lib/stats/shifts";
import { DECISIVE_EVIDENCE } from "@/lib/stats/thresholds";
import { decideVerdict, weighEvidence } from "@/lib/stats/verdict";
import { lengthOfSide } from "./limits";
import { countResults } from "./pool";
import { SIDE_REACH } from "./split";

const SPLITS = 40;
/** A split with fewer runs than this on a side could show nothing, and would flatter the job. */
const LEAST_SIDE = 5;
const NO_RUNS = { passed: 0, failed: 0 };

/** The counted runs of one branch, oldest first. */
interface CountedRuns {
  at: number[];
  passes: boolean[];
}

const stretchesIn = ({ at, passes }: CountedRuns, from: number, until: number) =>
  findStretches(passes.slice(firstAtLeast(at, from), firstAtLeast(at, until)));

const stretchBefore = (runs: CountedRuns, time: number) => stretchesIn(runs, time - SIDE_REACH, time).at(-1) ?? NO_RUNS;

/** The steady stretch that leads up to a time and the one that follows it, each within 90 days of it. */
export const ratesAround = (runs: CountedRuns, time: number) => ({
  before: rateOf(stretchBefore(runs, time)),
  after: rateOf(stretchesIn(runs, time, time + SIDE_REACH + 1)[0] ?? NO_RUNS),
});

/** How often a split where nothing is known to have happened looks as strong as `strength`, by the same rules.
 * Each history holds runs of one branch, oldest first, with no change among them. */
export function measureDrift(histories: readonly (readonly HistoryRun[])[], strength: number) {
  const places = histories.flatMap((history) => {
    const results = history.filter(isCounted).map(({ at, outcome }) => ({ job: 0, at, passed: outcome === "passed" }));
    const series = { at: results.map(({ at }) => at), passes: results.map(({ passed }) => passed) };
    return series.at
      .slice(LEAST_SIDE, Math.max(0, results.length - LEAST_SIDE + 1))
      .map((at) => ({ series, results, at }));
  });
  const step = Math.ceil(places.length / SPLITS);
  const strengths = places
    .filter((_, index) => index % step === 0)
    .flatMap(({ series, results, at }) => {
      const before = stretchBefore(series, at);
      const later = results.filter((result) => result.at >= at);
      const { length } = lengthOfSide(later, at, (runs) => decideVerdict(before, countResults(runs)));
      const after = countResults(later.slice(0, length));
      const { improved, regressed } = weighEvidence(before, after);
      return total(before) > 0 && total(after) > 0 ? Math.max(improved, regressed) : [];
    });
  const reaching = (level: number) => strengths.filter((found) => found >= level).length;
  return { splits: strengths.length, asStrong: reaching(strength), decisive: reaching(DECISIVE_EVIDENCE) };
}

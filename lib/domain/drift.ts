import { total } from "../stats/counts";
import { DECISIVE_EVIDENCE } from "../stats/thresholds";
import { weighEvidence } from "../stats/verdict";
import { placeRuns, runsOn } from "./placement";
import { countOutcomes, isCounted, type Run } from "./run";

const SPLITS = 40;
/** A split with fewer runs than this on a side could show nothing, and would flatter the job. */
const LEAST_SIDE = 5;

/** How often a split where nothing is known to have happened looks as strong as `strength`, by the same rules.
 * Each history holds runs, oldest first, with no change among them. */
export function measureDrift(histories: readonly (readonly Run[])[], strength: number) {
  const places = histories.flatMap((history) => {
    const runs = history.filter(isCounted);
    return runs.slice(LEAST_SIDE, Math.max(0, runs.length - LEAST_SIDE + 1)).map(({ at }) => ({ runs, at }));
  });
  const step = Math.ceil(places.length / SPLITS);
  const strengths = places
    .filter((_, index) => index % step === 0)
    .flatMap(({ runs, at }) => {
      const placed = placeRuns(runs, { at }).runs;
      const [before, after] = [countOutcomes(runsOn("before", placed)), countOutcomes(runsOn("after", placed))];
      const { improved, regressed } = weighEvidence(before, after);
      return total(before) > 0 && total(after) > 0 ? Math.max(improved, regressed) : [];
    });
  const reaching = (level: number) => strengths.filter((found) => found >= level).length;
  return { splits: strengths.length, asStrong: reaching(strength), decisive: reaching(DECISIVE_EVIDENCE) };
}

import { groupBy } from "@/lib/base/collections";
import { legNamer } from "./legs";
import { isPresent, type Presence } from "./presence";
import { revisionKey, type Revision, type Run } from "./run";

type Tested = Revision & Pick<Run, "labels">;

/** Fewer tests than this fail together by chance. */
const LEAST_COLLAPSE = 3;
/** However large the suite, this many tests do not each flake in the same run. */
const TOO_MANY_FLAKES = 10;

/** For a test that ran and failed at some places in these runs, finds whether it passed on each failure's code. A pass
 * in another leg of a matrix shows no flake. */
export function evidenceFinder(runs: readonly Tested[]) {
  const legOf = legNamer(runs);
  const kinds = [["same-revision", revisionKey] as const, ["same-head", ({ head }: Tested) => head] as const].map(
    ([evidence, keyOf]) => {
      const keys = runs.map((run) => {
        const code = keyOf(run);
        return code === null ? null : code + legOf(run);
      });
      const groups = groupBy(keys.keys(), (place) => keys[place]);
      return { evidence, siblings: keys.map((key) => (key === null ? undefined : groups.get(key))) };
    },
  );
  return (presence: Presence, failed: Pick<ReadonlySet<number>, "has">) => {
    const answers = new Map<number[], boolean>();
    function passedIn(places: number[] | undefined) {
      if (places && !answers.has(places))
        answers.set(
          places,
          places.some((place) => !failed.has(place) && isPresent(presence, place)),
        );
      return places && answers.get(places);
    }
    return (place: number) => kinds.find(({ siblings }) => passedIn(siblings[place]))?.evidence ?? null;
  };
}

/** A test that failed in one run. Tests that never passed are left out, since some are reported only when they fail. */
interface Casualty {
  passedOnSameCode: boolean;
}

/** Whether so many of a run's tests failed together that the run is to blame, and not each test. */
export function hasCollapsed(casualties: readonly Casualty[], testsRun: () => number): boolean {
  if (casualties.length < LEAST_COLLAPSE) return false;
  const flakes = casualties.filter(({ passedOnSameCode }) => passedOnSameCode).length;
  return flakes >= TOO_MANY_FLAKES || 2 * casualties.length >= testsRun();
}

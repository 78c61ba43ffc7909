import { groupBy } from "@/lib/base/collections";
import type { Course, Streak } from "@/lib/domain/failure/state";
import { countBetween, type Presence } from "@/lib/domain/run/presence";
import { placesIn, type PlacedFailure, type Series, type Span } from "./columns";
import { failuresOfEach, type SpanFailures } from "./failures";

/** An error's course in one job and branch. */
export interface JobCourse extends Course, Streak {
  jobId: number;
  job: string;
  branch: string | null;
  firstAt: number;
  lastAt: number;
  hasEarlierRuns: boolean;
  /** The runs that had it, oldest first. */
  hitRuns: { runId: number; at: number }[];
}

/** The start of the newest run, or 0. */
export const newestStart = (spans: readonly Span[]): number =>
  spans.reduce((newest, { series, start, end }) => (end > start ? Math.max(newest, series.at[end - 1]!) : newest), 0);

/** For each error, its courses, in the order in which it reached them. */
export function findCourses(spans: readonly Span[], ids: readonly string[]): JobCourse[][] {
  // A series is in several spans where a run in it had not finished.
  const spansOf = groupBy(spans, ({ series }) => series);
  return failuresOfEach(spans, "error", ids).map((found) => {
    const timeOf = ({ span, failures }: SpanFailures, index: number) => span.series.at[failures.at(index)!.place]!;
    const from = found.reduce((first, one) => Math.min(first, timeOf(one, 0)), Infinity);
    const to = found.reduce((last, one) => Math.max(last, timeOf(one, -1)), 0);
    return [...groupBy(found, ({ span }) => span.series)]
      .map(([series, own]): JobCourse => {
        const failures = own.flatMap((one) => one.failures);
        const places = [...new Set(failures.map(({ place }) => place))];
        const count = (presence: Presence, least: number, most: number) =>
          spansOf
            .get(series)!
            .map(({ start, end }) => [Math.max(start, least), Math.min(end, most)] as const)
            .reduce((sum, [start, end]) => sum + (end > start ? countBetween(presence, start, end) : 0), 0);
        const { start, end } = placesIn(series, from, to);
        // A run without the error's test is not a clean run, unless that test is mostly listed only when it fails.
        const tested = failures.at(-1)!.test?.presence ?? series.counted;
        const chances = 2 * count(tested, 0, end) >= count(series.counted, 0, end) ? tested : series.counted;
        const hitRuns = places.map((place) => ({ runId: series.runIds[place]!, at: series.at[place]! }));
        const streak = findStreak(series, failures, (least, most) => count(chances, least, most));
        return {
          ...streak,
          ...{ jobId: own[0]!.span.job.id, job: own[0]!.span.job.name, branch: series.branch },
          ...{ firstAt: hitRuns[0]!.at, lastAt: hitRuns.at(-1)!.at, hitRuns, hits: places.length },
          hasEarlierRuns: count(series.counted, 0, places[0]!) > 0,
          runs: count(series.counted, start, end),
          cleanRuns: count(chances, end, Infinity),
        };
      })
      .sort((a, b) => a.firstAt - b.firstAt);
  });
}

/** The runs at the end of a series that all failed with an error. One PR's runs count once, since the fault may be its
 * own. `countChances` counts the runs between two places that could have had the error. */
function findStreak(
  { outcomes }: Series,
  failures: readonly PlacedFailure[],
  countChances: (least: number, most: number) => number,
): Omit<Streak, "hits"> {
  const owners = new Set<string>();
  let start = Infinity;
  for (let index = failures.length - 1; index >= 0; index--) {
    const { place, pull, evidence } = failures[index]!;
    if (outcomes[place] !== "f" || evidence === "same-run" || countChances(place + 1, start) > 0) break;
    owners.add(pull === null ? `run ${place}` : `pull ${pull}`);
    start = place;
  }
  return { streak: owners.size, earlierRuns: countChances(0, start) };
}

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
      .map(([series, own]) => courseOf(own, spansOf.get(series)!, placesIn(series, from, to)))
      .sort((a, b) => a.firstAt - b.firstAt);
  });
}

/** `own` are the error's failures in the `spans` of one series. From `start` to `end`, it was failing somewhere. */
function courseOf(own: SpanFailures[], spans: readonly Span[], { start, end }: Pick<Span, "start" | "end">): JobCourse {
  const { job, series } = own[0]!.span;
  const failures = own.length === 1 ? own[0]!.failures : own.flatMap((one) => one.failures);
  const hitRuns = failures
    .filter(({ place }, index) => index === 0 || place !== failures[index - 1]!.place)
    .map(({ place }) => ({ runId: series.runIds[place]!, at: series.at[place]! }));
  const count = (presence: Presence, least: number, most: number) => countIn(spans, presence, least, most);
  // A run without the error's test is not a clean run, unless that test is mostly listed only when it fails.
  const tested = failures.at(-1)!.test?.presence ?? series.counted;
  const chances = 2 * count(tested, 0, end) >= count(series.counted, 0, end) ? tested : series.counted;
  // A job that passes without the error's test is not failing either.
  const nextPass = series.outcomes.indexOf("p", failures.at(-1)!.place);
  const hasPassedSince = spans.some((span) => nextPass >= span.start && nextPass < span.end);
  const { streak, earlierRuns } = findStreak(series, hasPassedSince ? [] : failures, (least, most) =>
    count(chances, least, most),
  );
  // A page of errors has tens of thousands of courses, and spreading objects into each would be most of their cost.
  return {
    streak,
    earlierRuns,
    jobId: job.id,
    job: job.name,
    branch: series.branch,
    firstAt: hitRuns[0]!.at,
    lastAt: hitRuns.at(-1)!.at,
    hitRuns,
    hits: hitRuns.length,
    hasEarlierRuns: count(series.counted, 0, failures[0]!.place) > 0,
    runs: count(series.counted, start, end),
    cleanRuns: count(chances, end, Infinity),
  };
}

/** How many places of these spans are present, from `least` up to, and not including, `most`. */
function countIn(spans: readonly Span[], presence: Presence, least: number, most: number): number {
  let count = 0;
  for (const span of spans) {
    const start = Math.max(span.start, least);
    const end = Math.min(span.end, most);
    if (end > start) count += countBetween(presence, start, end);
  }
  return count;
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

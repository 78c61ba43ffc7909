import { groupBy } from "@/lib/base/collections";
import type { Course, Streak } from "@/lib/domain/failure/state";
import { bisect, countBetween, type Presence } from "@/lib/domain/run/presence";
import { failureAt, NONE, placesIn, SAME_RUN, type Series, type Span } from "./columns";
import { indexesOfEach, type SpanIndexes } from "./failures";

/** An error's course in one job and branch. */
export interface JobCourse extends Course, Streak {
  jobId: number;
  job: string;
  branch: string | null;
  firstAt: number;
  lastAt: number;
  hasEarlierRuns: boolean;
  /** The runs that had it from a time on, oldest first. */
  hitsSince(from: number): { runId: number; at: number }[];
}

/** The start of the newest run, or 0. */
export const newestStart = (spans: readonly Span[]): number =>
  spans.reduce((newest, { series, start, end }) => (end > start ? Math.max(newest, series.at[end - 1]!) : newest), 0);

/** For each error, its courses, in the order in which it reached them. */
export function findCourses(spans: readonly Span[], ids: readonly string[]): JobCourse[][] {
  // A series is in several spans where a run in it had not finished.
  const spansOf = groupBy(spans, ({ series }) => series);
  return indexesOfEach(spans, "error", ids).map((found) => {
    const timeOf = ({ span: { series }, indexes }: SpanIndexes, index: number) =>
      series.at[series.failures.place[indexes.at(index)!]!]!;
    const from = found.reduce((first, one) => Math.min(first, timeOf(one, 0)), Infinity);
    const to = found.reduce((last, one) => Math.max(last, timeOf(one, -1)), 0);
    return [...groupBy(found, ({ span }) => span.series)]
      .map(([series, own]) => courseOf(own, spansOf.get(series)!, placesIn(series, from, to)))
      .sort((a, b) => a.firstAt - b.firstAt);
  });
}

/** `own` are the error's failures in the `spans` of one series. From `start` to `end`, it was failing somewhere. */
function courseOf(own: SpanIndexes[], spans: readonly Span[], { start, end }: Pick<Span, "start" | "end">): JobCourse {
  const { job, series } = own[0]!.span;
  const failures = own.length === 1 ? own[0]!.indexes : own.flatMap((one) => one.indexes);
  const places: number[] = [];
  for (const index of failures)
    if (series.failures.place[index] !== places.at(-1)) places.push(series.failures.place[index]!);
  const count = (presence: Presence, least: number, most: number) => countIn(spans, presence, least, most);
  // A run without the error's test is not a clean run, unless that test is mostly listed only when it fails.
  const tested = failureAt(series, failures.at(-1)!).test?.presence ?? series.counted;
  const chances = 2 * count(tested, 0, end) >= count(series.counted, 0, end) ? tested : series.counted;
  // A job that passes without the error's test is not failing either.
  const nextPass = series.outcomes.indexOf("p", places.at(-1));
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
    firstAt: series.at[places[0]!]!,
    lastAt: series.at[places.at(-1)!]!,
    hitsSince: (from) =>
      places
        .slice(bisect(places.length, (index) => series.at[places[index]!]! >= from))
        .map((place) => ({ runId: series.runIds[place]!, at: series.at[place]! })),
    hits: places.length,
    hasEarlierRuns: count(series.counted, 0, places[0]!) > 0,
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
  { outcomes, failures }: Series,
  indexes: readonly number[],
  countChances: (least: number, most: number) => number,
): Omit<Streak, "hits"> {
  const owners = new Set<string>();
  let start = Infinity;
  for (const index of indexes.toReversed()) {
    const [place, pull] = [failures.place[index]!, failures.pull[index]!];
    if (outcomes[place] !== "f" || failures.evidence[index] === SAME_RUN || countChances(place + 1, start) > 0) break;
    owners.add(pull === NONE ? `run ${place}` : `pull ${pull}`);
    start = place;
  }
  return { streak: owners.size, earlierRuns: countChances(0, start) };
}

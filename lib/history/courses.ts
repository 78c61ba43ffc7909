import { groupBy } from "@/lib/base/collections";
import { bisect, countBetween, type Presence } from "@/lib/domain/run/presence";
import type { Course, Streak } from "@/lib/judge/life/course";
import { failureAt, NONE, placesIn, SAME_RUN, type Series, type Span } from "./columns";
import { indexesOfEach, type SpanIndexes } from "./failures";

type Places = Pick<Span, "start" | "end">;

/** The start of the newest run, or 0. */
export const newestStart = (spans: readonly Span[]): number =>
  spans.reduce((newest, { series, start, end }) => (end > start ? Math.max(newest, series.at[end - 1]!) : newest), 0);

/** For each error, its courses, in the order in which it reached them. */
export function findCourses(spans: readonly Span[], ids: readonly string[]): Course[][] {
  // A series is in several spans where a run in it had not finished.
  const spansOf = groupBy(spans, ({ series }) => series);
  return indexesOfEach(spans, "error", ids).map((found) => {
    const anywhere = extentOf(found);
    const ofBranches = groupBy(found, ({ span }) => `${span.job.repo} ${span.series.branch}`);
    return [...ofBranches.values()]
      .flatMap((onBranch) => {
        const here = ofBranches.size > 1 ? extentOf(onBranch) : anywhere;
        return [...groupBy(onBranch, ({ span }) => span.series)].map(([series, own]) =>
          courseOf(own, spansOf.get(series)!, placesIn(series, ...anywhere), placesIn(series, ...here)),
        );
      })
      .sort((a, b) => a.firstAt - b.firstAt);
  });
}

/** The starts of the first and the last of the runs that had these failures. */
function extentOf(found: readonly SpanIndexes[]): [from: number, to: number] {
  const timeOf = ({ span: { series }, indexes }: SpanIndexes, index: number) =>
    series.at[series.failures.place[indexes.at(index)!]!]!;
  return [
    found.reduce((first, one) => Math.min(first, timeOf(one, 0)), Infinity),
    found.reduce((last, one) => Math.max(last, timeOf(one, -1)), 0),
  ];
}

/** `own` are the error's failures in the `spans` of one series. The places are those between its first failure and its
 * last: in any job, and in those of this branch. */
function courseOf(own: SpanIndexes[], spans: readonly Span[], anywhere: Places, onBranch: Places): Course {
  const { job, series } = own[0]!.span;
  const failures = own.length === 1 ? own[0]!.indexes : own.flatMap((one) => one.indexes);
  const places: number[] = [];
  for (const index of failures)
    if (series.failures.place[index] !== places.at(-1)) places.push(series.failures.place[index]!);
  const count = (presence: Presence, least: number, most: number) => countIn(spans, presence, least, most);
  // A run that did not reach the error's test is not a clean run.
  const chances = failureAt(series, failures.at(-1)!).test?.reached ?? series.counted;
  const silenceAfter = ({ start, end }: Places) => ({
    hits: places.length,
    runs: count(chances, start, end),
    cleanRuns: count(chances, end, Infinity),
  });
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
    job: job.name,
    repo: job.repo,
    branch: series.branch,
    firstAt: series.at[places[0]!]!,
    lastAt: series.at[places.at(-1)!]!,
    hitsSince: (from) =>
      places
        .slice(bisect(places.length, (index) => series.at[places[index]!]! >= from))
        .map((place) => series.at[place]!),
    hits: places.length,
    hasEarlierRuns: count(series.counted, 0, places[0]!) > 0,
    anywhere: silenceAfter(anywhere),
    onBranch: silenceAfter(onBranch),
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

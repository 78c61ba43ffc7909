import { groupBy } from "@/lib/base/collections";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import type { Track, TrackRun } from "@/lib/domain/board/track";
import { outcomeOf } from "@/lib/domain/run/run";
import { failureFrom, NONE, placesIn, SAME_RUN, type Series, type Span } from "./columns";
import { keysOf } from "./failures";
import { RESULT_OF } from "./outcomes";

/** Enough to draw a job and to tell its pace, however seldom it runs. */
const LEAST_RUNS = 30;
/** The runs of today's board, and of those of the last days, are made only once. */
const KEPT = DEFAULT_WINDOW + 7 * DAY;
const NO_ERRORS: readonly string[] = [];

const pullAt = ({ pulls }: Series, place: number) => ((pulls[place] ?? NONE) === NONE ? null : pulls[place]!);

/** Newest first: back to `from`, and then to a pass. */
function pickPlaces(parts: readonly Span[], from: number, isWanted: (place: number) => boolean): number[] {
  const places: number[] = [];
  for (const { series, start, end } of parts.toReversed()) {
    for (let place = end - 1; place >= start; place--) {
      if (!isWanted(place)) continue;
      places.push(place);
      if (places.length >= LEAST_RUNS && series.at[place]! < from && series.outcomes[place] === "p") return places;
    }
  }
  return places;
}

function runsAt(series: Series, places: readonly number[], now: number): TrackRun[] {
  const { at, outcomes } = series;
  const kept = (series.trackRuns ??= new Array<undefined>(at.length - placesIn(series, at.at(-1)! - KEPT).start));
  return places.map((place) => {
    const age = at.length - 1 - place;
    // A run with no result becomes lost as time passes.
    if (age >= kept.length || outcomes[place] === "-") return runAt(series, place, now);
    return (kept[age] ??= runAt(series, place, now));
  });
}

function runAt(series: Series, place: number, now: number): TrackRun {
  const { failures, keys } = series;
  const [runId, at] = [series.runIds[place]!, series.at[place]!];
  const outcome = outcomeOf(RESULT_OF[series.outcomes[place]!] ?? null, at, now);
  const pull = pullAt(series, place);
  if (outcome !== "failed") return { runId, at, outcome, pull, errorIds: NO_ERRORS };
  const errorIds = new Set<string>();
  for (let index = failureFrom(series, place); failures.place[index] === place; index++)
    if (failures.evidence[index] !== SAME_RUN) errorIds.add(keys.values[failures.error[index]!]!);
  return { runId, at, outcome, pull, errorIds: [...errorIds] };
}

/** Each job and branch that has run, with its runs since `from` at least. */
export function findTracks(spans: readonly Span[], from: number, now: number): Track[] {
  return [...groupBy(spans, ({ job }) => job)].flatMap(([job, own]) => {
    const ofBranches = [...groupBy(own, ({ series }) => series)].flatMap(([series, parts]) => {
      const ofBranch = pickPlaces(parts, from, (place) => pullAt(series, place) === null && !series.batches[place]);
      const places = (ofBranch.length > 0 ? ofBranch : pickPlaces(parts, from, () => true)).reverse();
      return places.length > 0 ? { series, places, isOfPulls: ofBranch.length === 0 } : [];
    });
    const lastStart = ofBranches.reduce(
      (last, { series, isOfPulls }) => (isOfPulls ? last : Math.max(last, series.at[0]!)),
      0,
    );
    const startsBefore = (first: number) =>
      ofBranches
        .filter(({ series, isOfPulls }) => job.type === "periodic" && !isOfPulls && series.at.at(-1)! < first)
        .flatMap(({ series, places }) => places.slice(-LEAST_RUNS).map((place) => series.at[place]!))
        .sort((a, b) => a - b);
    return ofBranches.map(({ series, places, isOfPulls }) => ({
      job: job.name,
      type: job.type,
      synthetic: job.synthetic,
      repo: series.contexts[series.contextOf[places.at(-1)!]!]!.repo ?? job.repo,
      branch: series.branch,
      isOfPulls,
      // A periodic that alternates between two branches has moved from neither.
      hasMoved: job.type === "periodic" && places.length > 1 && series.at.at(-1)! < lastStart,
      runs: runsAt(series, places, now),
      earlierStarts: isOfPulls ? [] : startsBefore(series.at[0]!),
    }));
  });
}

/** Each error that failed in these spans, and when it first did. */
export function findFirstFailures(spans: readonly Span[]): Map<string, number> {
  const ids = keysOf(spans).values;
  const times = new Float64Array(ids.length).fill(Infinity);
  for (const { series, start, end } of spans) {
    const { error, place } = series.failures;
    for (let index = failureFrom(series, start), stop = failureFrom(series, end); index < stop; index++)
      times[error[index]!] = Math.min(times[error[index]!]!, series.at[place[index]!]!);
  }
  const found = new Map<string, number>();
  times.forEach((at, key) => at < Infinity && found.set(ids[key]!, at));
  return found;
}

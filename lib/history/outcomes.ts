import { groupBy } from "@/lib/base/collections";
import { forEachPresent } from "@/lib/domain/run/presence";
import { countOutcomes, outcomeOf, type OutcomeCounts } from "@/lib/domain/run/run";
import { findStretches } from "@/lib/stats/shifts";
import { RESULT_OF, type Series, type Span } from "./columns";

/** The runs between two shifts. */
export interface Stretch extends OutcomeCounts {
  from: number;
  to: number;
}

export interface Shift {
  job: string;
  branch: string | null;
  /** The first counted run after it, and the last before. */
  runId: number;
  previousRunId: number;
  before: Stretch;
  after: Stretch;
}

export function shiftPlacesOf({ counted, outcomes }: Pick<Series, "counted" | "outcomes">): number[] {
  const places: number[] = [];
  forEachPresent(counted, 0, outcomes.length, (place) => places.push(place));
  return findStretches(places.map((place) => outcomes[place] === "p"))
    .slice(1)
    .map(({ start }) => places[start]!);
}

function stretchOf({ at, outcomes }: Series, start: number, end: number, now: number): Stretch {
  const runs = at
    .slice(start, end)
    .map((time, index) => ({ outcome: outcomeOf(RESULT_OF[outcomes[start + index]!] ?? null, time, now) }));
  return { ...countOutcomes(runs), from: at[start]!, to: at[end - 1]! };
}

/** The shifts that fall in these spans. Their stretches reach as far as they go. */
export function findShifts(spans: readonly Span[], now: number): Shift[] {
  return spans.flatMap(({ job, series, start, end }) => {
    const places = (series.shifts ??= shiftPlacesOf(series));
    return places.flatMap((place, index) => {
      if (place < start || place >= end) return [];
      const previous = Math.max(
        series.outcomes.lastIndexOf("p", place - 1),
        series.outcomes.lastIndexOf("f", place - 1),
      );
      return {
        job: job.name,
        branch: series.branch,
        runId: series.runIds[place]!,
        previousRunId: series.runIds[previous]!,
        before: stretchOf(series, places[index - 1] ?? 0, place, now),
        after: stretchOf(series, place, places[index + 1] ?? series.at.length, now),
      };
    });
  });
}

export function countedRuns(spans: readonly Span[]) {
  return [...groupBy(spans, ({ series }) => series)].map(([series, parts]) => {
    const runs = { job: parts[0]!.job.name, branch: series.branch, at: [] as number[], passes: [] as boolean[] };
    for (const { start, end } of parts) {
      forEachPresent(series.counted, start, end, (place) => {
        runs.at.push(series.at[place]!);
        runs.passes.push(series.outcomes[place] === "p");
      });
    }
    return runs;
  });
}

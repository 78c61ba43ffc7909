import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import type { Series } from "../status/series";

/** An error is unfamiliar if the job has had it only this near to one streak. */
const NEARBY = DAY;
/** A job's rates are drawn towards those of all jobs, with the weight of this many runs. */
const PRIOR_RUNS = 10;

export const [PASSED, FAMILIAR, UNFAMILIAR] = [0, 1, 2];
const NO_RUNS: HistoryRun[] = [];

/** A pass, or the first failure of a streak. The rest of a streak is no further evidence. */
export interface Event {
  series: Series;
  at: number;
  kind: number;
  /** Empty for a pass. */
  streak: HistoryRun[];
  /** How often the job usually gives this result. */
  usual: number;
}

/** When each of a job's errors was first and last seen. */
function errorSpansOf({ runs }: Series) {
  const spans = new Map<string, { first: number; last: number }>();
  for (const { at, errorIds } of runs)
    for (const id of errorIds) spans.set(id, { first: spans.get(id)?.first ?? at, last: at });
  return spans;
}

function eventsOf(series: Series, from: number): Event[] {
  const events: Event[] = [];
  for (const run of series.runs) {
    const last = events.at(-1);
    if (run.outcome === "passed") events.push({ series, at: run.at, kind: PASSED, streak: NO_RUNS, usual: 0 });
    else if (run.outcome !== "failed") continue;
    else if (last && last.kind !== PASSED) last.streak.push(run);
    else events.push({ series, at: run.at, kind: FAMILIAR, streak: [run], usual: 0 });
  }
  const spans = errorSpansOf(series);
  for (const event of events) {
    const isOnlyHere = (id: string) =>
      spans.get(id)!.first >= event.at - NEARBY && spans.get(id)!.last <= event.streak.at(-1)!.at + NEARBY;
    if (event.streak[0]?.errorIds.some(isOnlyHere)) event.kind = UNFAMILIAR;
  }
  // A streak that the data begins with may have begun at any time before.
  return events.filter(({ at, kind }, index) => at >= from && (index > 0 || kind === PASSED));
}

function countKinds(events: readonly Event[]): number[] {
  const counts = [0, 0, 0];
  for (const event of events) counts[event.kind]!++;
  return counts;
}

/** Every job's events in the order of time. An event's usual rate is taken from the job's other events. */
export function weighEvents(all: readonly Series[], from: number): Event[] {
  const ofSeries = all.map((series) => eventsOf(series, from));
  const every = ofSeries.flat();
  const overall = countKinds(every).map((count) => (count + 1) / (every.length + 3));
  for (const events of ofSeries) {
    const counts = countKinds(events);
    for (const event of events) {
      const { kind } = event;
      event.usual = (counts[kind]! - 1 + PRIOR_RUNS * overall[kind]!) / (events.length - 1 + PRIOR_RUNS);
    }
  }
  return every.sort((a, b) => a.at - b.at);
}

/** One PR can fail many jobs at once, so all its failures count as one. So do a job's. */
export const ownerOf = ({ series, streak }: Event): unknown =>
  series.isOfPulls ? `${series.repo} ${streak[0]!.pull}` : series;

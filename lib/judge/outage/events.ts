import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isCounted } from "@/lib/domain/run/run";
import type { Series } from "../status/series";

/** An error is unfamiliar if the job has had it only this near to one streak. */
const NEARBY = DAY;
/** A job's rates are drawn towards those of all jobs, with the weight of this many runs. */
const PRIOR_RUNS = 10;
/** Enough to tell which errors a job is used to, however seldom it runs. */
const LEAST_RUNS = 30;

export const [PASSED, FAMILIAR, UNFAMILIAR] = [0, 1, 2] as const;

/** What the search keeps of a series. Most runs simply pass, and of those only the time matters. */
export interface SearchedSeries extends Omit<Series, "runs"> {
  /** The starts of its passed and failed runs. */
  countedAt: number[];
  /** Those of them that failed or had a failure. */
  troubled: HistoryRun[];
  /** The last of them. */
  latest: HistoryRun | undefined;
  /** In the time that is searched. */
  passedAt: number[];
  streaks: Streak[];
}

interface Weighed {
  series: SearchedSeries;
  /** How often the job usually gives this result. */
  usual: number;
}

/** Failures in a row. Only the first is evidence. */
export interface Streak extends Weighed {
  kind: typeof FAMILIAR | typeof UNFAMILIAR;
  at: number;
  runs: HistoryRun[];
}

/** One of these stands for every pass of a series. */
interface Pass extends Weighed {
  kind: typeof PASSED;
}

export type Event = Streak | Pass;

/** When each of a job's errors was first and last seen. */
function errorSpansOf(runs: readonly HistoryRun[]) {
  const spans = new Map<string, { first: number; last: number }>();
  for (const { at, errorIds } of runs)
    for (const id of errorIds) spans.set(id, { first: spans.get(id)?.first ?? at, last: at });
  return spans;
}

/** The runs since `from`, with the streak of failures that was going then. */
function lately(runs: readonly HistoryRun[], from: number): HistoryRun[] {
  const start = runs.findLastIndex(
    ({ at, outcome }, index) => index <= runs.length - LEAST_RUNS && at < from && outcome === "passed",
  );
  return runs.slice(Math.max(0, start));
}

/** A series, for a search of the time since `from`. */
export function searchedSeriesOf({ runs: all, ...name }: Series, from: number): SearchedSeries {
  const counted = lately(all, from).filter(isCounted);
  const series: SearchedSeries = {
    countedAt: counted.map(({ at }) => at),
    // A run keeps its failures once it is asked for them, so a failed one is not.
    troubled: counted.filter((run) => run.outcome === "failed" || run.failures.length > 0),
    latest: counted.at(-1),
    passedAt: counted.filter(({ outcome, at }) => outcome === "passed" && at >= from).map(({ at }) => at),
    streaks: [],
    ...name,
  };
  const spans = errorSpansOf(series.troubled);
  // A streak that the data begins with may have begun at any time before.
  for (let start = 1; start < counted.length; start++) {
    const { at, outcome, errorIds } = counted[start]!;
    if (outcome === "passed" || counted[start - 1]!.outcome !== "passed" || at < from) continue;
    let end = start + 1;
    while (counted[end]?.outcome === "failed") end++;
    const runs = counted.slice(start, end);
    const isOnlyHere = (id: string) =>
      spans.get(id)!.first >= at - NEARBY && spans.get(id)!.last <= runs.at(-1)!.at + NEARBY;
    series.streaks.push({ series, usual: 0, kind: errorIds.some(isOnlyHere) ? UNFAMILIAR : FAMILIAR, at, runs });
  }
  return series;
}

function countKinds({ passedAt, streaks }: SearchedSeries): number[] {
  const counts = [passedAt.length, 0, 0];
  for (const { kind } of streaks) counts[kind]!++;
  return counts;
}

const sum = (numbers: readonly number[]) => numbers.reduce((a, b) => a + b, 0);

/** Every job's events in the order of time, and how long they span. An event's usual rate is taken from the job's other
 * events. */
export function weighEvents(all: readonly SearchedSeries[]): { events: Event[]; span: number } {
  const counts = all.map(countKinds);
  const totals = [PASSED, FAMILIAR, UNFAMILIAR].map((kind) => sum(counts.map((own) => own[kind]!)));
  const overall = totals.map((count) => (count + 1) / (sum(totals) + 3));
  // There are hundreds of thousands, so no list is grown.
  const [events, times] = [new Array<Event>(sum(totals)), new Float64Array(sum(totals))];
  let count = 0;
  function add(event: Event, at: number) {
    events[count] = event;
    times[count++] = at;
  }
  all.forEach((series, index) => {
    const own = counts[index]!;
    const usual = own.map((seen, kind) => (seen - 1 + PRIOR_RUNS * overall[kind]!) / (sum(own) - 1 + PRIOR_RUNS));
    const pass: Pass = { series, usual: usual[PASSED]!, kind: PASSED };
    for (const at of series.passedAt) add(pass, at);
    for (const streak of series.streaks) {
      streak.usual = usual[streak.kind]!;
      add(streak, streak.at);
    }
  });
  const order = events.map((_, index) => index).sort((a, b) => times[a]! - times[b]!);
  return { events: order.map((index) => events[index]!), span: times[order.at(-1)!]! - times[order[0]!]! };
}

export const isStreak = (event: Event): event is Streak => event.kind !== PASSED;

/** One PR can fail many jobs at once, so all its failures count as one. So do a job's. */
export const ownerOf = ({ series, runs }: Streak): unknown =>
  series.isOfPulls ? `${series.repo} ${runs[0]!.pull}` : series;

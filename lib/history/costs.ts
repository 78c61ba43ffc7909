import { groupBy } from "@/lib/base/collections";
import { HOUR } from "@/lib/base/time";
import type { Cost } from "@/lib/contracts/spread";
import { failureFrom, NONE, SAME_RUN, type Span } from "./columns";
import { failuresOfEach, keysOf, type SpanFailures } from "./failures";
import type { Places } from "./run-lists";

export interface Ranked {
  id: string;
  failedRuns: number;
}

/** The errors or tests that failed, the costliest first: by the runs that they failed, and then by how long those took. */
export function rankByCost(spans: readonly Span[], subject: "error" | "test"): Ranked[] {
  const ids = keysOf(spans).values;
  const [failures, failedRuns] = [new Int32Array(ids.length), new Int32Array(ids.length)];
  const [lastFailedRun, time] = [new Int32Array(ids.length), new Float64Array(ids.length)];
  const passedWith = new Set<number>();
  for (const { series, start, end } of spans) {
    const { [subject]: column, place: places, evidence } = series.failures;
    const keys = subject === "error" ? series.errorKeys : series.testKeys;
    for (let index = failureFrom(series, start), stop = failureFrom(series, end); index < stop; index++) {
      if (column[index] === NONE) continue;
      const key = keys[column[index]!]!;
      const place = places[index]!;
      failures[key]!++;
      const runId = series.runIds[place]!;
      if (evidence[index] !== SAME_RUN && series.outcomes[place] === "p") passedWith.add(key);
      if (evidence[index] === SAME_RUN || lastFailedRun[key] === runId || series.outcomes[place] !== "f") continue;
      lastFailedRun[key] = runId;
      failedRuns[key]!++;
      time[key]! += series.milliseconds[place]!;
    }
  }
  // These few may cost less than it seems.
  const keys = [...passedWith].filter((key) => failedRuns[key]! > 0);
  const doubtful = keys.map((key) => ids[key]!);
  (keys.length > 0 ? failuresOfEach(spans, subject, doubtful) : []).forEach((found, index) => {
    const cost = tally(found);
    [failedRuns[keys[index]!], time[keys[index]!]] = [cost.failedRuns, cost.hours * HOUR];
  });
  const ranked: number[] = [];
  for (let key = 0; key < failures.length; key++) if (failures[key]! > 0) ranked.push(key);
  ranked.sort(
    (a, b) =>
      failedRuns[b]! - failedRuns[a]! ||
      time[b]! - time[a]! ||
      failures[b]! - failures[a]! ||
      (ids[a]! < ids[b]! ? -1 : 1),
  );
  return ranked.map((key) => ({ id: ids[key]!, failedRuns: failedRuns[key]! }));
}

export interface Tally extends Cost {
  failures: number;
  flaky: number;
  runs: number;
  firstAt: number;
  lastAt: number;
}

/** What became of the runs of one span that had an error or a test's failure. A flaky result cost no run, since its
 * test passed in the end. */
function sideOf(found: SpanFailures, onFailed?: (place: number) => void) {
  const { outcomes, milliseconds, failures } = found.span.series;
  const side = { found, runs: 0, flaky: 0, passed: 0, failed: 0, reruns: 0, milliseconds: 0 };
  for (let position = 0, lastRun = NONE, lastCounted = NONE; position < found.count; position++) {
    const index = found.indexAt(position);
    const place = failures.place[index]!;
    if (place !== lastRun) side.runs++;
    lastRun = place;
    if (failures.evidence[index] === SAME_RUN) side.flaky++;
    else if (place !== lastCounted) {
      lastCounted = place;
      if (outcomes[place] === "p") side.passed++;
      if (outcomes[place] !== "f") continue;
      side.failed++;
      side.reruns += failures.wasRerun[index]!;
      side.milliseconds += milliseconds[place]!;
      onFailed?.(place);
    }
  }
  return side;
}

type Side = ReturnType<typeof sideOf>;

/** What a job usually passes with costs it nothing. A job that never passes is taken to be like the others. */
function costlyAmong<Own extends Side>(sides: Own[]): Own[] {
  if (sides.every(({ passed }) => passed === 0)) return sides;
  const usuallyPass = (some: Side[]) => some.reduce((lead, { passed, failed }) => lead + passed - failed, 0) > 0;
  const isUsual = usuallyPass(sides);
  const ofJob = groupBy(sides, ({ found }) => found.span.job);
  const neverPasses = ({ series, start, end }: Span) => !series.outcomes.slice(start, end).includes("p");
  return sides.filter(
    ({ found: { span }, passed }) =>
      !usuallyPass(ofJob.get(span.job)!) && !(isUsual && (passed > 0 || neverPasses(span))),
  );
}

/** The runs that an error or a test cost. */
export function onlyCostly(found: readonly SpanFailures[]): Places[] {
  const sides = found.map((one) => {
    const places: number[] = [];
    return { ...sideOf(one, (place) => places.push(place)), span: one.span, places };
  });
  return costlyAmong(sides);
}

export function tally(found: readonly SpanFailures[]): Tally {
  const sum = { failures: 0, flaky: 0, runs: 0, failedRuns: 0, reruns: 0, hours: 0, firstAt: Infinity, lastAt: 0 };
  const sides = found.map((one) => sideOf(one));
  for (const { found: one, runs, flaky } of sides) {
    sum.failures += one.count;
    sum.runs += runs;
    sum.flaky += flaky;
    sum.firstAt = Math.min(sum.firstAt, one.span.series.at[one.placeAt(0)]!);
    sum.lastAt = Math.max(sum.lastAt, one.span.series.at[one.placeAt(one.count - 1)]!);
  }
  let milliseconds = 0;
  for (const side of costlyAmong(sides)) {
    sum.failedRuns += side.failed;
    sum.reruns += side.reruns;
    milliseconds += side.milliseconds;
  }
  sum.hours = Math.round(milliseconds / (HOUR / 10)) / 10;
  return sum;
}

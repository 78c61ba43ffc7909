import type { Job } from "@/lib/db/jobs";
import type { Numbering } from "@/lib/base/numbering";
import type { JobHistory } from "@/lib/domain/run/history";
import { bisect, type Presence } from "@/lib/domain/run/presence";
import type { Labels, Result, Run } from "@/lib/domain/run/run";
import { FLAKE_EVIDENCE, type TestFailure } from "@/lib/domain/failure/test-history";

/** Raise this when the same runs would give a different history. Stored ones are then made again. */
export const HISTORY_VERSION = 9;

/** An index that is absent. */
export const NONE = -1;
export const SAME_RUN = FLAKE_EVIDENCE.indexOf("same-run");
export const RESULT_OF: Record<string, Result> = { p: "passed", f: "failed", a: "aborted", e: "error" };

/** One job and branch, in columns, oldest first. A run's index is its place. */
interface Columns<Numbers> {
  branch: string | null;
  renaming: JobHistory["renaming"];
  runIds: Numbers;
  /** Each run's build ID, and then each commit once, end to end. As a list of strings they would take twice the memory. */
  texts: string;
  textEnds: Numbers;
  /** The index among the texts of each run's commit, and of its PR's head. A list is empty if no run has one. */
  commits: Numbers;
  heads: Numbers;
  /** Zero where it was not recorded. */
  storedAt: number[];
  at: number[];
  /** Zero where the finish is unknown. */
  milliseconds: number[];
  /** `p` passed, `f` failed, `a` aborted, `e` error, `-` no result: only the clock tells running from lost. */
  outcomes: string;
  /** A letter of `LISTING` for each run. */
  listings: string;
  /** Each run's PR. It is empty if no run has one. */
  pulls: Numbers;
  counted: Presence;
  /** The place of the first run after each shift of any leg. `null` until it is asked for, since the search is slow. */
  shifts: number[] | null;
  contextOf: Numbers;
  contexts: (Pick<Run, "repo" | "labels" | "type" | "origin"> & { isUntold: boolean })[];
  /** The PRs of each batch, by its place. None are listed where they are not known. */
  batches: Record<number, number[]>;
  /** The newest spelling of each test that ran, and the index of its presence. */
  caseIds: Numbers;
  presenceOf: Numbers;
  presences: Presence[];
  /** The tests that the config gives labels, counted by their labels and their presence. */
  labelled: { labels: Labels; presence: number; tests: number }[];
  /** A failure is under `droppedTest` in place of `test` if its run's list of tests is lost, or if its
   * test failed in another suite or on another host of that run. It then still counts for its error, but
   * not for its test's rate. */
  failures: Record<
    "place" | "error" | "test" | "droppedTest" | "evidence" | "collapsed" | "pull" | "wasRerun",
    Numbers
  >;
}

/** A failure's error and test are indexes into these lists. */
export interface StoredSeries extends Columns<number[]> {
  errorIds: string[];
  failingTests: [
    testId: string,
    caseId: number,
    presence: number,
    labelled: number,
    reach: number,
    newestId?: string,
  ][];
  /** The presences that are some test's reach and no test's own. Their indexes follow on from those of `presences`. */
  reaches: Presence[];
}

export interface FailingTest {
  id: string;
  caseId: number;
  /** The runs that list it. */
  presence: Presence;
  /** The runs that ran it, under any of its names, whether or not they list it. */
  reached: Presence;
  /** The ID of its newest name. */
  newestId: string;
  labelled: StoredSeries["labelled"][number] | undefined;
}

/** All that the reports on errors, tests and variants need of one job and branch. It is small enough to hold for every
 * job at once, so that a report on any dates reads no runs. */
export interface Series extends Columns<Int32Array> {
  /** No other series that shares its keys has this number. */
  serial: number;
  /** The index of each error's first failure, ascending. */
  firstFailures: Int32Array;
  /** Gives a failure's error and test the same key in every series. */
  keys: Numbering<string>;
  /** By key. */
  tests: Map<number, FailingTest>;
  /** By the ID of a failing test's newest name. */
  reachOf: Map<string, Presence>;
  /** The same for the runs that list it. One that has failed under a former name has its whole reach. */
  listedOf: Map<string, Presence>;
  /** When the last of its runs that have a result was stored. */
  lastStoredAt: number;
}

/** A series' runs from `start` up to, and not including, `end`. */
export interface Span {
  job: Job;
  series: Series;
  start: number;
  end: number;
}

export interface PlacedFailure extends TestFailure {
  /** Absent if the run failed outside any test. */
  test: FailingTest | undefined;
  /** The same job ran again on the same head of the same PR. */
  wasRerun: boolean;
}

export function openSeries(stored: StoredSeries, keys: Numbering<string>, serial: number): Series {
  const { branch, at, milliseconds, outcomes, counted, contexts, presences, labelled, failures } = stored;
  const keyOf = (id: string) => keys.numberOf(id, () => id);
  const errorKeys = stored.errorIds.map(keyOf);
  const tests = new Map<number, FailingTest>();
  for (const [text, caseId, own, group, reach, renamed] of stored.failingTests) {
    const key = keyOf(text);
    const [id, presence] = [keys.values[key]!, presences[own]!];
    const reached = presences[reach] ?? stored.reaches[reach - presences.length]!;
    tests.set(key, { id, caseId, presence, reached, newestId: renamed ?? id, labelled: labelled[group] });
  }
  const testKeys = [...tests.keys()];
  const toKeys = (indexes: number[]) =>
    new Int32Array(indexes.map((index) => (index === NONE ? NONE : testKeys[index]!)));
  // Errors are numbered in their order of arrival.
  const firstFailures: number[] = [];
  failures.error.forEach((error, index) => error === firstFailures.length && firstFailures.push(index));
  const renamed = new Set([...tests.values()].flatMap(({ id, newestId }) => (id === newestId ? [] : newestId)));
  return {
    listedOf: new Map(
      [...tests.values()].map(({ newestId, presence, reached }) => [
        newestId,
        renamed.has(newestId) ? reached : presence,
      ]),
    ),
    serial,
    firstFailures: new Int32Array(firstFailures),
    branch,
    renaming: stored.renaming,
    runIds: new Int32Array(stored.runIds),
    texts: stored.texts,
    textEnds: new Int32Array(stored.textEnds),
    commits: new Int32Array(stored.commits),
    heads: new Int32Array(stored.heads),
    storedAt: stored.storedAt,
    lastStoredAt: stored.storedAt.reduce((last, at, place) => (outcomes[place] === "-" ? last : Math.max(last, at)), 0),
    at,
    milliseconds,
    outcomes,
    listings: stored.listings,
    pulls: new Int32Array(stored.pulls),
    counted,
    shifts: stored.shifts,
    contextOf: new Int32Array(stored.contextOf),
    contexts,
    batches: stored.batches,
    caseIds: new Int32Array(stored.caseIds),
    presenceOf: new Int32Array(stored.presenceOf),
    presences,
    labelled,
    failures: {
      place: new Int32Array(failures.place),
      error: new Int32Array(failures.error.map((index) => errorKeys[index]!)),
      test: toKeys(failures.test),
      droppedTest: toKeys(failures.droppedTest),
      evidence: new Int32Array(failures.evidence),
      collapsed: new Int32Array(failures.collapsed),
      pull: new Int32Array(failures.pull),
      wasRerun: new Int32Array(failures.wasRerun),
    },
    keys,
    tests,
    reachOf: new Map([...tests.values()].map(({ newestId, reached }) => [newestId, reached])),
  };
}

/** Whether the run at a place passed or failed. */
export const isCountedAt = ({ outcomes }: Series, place: number): boolean =>
  outcomes[place] === "p" || outcomes[place] === "f";

/** The places of the runs that started in a range, which includes its ends. */
export function placesIn({ at }: Series, from = 0, to = Infinity): { start: number; end: number } {
  return {
    start: bisect(at.length, (place) => at[place]! >= from),
    end: bisect(at.length, (place) => at[place]! > to),
  };
}

/** Divides a range of places around the runs in it that were still going at `asOf`. */
export function finishedBy({ at, milliseconds }: Series, range: Pick<Span, "start" | "end">, asOf: number | undefined) {
  if (asOf === undefined) return [range];
  const parts = [{ ...range }];
  for (let place = range.start; place < range.end; place++) {
    if (at[place]! + milliseconds[place]! <= asOf) continue;
    parts.at(-1)!.end = place;
    parts.push({ start: place + 1, end: range.end });
  }
  return parts;
}

/** The index of the first failure at or after a place. */
export const failureFrom = ({ failures }: Series, place: number): number =>
  bisect(failures.place.length, (index) => failures.place[index]! >= place);

export function failureAt({ failures, keys, tests }: Series, index: number): PlacedFailure {
  const evidence = failures.evidence[index]!;
  return {
    place: failures.place[index]!,
    pull: failures.pull[index] === NONE ? null : failures.pull[index]!,
    evidence: evidence === NONE ? null : FLAKE_EVIDENCE[evidence]!,
    collapsed: failures.collapsed[index] === 1,
    errorId: keys.values[failures.error[index]!]!,
    test: tests.get(Math.max(failures.test[index]!, failures.droppedTest[index]!)),
    wasRerun: failures.wasRerun[index] === 1,
  };
}

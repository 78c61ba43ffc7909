import type { Numbers } from "@/lib/base/collections";
import type { Numbering } from "@/lib/base/numbering";
import type { Job } from "@/lib/db/jobs";
import { FLAKE_EVIDENCE, type TestFailure } from "@/lib/domain/failure/test-history";
import type { JobHistory } from "@/lib/domain/run/history";
import { firstAtLeast, type Presence } from "@/lib/domain/run/presence";
import type { Labels, Result, Run } from "@/lib/domain/run/run";
import type { Texts } from "./texts";

/** Raise this when the same runs would give a different history. Stored ones are then made again. */
export const HISTORY_VERSION = 16;

/** An index that is absent. */
export const NONE = -1;
export const SAME_RUN = FLAKE_EVIDENCE.indexOf("same-run");
export const RESULT_OF: Record<string, Result> = { p: "passed", f: "failed", a: "aborted", e: "error" };

/** A column of failures that names an error or a test. */
export type Subject = "error" | "test" | "droppedTest";

/** The failures of each of a series' errors or tests, oldest first: those from `starts[own]` up to `starts[own + 1]`. */
export type FailureIndex = Record<"starts" | "failures", Numbers>;

/** One job and branch, in columns, oldest first. A run's index is its place. */
interface Columns {
  branch: string | null;
  renaming: JobHistory["renaming"];
  runIds: Numbers;
  buildIds: Texts;
  /** Each commit once. */
  revisions: Texts;
  /** The index among them of each run's commit, and of its PR's head. A list is empty if no run has one. */
  commits: Numbers;
  heads: Numbers;
  /** Changes with anything that the judge can see of the run. */
  marks: Numbers;
  /** Zero where it was not recorded. */
  storedAt: Numbers;
  at: Numbers;
  /** Zero where the finish is unknown. */
  milliseconds: Numbers;
  /** `p` passed, `f` failed, `a` aborted, `e` error, `-` no result: only the clock tells running from lost. */
  outcomes: string;
  /** A letter of `LISTING` for each run. */
  listings: string;
  /** Each run's PR. It is empty if no run has one. */
  pulls: Numbers;
  counted: Presence;
  /** The place of the first run after each shift of any leg. `null` until it is asked for, since the search is slow. */
  shifts: Numbers | null;
  contextOf: Numbers;
  contexts: (Pick<Run, "repo" | "labels" | "type" | "origin"> & { isUntold: boolean })[];
  /** The PRs of each batch, by its place. None are listed where they are not known. */
  batches: Record<number, Numbers>;
  /** The newest spelling of each test that ran, and the index of its presence. */
  caseIds: Numbers;
  presenceOf: Numbers;
  presences: Presence[];
  /** The tests that the config gives labels, counted by their labels and their presence. */
  labelled: { labels: Labels; presence: number; tests: number }[];
  /** A failure is under `droppedTest` in place of `test` if its run's list of tests is lost, or if its
   * test failed in another suite or on another host of that run. It then still counts for its error, but
   * not for its test's rate. A run `wasRerun` if the same job ran again on the same head of the same PR. A failure that
   * counts towards its run's collapse has under `casualtyOf` the number of tests that ran, and any other has 0. */
  failures: Record<"place" | Subject | "evidence" | "collapsed" | "casualtyOf" | "wasRerun", Numbers>;
  index: Record<Subject, FailureIndex>;
  /** When the last of its runs that have a result was stored. */
  lastStoredAt: number;
}

/** A failure's error and test are indexes into these lists. */
export interface StoredSeries extends Columns {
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
export interface Series extends Columns {
  /** No other series that shares its keys has this number. */
  serial: number;
  /** Gives an error or a test the same key in every series. */
  keys: Numbering<string>;
  /** The key of each of its errors, and of each of its failing tests. */
  errorKeys: Int32Array;
  testKeys: Int32Array;
  tests: FailingTest[];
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
}

export function openSeries(stored: StoredSeries, keys: Numbering<string>, serial: number): Series {
  const { errorIds, failingTests, reaches, presences, labelled } = stored;
  const keyOf = (id: string) => keys.numberOf(id, () => id);
  const testKeys = new Int32Array(failingTests.map(([id]) => keyOf(id)));
  const tests = failingTests.map(([, caseId, presence, group, reach, renamed], own): FailingTest => {
    const id = keys.values[testKeys[own]!]!;
    const reached = presences[reach] ?? reaches[reach - presences.length]!;
    return { id, caseId, presence: presences[presence]!, reached, newestId: renamed ?? id, labelled: labelled[group] };
  });
  // Spreading would give each series a shape of its own, and every loop over them would take several times as long.
  return {
    serial,
    keys,
    errorKeys: new Int32Array(errorIds.map(keyOf)),
    testKeys,
    tests,
    presences,
    labelled,
    branch: stored.branch,
    renaming: stored.renaming,
    runIds: stored.runIds,
    buildIds: stored.buildIds,
    revisions: stored.revisions,
    commits: stored.commits,
    heads: stored.heads,
    marks: stored.marks,
    storedAt: stored.storedAt,
    lastStoredAt: stored.lastStoredAt,
    at: stored.at,
    milliseconds: stored.milliseconds,
    outcomes: stored.outcomes,
    listings: stored.listings,
    pulls: stored.pulls,
    counted: stored.counted,
    shifts: stored.shifts,
    contextOf: stored.contextOf,
    contexts: stored.contexts,
    batches: stored.batches,
    caseIds: stored.caseIds,
    presenceOf: stored.presenceOf,
    failures: stored.failures,
    index: stored.index,
  };
}

/** Gives these failures their index. A series has so many errors and failing tests. */
export function indexOf(failures: Columns["failures"], errors: number, tests: number): Columns["index"] {
  function indexBy(column: Numbers, count: number): FailureIndex {
    const lists = Array.from({ length: count }, (): number[] => []);
    for (let index = 0; index < column.length; index++) lists[column[index]!]?.push(index);
    let end = 0;
    return { starts: [0, ...lists.map(({ length }) => (end += length))], failures: lists.flat() };
  }
  const { error, test, droppedTest } = failures;
  return { error: indexBy(error, errors), test: indexBy(test, tests), droppedTest: indexBy(droppedTest, tests) };
}

/** Whether the run at a place passed or failed. */
export const isCountedAt = ({ outcomes }: Series, place: number): boolean =>
  outcomes[place] === "p" || outcomes[place] === "f";

/** The places of the runs that started in a range, which includes its ends. */
export function placesIn({ at }: Series, from = 0, to = Infinity): { start: number; end: number } {
  // Times are whole milliseconds.
  return {
    start: from > 0 ? firstAtLeast(at, from) : 0,
    end: to < Infinity ? firstAtLeast(at, Math.floor(to) + 1) : at.length,
  };
}

/** A span without its runs that started outside a range. */
export function spanIn({ job, series, start, end }: Span, from?: number, to?: number): Span {
  const range = placesIn(series, from, to);
  const last = Math.min(end, range.end);
  return { job, series, start: Math.min(last, Math.max(start, range.start)), end: last };
}

/** All a series' runs that had finished by `asOf`. Between each span and the next lies one run that was still going. */
export function finishedBy(job: Job, series: Series, asOf: number | undefined): Span[] {
  const { at, milliseconds } = series;
  const { end } = placesIn(series, 0, asOf);
  const parts = [{ job, series, start: 0, end }];
  for (let place = 0; asOf !== undefined && place < end; place++) {
    if (at[place]! + milliseconds[place]! <= asOf) continue;
    parts.at(-1)!.end = place;
    parts.push({ job, series, start: place + 1, end });
  }
  return parts;
}

/** The index of the first failure at or after a place. */
export const failureFrom = ({ failures }: Series, place: number): number => firstAtLeast(failures.place, place);

export const pullAt = ({ pulls }: Series, place: number): number | null =>
  pulls.length === 0 || pulls[place] === NONE ? null : pulls[place]!;

export const errorIdAt = ({ failures, keys, errorKeys }: Series, index: number): string =>
  keys.values[errorKeys[failures.error[index]!]!]!;

/** A failure's test, whether or not the failure counts for it. */
export function testAt({ failures, tests }: Series, index: number): FailingTest | undefined {
  const own = Math.max(failures.test[index]!, failures.droppedTest[index]!);
  return own === NONE ? undefined : tests[own];
}

export function failureAt(series: Series, index: number): PlacedFailure {
  const { failures } = series;
  const [place, evidence] = [failures.place[index]!, failures.evidence[index]!];
  return {
    place,
    pull: pullAt(series, place),
    evidence: evidence === NONE ? null : FLAKE_EVIDENCE[evidence]!,
    collapsed: failures.collapsed[index] === 1,
    errorId: errorIdAt(series, index),
    test: testAt(series, index),
  };
}

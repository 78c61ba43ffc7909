import { bisect, type Presence } from "./presence";
import type { Labels } from "./run";
import { FLAKE_EVIDENCE, type TestFailure } from "./test-history";

/** Raise this when the same runs would give a different ledger. Stored ones are then made again. */
export const LEDGER_VERSION = 1;

/** The runs of one job and branch, oldest first, in columns. A run's index is its place. */
interface Columns {
  branch: string | null;
  runIds: number[];
  at: number[];
  /** Zero where the finish is unknown. */
  milliseconds: number[];
  /** `p` passed, `f` failed, `-` not counted. */
  outcomes: string;
  counted: Presence;
  contextOf: number[];
  contexts: { repo: string | null; labels: Labels }[];
  /** The newest spelling of each test that ran, and the index of its presence. */
  caseIds: number[];
  presenceOf: number[];
  presences: Presence[];
  /** The tests that the config gives labels, counted by their labels and their presence. */
  labelled: { labels: Labels; presence: number; tests: number }[];
}

/** An index that is absent is -1. */
export interface StoredLedger extends Columns {
  errorIds: string[];
  failingTests: [testId: string, caseId: number, presence: number, labelled: number][];
  failures: [place: number, error: number, test: number, evidence: number, pull: number | null, wasRerun: 0 | 1][];
}

export interface Sighting extends TestFailure {
  errorId: string;
  /** `null` if the run failed outside any test. */
  test: FailingTest | null;
  /** The same job ran again on the same head of the same PR. */
  wasRerun: boolean;
}

export interface Trail {
  id: string;
  /** Oldest first. */
  failures: Sighting[];
}

export interface FailingTest extends Trail {
  caseId: number;
  presence: Presence;
  labelled: Columns["labelled"][number] | undefined;
}

/** All that the reports on errors, tests and variants need of one job and branch. It is small enough to hold for every
 * job at once, so that a report on any dates reads no runs. */
export interface Ledger extends Columns {
  /** By ID, with the last to have been seen first. */
  errors: Map<string, Trail>;
  tests: Map<string, FailingTest>;
}

/** A ledger's runs from `start` up to, and not including, `end`. */
export interface Span {
  ledger: Ledger;
  start: number;
  end: number;
}

export function openLedger({ errorIds, failingTests, failures, ...columns }: StoredLedger): Ledger {
  const errors = errorIds.map((id): Trail => ({ id, failures: [] }));
  const tests = failingTests.map(([id, caseId, presence, labelled]): FailingTest => ({
    id,
    failures: [],
    caseId,
    presence: columns.presences[presence]!,
    labelled: columns.labelled[labelled],
  }));
  for (const [place, error, test, evidence, pull, wasRerun] of failures) {
    const sighting: Sighting = {
      place,
      pull,
      evidence: evidence < 0 ? null : FLAKE_EVIDENCE[evidence]!,
      errorId: errorIds[error]!,
      test: test < 0 ? null : tests[test]!,
      wasRerun: wasRerun === 1,
    };
    errors[error]!.failures.push(sighting);
    sighting.test?.failures.push(sighting);
  }
  return { ...columns, errors: lastSeenFirst(errors), tests: lastSeenFirst(tests) };
}

function lastSeenFirst<T extends Trail>(trails: T[]): Map<string, T> {
  trails.sort((a, b) => b.failures.at(-1)!.place - a.failures.at(-1)!.place);
  return new Map(trails.map((trail) => [trail.id, trail]));
}

/** The places of the runs that started in a range, which includes its ends. */
export function placesIn({ at }: Ledger, from = 0, to = Infinity): { start: number; end: number } {
  return {
    start: bisect(at.length, (place) => at[place]! >= from),
    end: bisect(at.length, (place) => at[place]! > to),
  };
}

export function failuresIn({ start, end }: Span, { failures }: Trail): Sighting[] {
  if (failures[0]!.place >= start && failures[failures.length - 1]!.place < end) return failures;
  const indexOf = (place: number) => bisect(failures.length, (index) => failures[index]!.place >= place);
  return failures.slice(indexOf(start), indexOf(end));
}

import { distinct, groupBy } from "@/lib/base/collections";
import { bisect, countBetween, firstAtLeast, isPresent, type Presence } from "../run/presence";
import { isGinkgoName, isSuiteNode } from "../run/test-identity";

/** What a run's JUnit says of its tests, leaving aside the suite's set-up and tear-down. A list is lost if an earlier
 * release's retention dropped it. */
export const LISTING = { noReport: "-", lost: "?", noTests: "e", onlyFailures: "f", passes: "p" } as const;

export const isListed = (listing: string): boolean => listing !== LISTING.noReport && listing !== LISTING.lost;
export const listsTests = (listing: string): boolean => listing === LISTING.passes || listing === LISTING.onlyFailures;

export const listingOf = (tests: number, failures: number) =>
  tests === 0 ? LISTING.noTests : tests > failures ? LISTING.passes : LISTING.onlyFailures;

/** A test that never passed is taken for a real one once it has been in so many runs, from the job's first. */
const LEAST_FAILING_RUNS = 3;
/** The share of their words that two names have in common, from which they are one test's. */
const ALIKE = 0.6;
/** Runs overlap, so a new name may show so many runs before the old one's last. */
const OVERLAP = 3;
/** Past this many pairs of names, a whole suite was renamed or replaced, and only the numbers are compared. */
const MAX_PAIRS = 250_000;

/** Some runs of one job, oldest first, up to and not including `end`. Each string has a letter for every run. */
export interface ListedRuns {
  /** `p` if it passed, `f` if it failed. */
  outcomes: string;
  listings: string;
  end: number;
}

/** How a test has been missing from the latest runs. */
export interface Absence {
  lastRan: number;
  /** The first run that would have had it. */
  since: number;
  /** The runs in which it may first have appeared under another name. */
  renamedAt: number[];
  timesRan: number;
  /** If the job has not passed since, its runs may only have been cut short. */
  hasPassedWithout: boolean;
  /** The job passed without it before its first run, or between two of its runs. */
  wasAbsent: { atFirst: boolean; between: boolean };
  isAmongPasses: boolean;
  isOnlyInFailedRuns: boolean;
}

/** Finds whether a test is missing from the latest runs for longer than its own comings and goings explain. */
export function absenceFinder({ outcomes, listings, end }: ListedRuns): (presence: Presence) => Absence | null {
  const isListedPass = (place: number) => outcomes[place] === "p" && isListed(listings[place]!);
  const ranTests = (place: number) => outcomes[place] === "f" && listsTests(listings[place]!);
  const passes = counterOf(end, (place) => outcomes[place] === "p");
  const listedPasses = counterOf(end, isListedPass);
  const failedWithTests = counterOf(end, ranTests);

  return (presence) => {
    const { starts, totals } = presence;
    const last = firstAtLeast(starts, end) - 1;
    if (last < 0) return null;
    const endOf = (index: number) => Math.min(end, starts[index]! + totals[index + 1]! - totals[index]!);
    const next = endOf(last);
    if (next === end) return null;

    const [passed, missed] = [passes(next, end), listedPasses(next, end)];
    // Some jobs write JUnit only when a test fails, so a pass without it says nothing.
    if (passed > 0 ? 2 * missed <= passed : failedWithTests(next, end) === 0) return null;
    let longestGap = 0;
    for (let index = 0; index < last; index++)
      longestGap = Math.max(longestGap, listedPasses(endOf(index), starts[index + 1]!));
    if (longestGap > 0 && missed <= 2 * longestGap) return null;

    const timesRan = countBetween(presence, 0, end);
    const atFirst = passes(0, starts[0]!) > 0;
    // One appearance among runs that lack it is no habit.
    if (timesRan === 1 && atFirst) return null;
    const witnessesBefore = (place: number) => listedPasses(next, place) + failedWithTests(next, place);
    const since = next + bisect(end - next, (offset) => witnessesBefore(next + offset + 1) > 0);
    const renamedAt = [];
    // Failed runs may not get as far as the new name.
    for (
      let place = Math.max(1, next - OVERLAP);
      place < end && listedPasses(next, Math.max(next, place)) === 0;
      place++
    )
      if (!isPresent(presence, place)) renamedAt.push(place);
    return {
      renamedAt,
      lastRan: next - 1,
      since,
      timesRan,
      hasPassedWithout: missed > 0,
      wasAbsent: { atFirst, between: starts.some((start, i) => i > 0 && i <= last && passes(endOf(i - 1), start) > 0) },
      isAmongPasses: listings[next - 1] === LISTING.passes || listings[since] === LISTING.passes,
      isOnlyInFailedRuns: !starts.some((start, i) => i <= last && passes(start, endOf(i)) > 0),
    };
  };
}

/** Counts the places in a range at which something holds. It does no work until it is first asked. */
function counterOf(length: number, holds: (place: number) => boolean) {
  let totals: Int32Array | undefined;
  return (start: number, end: number) => {
    if (!totals) {
      totals = new Int32Array(length + 1);
      for (let place = 0; place < length; place++) totals[place + 1] = totals[place]! + Number(holds(place));
    }
    return totals[end]! - totals[start]!;
  };
}

export interface AbsentTest {
  name: string;
  absence: Absence;
  /** The runs in which it failed or was flaky. */
  failures: number;
}

/** A test and the place of its first run. */
export interface Newcomer {
  name: string;
  first: number;
}

/** Of one job's absent tests, those that stopped running, and those that were renamed, each with its new name. The rest
 * are listed only when they fail, such as a package that did not build. */
export function sortAbsent<Test extends AbsentTest, New extends Newcomer>(
  absent: readonly Test[],
  tests: readonly New[],
) {
  // Such a step gathers logs, or tries again.
  const followsFailures = ({ absence, failures }: Test) =>
    failures === 0 && absence.isOnlyInFailedRuns && absence.wasAbsent.between;
  const specs = absent.filter((test) => !isSuiteNode(test.name) && !followsFailures(test));
  const arrivals = groupBy(tests, ({ first }) => first);
  const moments = [...groupBy(specs, ({ absence }) => absence.since)].map(([since, together]) => {
    const hasPassed = ({ absence, failures }: Test) => failures < absence.timesRan;
    const leftWithOthers = together.some(hasPassed);
    // A package that builds again gives way to its own tests.
    const gaveWay = arrivals.has(since);
    const isAlwaysListed = ({ name, absence: { wasAbsent, isAmongPasses, timesRan } }: Test) =>
      isAmongPasses &&
      !wasAbsent.between &&
      (isGinkgoName(name) || (!wasAbsent.atFirst && (leftWithOthers || (timesRan >= LEAST_FAILING_RUNS && !gaveWay))));
    const places = distinct(distinct(together.map(({ absence }) => absence.renamedAt)).flat());
    const gone = together.filter((test) => hasPassed(test) || isAlwaysListed(test));
    const newcomers = places.flatMap((place) => arrivals.get(place) ?? []);
    if (together.length * newcomers.length > MAX_PAIRS)
      return { stopped: newcomers.length >= ALIKE * gone.length ? [] : gone, renamed: [] };
    // A test that never passed is matched last, since it may only have given way to its own subtests.
    const renamed = matchNames(gone, newcomers);
    const taken = new Set<unknown>([...gone, ...renamed.values()]);
    const unclaimed = newcomers.filter((test) => !taken.has(test));
    const others = together.filter((test) => !taken.has(test) && test.absence.isAmongPasses);
    return {
      stopped: gone.filter((test) => !renamed.has(test)),
      renamed: [...renamed, ...matchNames(others, unclaimed)],
    };
  });
  return { stopped: moments.flatMap(({ stopped }) => stopped), renamed: moments.flatMap(({ renamed }) => renamed) };
}

const wordsOf = (name: string) =>
  new Set(name.match(/\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu)?.map((word) => (/\d/.test(word) ? "0" : word.toLowerCase())));

/** Each newcomer can be the new name of one test, and the closest pairs are matched first. */
function matchNames<Test extends AbsentTest, New extends Newcomer>(gone: readonly Test[], newcomers: readonly New[]) {
  const newNames = newcomers.map(({ name }) => wordsOf(name));
  const pairs = gone.flatMap((test) => {
    const words = [...wordsOf(test.name)];
    return newNames.flatMap((newName, index) => {
      const likeness = (2 * words.filter((word) => newName.has(word)).length) / (words.length + newName.size);
      return likeness >= ALIKE ? { test, newcomer: newcomers[index]!, likeness } : [];
    });
  });
  const [matches, taken] = [new Map<Test, New>(), new Set<New>()];
  for (const { test, newcomer } of pairs.sort((a, b) => b.likeness - a.likeness)) {
    if (matches.has(test) || taken.has(newcomer)) continue;
    matches.set(test, newcomer);
    taken.add(newcomer);
  }
  return matches;
}

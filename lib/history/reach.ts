import { groupBy } from "@/lib/base/collections";
import { absenceFinder, isListed, LISTING, sortAbsent } from "@/lib/domain/failure/stopped-tests";
import { countBetween, forEachPresent, presenceAt, type Presence } from "@/lib/domain/run/presence";
import { isGinkgoName } from "@/lib/domain/run/test-identity";

export interface ListedTest {
  id: string;
  name: string;
  presence: Presence;
  /** The places at which it failed, ascending. */
  failedAt: readonly number[];
}

/** One job and branch, with a letter in each string for every run. */
interface Runs {
  outcomes: string;
  listings: string;
}

export interface Reach {
  /** The ID of the test's newest name. */
  newestId: string;
  /** The runs that ran it, under any of its names. */
  reached: Presence;
}

/** For each test that has failed, by its ID, which runs could have shown that. A run's list of tests does not say it
 * all: a test may be renamed, or be listed only when it fails. */
export function findReach(runs: Runs, tests: readonly ListedTest[]): Map<string, Reach> {
  const failing = tests.filter(({ failedAt }) => failedAt.length > 0);
  if (failing.length === 0) return new Map();
  const { stopped, successors } = sortTests(runs, tests);
  const newestOf = (test: ListedTest): ListedTest => (successors.has(test) ? newestOf(successors.get(test)!) : test);
  const formerNames = groupBy(successors.keys(), newestOf);
  const passes = [...runs.outcomes].flatMap((outcome, place) => (outcome === "p" ? place : []));
  const unlisted = passes.filter((place) => !isListed(runs.listings[place]!));
  const [passed, passedUnlisted] = [presenceAt(passes), presenceAt(unlisted)];

  /** The passes that do not list a test, and ran it all the same. */
  function silentPasses(test: ListedTest): readonly number[] {
    const { name, presence, failedAt } = test;
    const [first, last] = [failedAt[0]!, Math.max(failedAt.at(-1)!, lastOf(presence))];
    const isAmongPasses = runs.listings[last] === LISTING.passes;
    const hasPassed = presence.totals.at(-1)! > failedAt.length || newestOf(test) !== test;
    const wasLeftOut = countBetween(passed, first, last) > countBetween(passedUnlisted, first, last);
    const isOnlyFailing = !hasPassed && !stopped.has(test) && (wasLeftOut || !isAmongPasses || !isGinkgoName(name));
    // Some jobs write JUnit only when a test fails.
    const earlier = countBetween(passed, 0, last);
    const needsNoReport = earlier > 0 ? 2 * countBetween(passedUnlisted, 0, last) > earlier : !isAmongPasses;
    return (isOnlyFailing ? passes : unlisted).filter((place) => {
      const listing = runs.listings[place]!;
      // Where a run's list is lost, the test is taken to have run for as long as it is known to have been there.
      return listing === LISTING.lost ? place < last || isOnlyFailing : listing !== LISTING.noReport || needsNoReport;
    });
  }

  return new Map(
    failing.map((test) => {
      const newest = newestOf(test);
      const names = [newest, ...(formerNames.get(newest) ?? [])];
      const more = names.flatMap((one) => (one.failedAt.length > 0 ? silentPasses(one) : []));
      if (names.length === 1 && more.length === 0) return [test.id, { newestId: test.id, reached: test.presence }];
      const places = new Set(more);
      for (const { presence } of names) forEachPresent(presence, 0, Infinity, (place) => places.add(place));
      return [test.id, { newestId: newest.id, reached: presenceAt(Int32Array.from(places).sort()) }];
    }),
  );
}

const lastOf = ({ starts, totals }: Presence) =>
  starts.length === 0 ? -1 : starts.at(-1)! + totals.at(-1)! - totals.at(-2)! - 1;

/** The tests that have stopped running, and the new name of each that was renamed. */
function sortTests(runs: Runs, tests: readonly ListedTest[]) {
  const findAbsence = absenceFinder({ ...runs, end: runs.outcomes.length });
  const absent = [...groupBy(tests, ({ presence }) => presence)].flatMap(([presence, alike]) => {
    const absence = findAbsence(presence);
    return absence ? alike.map((test) => ({ test, name: test.name, absence, failures: test.failedAt.length })) : [];
  });
  const moments = new Set([...new Set(absent.map(({ absence }) => absence))].flatMap(({ renamedAt }) => renamedAt));
  const newcomers = tests.flatMap((test) =>
    moments.has(test.presence.starts[0]!) ? { test, name: test.name, first: test.presence.starts[0]! } : [],
  );
  const { stopped, renamed } = sortAbsent(absent, newcomers);
  const isLater = (a: ListedTest, b: ListedTest) => lastOf(b.presence) > lastOf(a.presence);
  return {
    stopped: new Set(stopped.map(({ test }) => test)),
    successors: new Map(renamed.flatMap(([old, now]) => (isLater(old.test, now.test) ? [[old.test, now.test]] : []))),
  };
}

import { groupBy } from "@/lib/base/collections";
import { findCases, type TestCase } from "@/lib/db/test-results";
import { absenceFinder, sortAbsent, type Absence } from "@/lib/domain/failure/stopped-tests";
import { countBetween, forEachPresent, type Presence } from "@/lib/domain/run/presence";
import { failureFrom, NONE, SAME_RUN, type Series, type Span } from "./columns";

/** A test that a job used to run, and now passes without. */
export interface StoppedTest {
  job: string;
  branch: string | null;
  id: string;
  name: string;
  /** The start of the first run without it. */
  since: number;
  /** It failed the last time that it ran. */
  wasFailing: boolean;
  /** How often it ran in the range. */
  runs: number;
}

/** The tests that stopped running within these spans and have not run again by their ends. Those that were failing
 * come first, and then the newest. `spellings` narrows it to one test. */
export async function findStoppedTests(
  spans: readonly Span[],
  spellings?: readonly TestCase[],
): Promise<StoppedTest[]> {
  const hasIt = ({ caseIds }: Series) => spellings?.some(({ id }) => caseIds.includes(id)) ?? true;
  const ran = spans.filter(({ series, start, end }) => start < end && hasIt(series));
  const suspects = [...groupBy(ran, ({ series }) => series).values()].flatMap(
    (parts) => findSuspects({ ...parts[0]!, end: parts.at(-1)!.end }) ?? [],
  );
  if (suspects.length === 0) return [];
  const cases = await findCases(
    suspects.flatMap(({ absent, newcomers }) => [...absent, ...newcomers].map(({ caseId }) => caseId)),
  );
  const named = <Test extends { caseId: number }>(tests: Test[]) =>
    tests.flatMap((test) => (cases.has(test.caseId) ? { ...test, ...cases.get(test.caseId)! } : []));
  return suspects
    .flatMap(({ span: { job, series }, absent, newcomers }) =>
      sortAbsent(named(absent), named(newcomers)).stopped.map(({ testId, name, absence, lastFailed, runs }) => ({
        job: job.name,
        branch: series.branch,
        id: testId,
        name,
        since: series.at[absence.since]!,
        wasFailing: lastFailed === absence.lastRan,
        runs,
      })),
    )
    .filter(({ id }) => !spellings || id === spellings[0]?.testId)
    .sort((a, b) => Number(b.wasFailing) - Number(a.wasFailing) || b.since - a.since || (a.name < b.name ? -1 : 1));
}

/** Tests share a few presences, so most jobs are cleared without a look at any test. */
function findSuspects(span: Span) {
  const { series, start, end } = span;
  const findAbsence = absenceFinder({ outcomes: series.outcomes, listings: series.listings, end });
  const absences = series.presences.map((presence) => {
    const absence = findAbsence(presence);
    return absence?.hasPassedWithout && absence.since >= start && !isOnePullsDoing(span, presence, absence)
      ? absence
      : null;
  });
  const moments = new Set(absences.flatMap((absence) => absence?.renamedAt ?? []));
  if (moments.size === 0) return null;

  const failuresOfCase = countFailures(series, end);
  const absent = [];
  const newcomers = [];
  for (const [index, caseId] of [...series.caseIds].entries()) {
    const absence = absences[series.presenceOf[index]!];
    const presence = series.presences[series.presenceOf[index]!]!;
    const first = presence.starts[0]!;
    if (absence) {
      const runs = countBetween(presence, start, end);
      absent.push({ caseId, absence, runs, failures: 0, lastFailed: NONE, ...failuresOfCase.get(caseId) });
    }
    if (moments.has(first)) newcomers.push({ caseId, first });
  }
  return { span, absent, newcomers };
}

/** A PR may add or remove a test in its own runs, and never merge. */
function isOnePullsDoing({ series: { pulls, outcomes }, end }: Span, presence: Presence, absence: Absence): boolean {
  if (pulls.length === 0) return false;
  const [withIt, without] = [new Set<number>(), new Set<number>()];
  forEachPresent(presence, 0, end, (place) => withIt.add(pulls[place]!));
  for (let place = absence.since; place < end; place++) if (outcomes[place] === "p") without.add(pulls[place]!);
  return [withIt, without].some((seen) => seen.size === 1 && !seen.has(NONE));
}

function countFailures(series: Series, end: number) {
  const { test, place, evidence } = series.failures;
  const counts = new Map<number, { failures: number; lastFailed: number }>();
  for (let index = 0, stop = failureFrom(series, end); index < stop; index++) {
    const caseId = series.tests[test[index]!]?.caseId;
    if (caseId === undefined) continue;
    const failures = (counts.get(caseId)?.failures ?? 0) + 1;
    counts.set(caseId, { failures, lastFailed: evidence[index] === SAME_RUN ? NONE : place[index]! });
  }
  return counts;
}

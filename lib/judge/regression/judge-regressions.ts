import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { LISTING } from "@/lib/domain/failure/stopped-tests";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isCounted } from "@/lib/domain/run/run";
import { total, type Counts } from "@/lib/stats/counts";
import { hasBothSides, sumCounts, weighPooledEvidence, type JobCounts } from "@/lib/stats/pooled";
import type { Series } from "../status/series";

/** The last week is weighed against the two before it. */
export const REGRESSION_SIDES = { recent: 7 * DAY, before: 14 * DAY };
/** Thousands of tests are tried at once, so the bar is higher than a change's. */
const LEAST_EVIDENCE = 100;
/** No test whose failures are fewer standard deviations than this above the expected can reach that bar. */
const LEAST_EXCESS = 1.5;
/** Tests are one item if this share of the runs that failed either of them failed both. */
const SAME_RUNS = 0.5;

/** Some tests that got worse in the same runs. The figures are those of the first, which has the most evidence. */
export interface RegressionJudgement {
  testIds: string[];
  before: Counts;
  recent: Counts;
  evidence: number;
  /** The start of its first failure in the last week. */
  since: number;
  /** Those in which any of them failed in the last week, and the errors that they had. The commonest come first. */
  jobs: string[];
  errorIds: string[];
}

interface Hit {
  job: string;
  runId: number;
  at: number;
  errorId: string;
}

/** One PR can fail a test again and again, so only its first run counts. */
function countedOnce({ runs }: Series): HistoryRun[] {
  return [...groupBy(runs.filter(isCounted), ({ id, pull }) => pull ?? -id).values()].map(([first]) => first!);
}

/** One test in one series: its sides, and its failures of the last week. */
interface Tally {
  id: string;
  sides: JobCounts;
  hits: Hit[];
}

/** Each test that failed in a series, in the weeks up to `end`. */
export function tallyTests(series: Series, end: number): Tally[] {
  const split = end - REGRESSION_SIDES.recent;
  const runs = countedOnce(series).filter(({ at }) => at > split - REGRESSION_SIDES.before && at <= end);
  // Where reports list passes, a test that one leaves out may not have run, or not have existed yet.
  const listsPasses = runs.some(({ listing }) => listing === LISTING.passes);
  const failures = runs.flatMap((run) =>
    run.failures.flatMap(({ testId, errorId, isFlaky }) =>
      testId === null || isFlaky ? [] : { testId, errorId, run },
    ),
  );
  return [...groupBy(failures, ({ testId }) => testId)].flatMap(([id, own]) => {
    const failedIn = new Set(own.map(({ run }) => run));
    const sides = { before: { passed: 0, failed: 0 }, after: { passed: 0, failed: 0 } };
    for (const run of runs) {
      const side = run.at > split ? sides.after : sides.before;
      if (failedIn.has(run)) side.failed++;
      else if (listsPasses ? run.hasListed(id) : run.hasReached(id)) side.passed++;
    }
    const hits = own
      .filter(({ run }) => run.at > split)
      .map(({ run, errorId }) => ({ job: series.job, runId: run.id, at: run.at, errorId }));
    return hasBothSides(sides) ? { id, sides, hits } : [];
  });
}

/** A quick look that spares most tests the integral. Each job's failures in the last week are hypergeometric. */
function mayHaveRisen(sides: readonly JobCounts[]): boolean {
  let [excess, variance] = [0, 0];
  for (const { before, after } of sides) {
    const [runs, failed] = [total(before) + total(after), before.failed + after.failed];
    const share = total(after) / runs;
    excess += after.failed - failed * share;
    variance += (failed * share * (1 - share) * (runs - failed)) / (runs - 1);
  }
  return excess > LEAST_EXCESS * Math.sqrt(variance);
}

function overlap(a: ReadonlySet<number>, b: ReadonlySet<number>): number {
  const shared = [...a].filter((id) => b.has(id)).length;
  return shared / (a.size + b.size - shared);
}

const commonestFirst = (values: readonly string[]) =>
  [...groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length).map(([value]) => value);

/** Which tests got worse in the last week? Each series is compared only with itself. The surest come first. */
export function judgeRegressions(tallies: readonly Tally[]): RegressionJudgement[] {
  const worse = [...groupBy(tallies, ({ id }) => id)]
    .flatMap(([id, own]) => {
      const sides = own.map((tally) => tally.sides);
      if (!mayHaveRisen(sides)) return [];
      const hits = own.flatMap((tally) => tally.hits);
      const runIds = new Set(hits.map(({ runId }) => runId));
      return { id, sides, hits, runIds, evidence: weighPooledEvidence(sides).regressed };
    })
    .filter(({ evidence }) => evidence >= LEAST_EVIDENCE)
    .sort((a, b) => b.evidence - a.evidence || (a.id < b.id ? -1 : 1));

  const items: (typeof worse)[] = [];
  for (const test of worse) {
    const item = items.find(([first]) => overlap(first!.runIds, test.runIds) >= SAME_RUNS);
    if (item) item.push(test);
    else items.push([test]);
  }
  return items.map((tests) => {
    const { sides, evidence, hits: own } = tests[0]!;
    const hits = tests.flatMap((test) => test.hits);
    return {
      testIds: tests.map(({ id }) => id),
      before: sumCounts(sides.map(({ before }) => before)),
      recent: sumCounts(sides.map(({ after }) => after)),
      evidence,
      since: own.reduce((first, { at }) => Math.min(first, at), Infinity),
      jobs: commonestFirst(hits.map(({ job }) => job)),
      errorIds: commonestFirst(hits.map(({ errorId }) => errorId)),
    };
  });
}

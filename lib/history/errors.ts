import { DAY } from "@/lib/base/time";
import { findOnset, findSharedOnset } from "@/lib/domain/failure/shared-breakage";
import type { PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import type { VariantRule } from "@/lib/domain/run/variants";
import { pullAt, testAt, type Series, type Span } from "./columns";
import { tally, type Tally } from "./costs";
import { failuresOf, failuresOfEach, forEachListed, jobNamesOf, RunCounter } from "./failures";
import type { SpanFailures } from "./failures";
import type { RunOfJob } from "./run-lists";
import { spreadOf } from "./spread";

const MAX_TESTS = 100;

export interface ErrorSummary extends Tally {
  id: string;
  /** Its first failure in these jobs, however long before the range. */
  firstEverAt: number;
  jobs: string[];
  sharedOnset: { at: number; branches: string[] } | null;
  isOutagesOwn?: boolean;
}

/** A run that had an error. */
export interface RunWithError extends RunOfJob {
  repo: string | null;
  branch: string | null;
  pull: number | null;
  passed: boolean;
}

/** When each error first failed in the series of these spans, however long before them. */
export function findFirstHits(spans: readonly Span[], ids: readonly string[]): number[] {
  const times = ids.map(() => Infinity);
  forEachListed(spans, "error", ids, ({ series }, own, index) => {
    const { starts, failures } = series.index.error;
    if (starts[own + 1]! > starts[own]!)
      times[index] = Math.min(times[index]!, series.at[series.failures.place[failures[starts[own]!]!]!]!);
  });
  return times;
}

function summarise(id: string, found: readonly SpanFailures[]): Omit<ErrorSummary, "firstEverAt"> {
  const counts = tally(found);
  const onsets = found.map(({ span: { series, start, end }, places }) => {
    const place = findOnset({ counted: series.counted, start, end }, places);
    return place === null ? null : { at: series.at[place]!, branch: series.branch };
  });
  return { id, jobs: jobNamesOf(found), sharedOnset: findSharedOnset(onsets), ...counts };
}

/** `null` for one that has not failed in these spans. */
export const summariseErrors = (spans: readonly Span[], ids: readonly string[]) =>
  failuresOfEach(spans, "error", ids).map((found, index) => (found.length > 0 ? summarise(ids[index]!, found) : null));

export function describeError(
  rules: readonly VariantRule[],
  spans: readonly Span[],
  known: readonly Span[],
  id: string,
) {
  const found = failuresOf(spans, "error", id);
  if (found.length === 0) return null;
  const jobs = new Set(failuresOf(known, "error", id).map(({ span }) => span.job));
  const { tests, caseIds } = countTests(found);
  const chances = spans.filter(({ job }) => jobs.has(job)).map((span) => ({ span, presence: span.series.counted }));
  /** Another job could have had it if it runs one of its tests, or if it is in none. */
  function everyChance() {
    const couldHave = ({ job, series }: Span) =>
      jobs.has(job) || caseIds.size === 0 || series.caseIds.some((caseId) => caseIds.has(caseId));
    return spans.filter(couldHave).map((span) => ({ span, presence: span.series.counted }));
  }
  return {
    summary: { firstEverAt: findFirstHits(spans, [id])[0]!, ...summarise(id, found) },
    spread: spreadOf(rules, found, chances, everyChance),
    tests,
  };
}

function countTests(found: readonly SpanFailures[]) {
  const counter = new RunCounter<string>();
  const [newest, caseIds] = [new Map<string, number>(), new Set<number>()];
  for (const one of found) {
    for (let position = 0; position < one.count; position++) {
      const test = testAt(one.span.series, one.indexAt(position));
      if (!test) continue;
      counter.add(test.id, one.span.series.runIds[one.placeAt(position)]!);
      newest.set(test.id, test.caseId);
      caseIds.add(test.caseId);
    }
  }
  return { caseIds, tests: counter.top(MAX_TESTS).map(({ key: id, hit }) => ({ id, caseId: newest.get(id)!, hit })) };
}

/** The starts of the runs of one job and branch that had an error, oldest first. */
export interface Hits {
  job: string;
  branch: string | null;
  times: number[];
}

/** A batch whose PRs are not known may hold this one. */
function mayTest({ repo, pull }: PullName, series: Series, place: number): boolean {
  const batch = series.batches[place];
  if (batch?.length === 0) return true;
  const isNamed = pullAt(series, place) === pull || Boolean(batch?.includes(pull));
  return isNamed && isSameRepo(series.contexts[series.contextOf[place]!]!.repo, repo);
}

export const findHits = (spans: readonly Span[], ids: readonly string[], without?: PullName): Hits[][] =>
  failuresOfEach(spans, "error", ids).map((found) =>
    found.map(({ span: { job, series }, places }) => ({
      job: job.name,
      branch: series.branch,
      times: (without ? places.filter((place) => !mayTest(without, series, place)) : places).map(
        (place) => series.at[place]!,
      ),
    })),
  );

/** So many days that end at a time. A later run counts towards the last. */
export interface Days {
  count: number;
  end: number;
}

export const dayAmong = ({ count, end }: Days, at: number): number =>
  count - 1 - Math.floor(Math.max(0, end - at) / DAY);

/** For each error, its runs in its given jobs on each of some days. */
export function countHitsByDay(
  spans: readonly Span[],
  errors: readonly Pick<ErrorSummary, "id" | "jobs">[],
  days: Days,
) {
  const counts = errors.map(() => new Array<number>(days.count).fill(0));
  const jobsOf = errors.map(({ jobs }) => new Set(jobs));
  const ids = errors.map(({ id }) => id);
  forEachListed(spans, "error", ids, ({ job, series, start, end }, own, index) => {
    if (!jobsOf[index]!.has(job.name)) return;
    const { starts, failures } = series.index.error;
    for (let next = starts[own + 1]! - 1, later = end; next >= starts[own]!; next--) {
      const place = series.failures.place[failures[next]!]!;
      const day = dayAmong(days, series.at[place]!);
      if (place < start || day < 0) break;
      if (place < later) counts[index]![day]!++;
      later = Math.min(later, place);
    }
  });
  return counts;
}

export function findRunsWithErrors(spans: readonly Span[], ids: readonly string[]): RunWithError[][] {
  return failuresOfEach(spans, "error", ids).map((found) => {
    const runs: RunWithError[] = [];
    for (const { span, places } of found) {
      const { runIds, branch, outcomes, contexts, contextOf } = span.series;
      for (const place of places) {
        runs.push({
          job: span.job.name,
          runId: runIds[place]!,
          repo: contexts[contextOf[place]!]!.repo,
          branch,
          pull: pullAt(span.series, place),
          passed: outcomes[place] === "p",
        });
      }
    }
    return runs;
  });
}

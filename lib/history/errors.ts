import { findOnset, findSharedOnset } from "@/lib/domain/failure/shared-breakage";
import type { VariantRule } from "@/lib/domain/run/variants";
import { NONE, type Span } from "./columns";
import { failuresOf, failuresOfEach, indexOfKeys, jobNamesOf, RunCounter, tally } from "./failures";
import type { SpanFailures, Tally } from "./failures";
import type { RunOfJob } from "./run-lists";
import { spreadOf } from "./spread";

const MAX_TESTS = 100;

export interface ErrorSummary extends Tally {
  id: string;
  /** Its first failure in these jobs, however long before the range. */
  firstEverAt: number;
  jobs: string[];
  sharedOnset: { at: number; branches: string[] } | null;
}

/** A run that had an error. */
export interface RunWithError extends RunOfJob {
  jobId: number;
  at: number;
  repo: string | null;
  branch: string | null;
  pull: number | null;
  /** The PRs of a batch, which is empty if they are not known. Absent for any other run. */
  batch: readonly number[] | undefined;
  passed: boolean;
}

/** When each error first failed before these spans began, or `Infinity`. */
function lookBack(spans: readonly Span[], ids: readonly string[]): number[] {
  const indexOf = indexOfKeys(spans, ids);
  const times = ids.map(() => Infinity);
  spans.forEach(({ series, start }, position) => {
    if (series === spans[position - 1]?.series) return;
    const { error, place } = series.failures;
    for (const failure of series.firstFailures) {
      if (place[failure]! >= start) break;
      const index = indexOf[error[failure]!]!;
      if (index !== NONE) times[index] = Math.min(times[index]!, series.at[place[failure]!]!);
    }
  });
  return times;
}

function summarise(id: string, found: readonly SpanFailures[], earlierAt: number): ErrorSummary {
  const counts = tally(found);
  const onsets = found.map(({ span: { series, start, end }, failures }) => {
    const place = findOnset({ counted: series.counted, start, end }, failures);
    return place === null ? null : { at: series.at[place]!, branch: series.branch };
  });
  const firstEverAt = Math.min(counts.firstAt, earlierAt);
  return { ...counts, id, firstEverAt, jobs: jobNamesOf(found), sharedOnset: findSharedOnset(onsets) };
}

/** Each of these errors must have failed in these spans. */
export function summariseErrors(spans: readonly Span[], ids: readonly string[]): ErrorSummary[] {
  const earlier = lookBack(spans, ids);
  return failuresOfEach(spans, "error", ids).map((found, index) => summarise(ids[index]!, found, earlier[index]!));
}

export function describeError(rules: readonly VariantRule[], spans: readonly Span[], id: string) {
  const found = failuresOf(spans, "error", id);
  if (found.length === 0) return null;
  const key = found[0]!.span.series.keys.find(id)!;
  const jobs = new Set(spans.filter(({ series }) => series.failures.error.includes(key)).map(({ job }) => job));
  const chances = spans.filter(({ job }) => jobs.has(job)).map((span) => ({ span, presence: span.series.counted }));
  /** Another job could have had it if it runs one of its tests, or if it is in none. */
  function everyChance() {
    const caseIds = new Set(found.flatMap(({ failures }) => failures.flatMap(({ test }) => test?.caseId ?? [])));
    const couldHave = ({ job, series }: Span) =>
      jobs.has(job) || caseIds.size === 0 || series.caseIds.some((caseId) => caseIds.has(caseId));
    return spans.filter(couldHave).map((span) => ({ span, presence: span.series.counted }));
  }
  return {
    summary: summarise(id, found, lookBack(spans, [id])[0]!),
    spread: spreadOf(rules, found, chances, everyChance),
    tests: countTests(found),
  };
}

function countTests(found: readonly SpanFailures[]) {
  const counter = new RunCounter<string>();
  const caseIds = new Map<string, number>();
  for (const { span, failures } of found) {
    for (const { place, test } of failures) {
      if (!test) continue;
      counter.add(test.id, span.series.runIds[place]!);
      caseIds.set(test.id, test.caseId);
    }
  }
  return counter.top(MAX_TESTS).map(({ key: id, hit }) => ({ id, caseId: caseIds.get(id)!, hit }));
}

export function findRunsWithErrors(spans: readonly Span[], ids: readonly string[]): RunWithError[][] {
  return failuresOfEach(spans, "error", ids).map((found) => {
    const runs: RunWithError[] = [];
    for (const { span, failures } of found) {
      const { runIds, at, branch, outcomes, batches, contexts, contextOf } = span.series;
      failures.forEach(({ place, pull }, index) => {
        if (place === failures[index - 1]?.place) return;
        runs.push({
          job: span.job.name,
          jobId: span.job.id,
          runId: runIds[place]!,
          at: at[place]!,
          repo: contexts[contextOf[place]!]!.repo,
          branch,
          pull,
          batch: batches[place],
          passed: outcomes[place] === "p",
        });
      });
    }
    return runs;
  });
}

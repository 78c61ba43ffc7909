import type { Context } from "@/lib/config/context";
import type { Page, Paging, Range } from "@/lib/contracts/common";
import type { TimedRun } from "@/lib/contracts/explore";
import type { JobQuery } from "@/lib/contracts/jobs";
import type { RunDuration } from "@/lib/contracts/run-detail";
import type { RunTest } from "@/lib/contracts/runs";
import type { Job } from "@/lib/db/jobs";
import { findLastRuns, findNewestRuns, findRunsById, type StoredRun } from "@/lib/db/runs";
import { findCases, findPackedTests } from "@/lib/db/test-results";
import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import { findLegKeysOfJob, legNamerBy } from "@/lib/domain/run/legs";
import { oldestFirst, secondsOf, type Run } from "@/lib/domain/run/run";
import { BASELINE_RUNS, isSlow, judgeDuration } from "@/lib/domain/run/slow-runs";
import { loadHistory } from "@/lib/history";
import { durationInWords } from "@/lib/render/words/duration-words";
import { timeOn, toIso } from "@/lib/base/time";
import { median, MIN_BASELINE_RUNS } from "@/lib/stats/durations";
import { requireJob } from "./jobs";
import { windowOf } from "@/lib/domain/run/window";
import { paged } from "../paging";

const SLOW_TESTS = 5;
/** A test is named only if it explains this much of the run's extra time. */
const LEAST_SHARE = 0.1;

/** Each of a job's runs that has a length, judged against its leg's passes before it. `given` are oldest first. */
export async function timeRuns(
  context: Context,
  job: Job,
  given: readonly StoredRun[],
  { from = 0, to = Infinity, asOf }: Range,
): Promise<TimedRun[]> {
  const now = timeOn(context);
  const { runs, legOf } = await withEarlierPasses(context, job, given, asOf);
  const passesOfLeg = new Map<string, (number | null)[]>();
  return runs.flatMap((run) => {
    const passes = getOrMake(passesOfLeg, legOf(run), () => []);
    const { buildId, at, outcome, timeoutSeconds } = run;
    const seconds = secondsOf(run, now);
    const earlier = passes.length;
    if (outcome === "passed") passes.push(seconds);
    if (seconds === null || at < from || at > to) return [];
    const baseline = passes.slice(Math.max(0, earlier - BASELINE_RUNS), earlier).filter((passed) => passed !== null);
    const summary = isSlow(seconds, baseline) ? durationInWords(seconds, baseline, true) : null;
    const judged = baseline.length >= MIN_BASELINE_RUNS;
    return { buildId, at: toIso(at), outcome, seconds, timeoutSeconds, outlier: summary !== null, judged, summary };
  });
}

/** Puts before some of a job's runs, oldest first, the passes that the first of them are judged against. */
async function withEarlierPasses(context: Context, job: Job, runs: readonly StoredRun[], asOf?: number) {
  const [first] = runs;
  const filter = { jobId: job.id, outcome: "passed" as const, olderThan: first, asOf };
  const few = [...(first ? await findNewestRuns(context, filter, BASELINE_RUNS) : []).reverse(), ...runs];
  if (distinct(few.map(({ labels }) => JSON.stringify(labels))).length <= 1)
    return { runs: few, legOf: legNamerBy([]) };

  // Legs come from all of the job's runs, so that no page's choice of them changes what a leg is.
  const history = await loadHistory(context, [job], { from: 0, asOf });
  const all = history.ofJob(job).runs;
  const legOf = legNamerBy(await history.remember("leg keys", async () => findLegKeysOfJob(all)));
  const passes = groupBy(
    all.filter((run) => run.outcome === "passed" && oldestFirst(run, first!) < 0),
    legOf,
  );
  const wanted = distinct(runs.map(legOf)).flatMap((leg) => passes.get(leg)?.slice(-BASELINE_RUNS) ?? []);
  const ids = wanted.map(({ id }) => id);
  return { runs: [...(await findRunsById(context, ids)), ...runs], legOf };
}

/** Newest first. */
export async function listDurations(context: Context, query: JobQuery & Paging): Promise<Page<TimedRun>> {
  const job = await requireJob(context, query.job);
  const range = windowOf(job, query);
  const now = timeOn(context);
  // Some runs have no length, so it may take more than a page of them to fill one.
  for (let count = 2 * query.limit; ; count *= 4) {
    const { runs, older } = await findLastRuns(context, job.id, range, count);
    const timed = runs.filter((run) => secondsOf(run, now) !== null).reverse();
    const { items, nextCursor } = paged(timed, query);
    if (nextCursor === null && older > 0) continue;
    const wanted = new Set(items.map(({ buildId }) => buildId));
    const judged = await timeRuns(context, job, runs, {
      from: items.at(-1)?.at ?? Infinity,
      to: items[0]?.at,
    });
    return { items: judged.filter(({ buildId }) => wanted.has(buildId)).reverse(), nextCursor };
  }
}

export async function describeDuration(
  context: Context,
  job: Job,
  run: StoredRun,
  tests: readonly RunTest[],
  asOf?: number,
): Promise<RunDuration> {
  const now = timeOn(context);
  const { runs, legOf } = await withEarlierPasses(context, job, [run], asOf);
  const passes = runs.filter((other) => other !== run && legOf(other) === legOf(run)).slice(-BASELINE_RUNS);
  const [seconds, baseline] = [secondsOf(run, now), passes.flatMap((passed) => secondsOf(passed, now) ?? [])];
  const judged = judgeDuration(seconds, baseline);
  const summary = seconds !== null && baseline.length > 0 ? durationInWords(seconds, baseline, judged.outlier) : null;
  const duration = { ...judged, summary };
  if (!duration.outlier) return { ...duration, slowTests: [] };

  const usual = await usualTestSeconds(passes);
  const leastExtra = LEAST_SHARE * (duration.seconds! - duration.medianSeconds!);
  const slowTests = tests
    .map(({ id, name, seconds }) => ({ id, name, seconds: seconds ?? 0, medianSeconds: usual.get(id) ?? 0 }))
    .filter(({ seconds, medianSeconds }) => usual.size > 0 && seconds - medianSeconds >= leastExtra)
    .sort((a, b) => b.seconds - b.medianSeconds - (a.seconds - a.medianSeconds));
  return { ...duration, slowTests: slowTests.slice(0, SLOW_TESTS) };
}

async function usualTestSeconds(runs: readonly Run[]): Promise<Map<string, number | null>> {
  const packed = [
    ...(
      await findPackedTests(
        runs.map(({ id }) => id),
        true,
      )
    ).values(),
  ];
  const cases = await findCases(distinct(packed.map(({ caseIds }) => caseIds)).flat());
  const times = packed.flatMap(({ caseIds, seconds }) => caseIds.map((id, index) => ({ id, seconds: seconds[index] })));
  return new Map(
    [...groupBy(times, ({ id }) => cases.get(id)!.testId)].map(([id, same]) => [
      id,
      median(same.flatMap(({ seconds }) => seconds ?? [])),
    ]),
  );
}

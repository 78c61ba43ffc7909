import { groupBy } from "@/lib/base/collections";
import { MINUTE } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findDerivedState, type DerivedState, type Rules } from "@/lib/db/derived/state";
import type { SummarisedJob } from "@/lib/db/jobs";
import type { TestCase } from "@/lib/db/test-results";
import type { Track } from "@/lib/domain/board/track";
import type { TestKind } from "@/lib/domain/failure/test-history";
import { windowOf } from "@/lib/domain/run/job-summary";
import type { VariantRule } from "@/lib/domain/run/variants";
import { Answers, type AnswerMemory } from "./answers";
import { finishedBy, NONE, placesIn, type Span } from "./columns";
import { findCourses, newestStart } from "./courses";
import { describeError, findRunsWithErrors, summariseErrors } from "./errors";
import { countRunsWithErrors, failuresOf, findCosts, rankByCost } from "./failures";
import { loadSeries } from "./load";
import { countedRuns, countRuns, findShifts } from "./outcomes";
import { onlyCostly, placesOf, sliceOfRuns, type Slice } from "./run-lists";
import { findStoppedTests } from "./stopped-tests";
import { describeTest, rankTests } from "./tests";
import { findFirstFailures, findTracks } from "./tracks";
import { countByLabels, placesWithLabels } from "./variants";

export type { JobCourse } from "./courses";
export type { ErrorSummary, RunWithError } from "./errors";
export { historyRules, makeHistoryToStore } from "./make";
export type { Shift } from "./outcomes";
export type { RunOfJob, Slice, Sliced } from "./run-lists";
export type { Spread } from "./spread";
export type { StoppedTest } from "./stopped-tests";
export type { TestSummary } from "./tests";
export type { Variant, VariantCounts } from "./variants";

/** A sync stores its jobs' histories soon after it has ended. */
const AFTER_SYNC = MINUTE;
/** What a course takes besides its hits, counted in hits. */
const COURSE_SIZE = 20;

/** Some jobs' runs and failures in a range. Its queries read no runs from the database, and give plain objects. */
export class History {
  private readonly answers: Answers;

  constructor(
    private readonly spans: readonly Span[],
    private readonly variants: readonly VariantRule[],
    /** `false` if runs are missing from it, or the config's aliases and error names do not yet hold for them all. */
    readonly complete: boolean,
    memory: AnswerMemory | undefined,
  ) {
    this.answers = new Answers(memory, spans);
  }

  get synthetic(): boolean {
    return this.spans.some(({ job }) => job.synthetic);
  }

  /** Some jobs and branches from a time on. The other runs then count only towards when an error first failed. */
  narrowedTo(from: number, isCounted: (job: string, branch: string | null) => boolean): History {
    const spans = this.spans.map(({ job, series, start, end }) => {
      const first = isCounted(job.name, series.branch) ? Math.max(start, placesIn(series, from).start) : end;
      return { job, series, start: Math.min(first, end), end };
    });
    return new History(spans, this.variants, this.complete, this.answers.memory);
  }

  /** Each job's last `length` of time, up to its own newest run here. */
  lastOfEachJob(length: number): History {
    const byJob = groupBy(this.spans, ({ job }) => job);
    const spans = [...byJob.values()].flatMap((own) => {
      const from = Math.max(0, newestStart(own) - length);
      return own.map((span) => ({
        ...span,
        start: Math.min(span.end, Math.max(span.start, placesIn(span.series, from).start)),
      }));
    });
    return new History(spans, this.variants, this.complete, this.answers.memory);
  }

  /** Each job and branch that has run, with its runs since `from` at least. */
  findTracks = (from: number, now: number): readonly Track[] =>
    this.answers.to(
      `tracks ${from} ${Math.floor(now / MINUTE)}`,
      () => findTracks(this.spans, from, now),
      (tracks) => tracks.reduce((sum, { runs }) => sum + runs.length, 0),
    );

  /** When each error first failed, by its ID. */
  findFirstFailures = (): ReadonlyMap<string, number> =>
    this.answers.to(
      "first failures",
      () => findFirstFailures(this.spans),
      ({ size }) => size,
    );

  /** The passes and failures of each job that ran. */
  countRuns = () => countRuns(this.spans);

  /** The start and outcome of each job and branch's passed and failed runs, oldest first. */
  countedRuns = () => countedRuns(this.spans);

  findShifts = (now: number) => findShifts(this.spans, now);

  /** Costliest first. */
  rankErrors(slice: Slice, isWanted: (id: string) => boolean = () => true) {
    const costs = this.answers.to(
      "costs",
      () => findCosts(this.spans, "error"),
      ({ failures }) => failures.length,
    );
    const { items: ids, hasMore } = rankByCost(costs, slice, (key) => (isWanted(costs.ids[key]!) ? 0 : NONE));
    const summarise = (some: readonly string[]) => summariseErrors(this.spans, some);
    return { items: this.answers.ofEach("summary", ids, summarise, ({ jobs }) => jobs.length), hasMore };
  }

  /** `null` if no run here has it. */
  describeError = (id: string) => describeError(this.variants, this.spans, id);

  /** For each error, how it went in each job and branch that had it. */
  findCourses = (ids: readonly string[]) =>
    this.answers.ofEach(
      "courses",
      ids,
      (some) => findCourses(this.spans, some),
      (courses) => courses.reduce((sum, { hits }) => sum + COURSE_SIZE + hits, 0),
    );

  newestStart = () => newestStart(this.spans);

  /** For each error, in how many runs it is. */
  countRunsWithErrors = (ids: readonly string[]): number[] => [...countRunsWithErrors(this.spans, ids)];

  /** For each error, its runs: oldest first within each job and branch. */
  findRunsWithErrors = (ids: readonly string[]) => findRunsWithErrors(this.spans, ids);

  /** The tests that failed, or those of one kind: broken ones first, then the costliest. */
  rankTests = (slice: Slice, kind?: TestKind) => rankTests(this.spans, slice, kind);

  describeTest = (spellings: readonly TestCase[]) => describeTest(this.variants, this.spans, spellings);

  /** The tests that stopped running in this range, and have not run again by its end. Failing ones come first. */
  findStoppedTests = (spellings?: readonly TestCase[]) => findStoppedTests(this.spans, spellings);

  /** The runs in which an error or a test failed, newest first. */
  runsWith(subject: "error" | "test", id: string, slice: Slice, only?: "failed") {
    const found = failuresOf(this.spans, subject, id);
    return sliceOfRuns((only ? found.map(onlyCostly) : found).map(placesOf), slice);
  }

  countVariants = () => countByLabels(this.variants, this.spans);

  /** Newest first. */
  runsWithLabels = (labels: readonly (readonly [string, string])[], slice: Slice, only?: "failed") =>
    sliceOfRuns(placesWithLabels(this.variants, this.spans, labels, only === "failed"), slice);
}

/** These jobs in the range that was asked for, or else each in its own default window. During a large sync some may lag
 * behind, but never a job that is asked for alone, nor `exactJobId`. */
export async function loadHistory(
  { config, now }: Context,
  jobs: readonly SummarisedJob[],
  range: Range,
  exactJobId?: number,
): Promise<History> {
  const state = await findDerivedState();
  const rules = config.isBuiltIn ? (state.recorded ?? config) : config;
  const { variants } = rules;
  const isSyncing = state.syncs.some((sync) => (sync.syncingUntil ?? sync.lastSyncAt ?? 0) > now - AFTER_SYNC);
  const { series, isCurrent, answers } = await loadSeries(jobs, { variants, isSyncing, exactJobId });
  const spans: Span[] = [];
  jobs.forEach((job, index) => {
    const { from, to } = windowOf(job, range);
    for (const one of series[index]!)
      for (const { start, end } of finishedBy(one, placesIn(one, from, to), range.asOf))
        spans.push({ job, series: one, start, end });
  });
  // Two readers seldom ask about the same moment of the past.
  const memory = range.asOf === undefined ? answers : undefined;
  return new History(spans, variants, isCurrent && isSettled(state, rules, now), memory);
}

function isSettled({ recorded, isRegrouping, syncs }: DerivedState, rules: Rules, now: number): boolean {
  const filing = ({ aliases = {}, errors = [] }: Partial<Rules>) => JSON.stringify([aliases, errors]);
  const isStoring = syncs.some(({ syncingUntil, runsLeft }) => runsLeft > 0 && (syncingUntil ?? 0) > now);
  return !isStoring && !isRegrouping && filing(recorded ?? {}) === filing(rules);
}

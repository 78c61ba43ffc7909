import { groupBy } from "@/lib/base/collections";
import { MINUTE } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findDerivedState, type DerivedState, type Rules } from "@/lib/db/derived/state";
import type { Job } from "@/lib/db/jobs";
import type { TestCase } from "@/lib/db/test-results";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { TestKind } from "@/lib/domain/failure/test-history";
import type { JobHistory } from "@/lib/domain/run/history";
import { windowOf } from "@/lib/domain/run/window";
import type { VariantRule } from "@/lib/domain/run/variants";
import { Answers, type AnswerMemory } from "./answers";
import { finishedBy, NONE, placesIn, type Series, type Span } from "./columns";
import { findCourses, newestStart } from "./courses";
import { describeError, findRunsWithErrors, summariseErrors } from "./errors";
import { countRunsWithErrors, failuresOf, findCosts, findJobsWithErrors, onlyCostly, rankByCost } from "./failures";
import { loadSeries } from "./load";
import { historyRules } from "./make";
import { countedRuns, findShifts } from "./outcomes";
import { placesOf, sliceOfRuns } from "./run-lists";
import type { Slice } from "./slice";
import { historyOfJob } from "./runs";
import { findStoppedTests } from "./stopped-tests";
import { describeTest, findFailingTests, rankTests, sumTests } from "./tests";
import { countByLabels, placesWithLabels } from "./variants";
import { withoutGaps, type Gap } from "./without-outages";

export type { ErrorSummary, RunWithError } from "./errors";
export { historyRules, makeHistoryToStore } from "./make";
export type { Shift } from "./outcomes";
export type { RunOfJob } from "./run-lists";
export type { Slice, Sliced } from "./slice";
export type { Spread } from "./spread";
export type { StoppedTest } from "./stopped-tests";
export type { TestSummary } from "./tests";
export type { Variant, VariantCounts } from "./variants";

/** A sync stores its jobs' histories soon after it has ended. */
const AFTER_SYNC = MINUTE;

/** How much of a job's past is wanted: on each branch, the runs that led up to a moment. */
export interface Past {
  moment: number;
  /** At least this much time before the last counted run up to that moment, and at least this many runs. */
  length: number;
  runs: number;
}

/** What holds for a history whatever its range. */
interface Basis {
  variants: readonly VariantRule[];
  /** By job ID, the version that its history shows. During a large sync that may lag behind the job's own. */
  versions: ReadonlyMap<number, number | undefined>;
  rules: string;
  /** Only the clock tells a run that is running from one that is lost. */
  now: number;
  complete: boolean;
}

/** Some jobs' runs and failures in a range. Its queries read no runs from the database, and give plain objects. */
export class History {
  private readonly answers: Answers;
  private byJob: Map<number, Span[]> | undefined;

  constructor(
    private readonly spans: readonly Span[],
    private readonly basis: Basis,
    memory: AnswerMemory | undefined,
  ) {
    this.answers = new Answers(memory, spans);
  }

  /** `false` if runs are missing from it, or the config's aliases and error names do not yet hold for them all. */
  get complete(): boolean {
    return this.basis.complete;
  }

  private get variants() {
    return this.basis.variants;
  }

  private spansOf({ id }: Job): Span[] {
    return (this.byJob ??= groupBy(this.spans, ({ job }) => job.id)).get(id) ?? [];
  }

  /** A text that changes whenever the histories of these jobs do. */
  stampOf(jobs: readonly Job[]): string {
    return `${this.basis.rules} ${jobs.map(({ id }) => `${id}:${this.basis.versions.get(id)}`).join()}`;
  }

  /** One job as the judge takes it. */
  ofJob(job: Job, past?: Past): JobHistory {
    return historyOfJob(job, this.spansOf(job), this.basis.now, (series) => (past ? firstPlaceOf(series, past) : 0));
  }

  branchesOf = (job: Job): (string | null)[] => this.spansOf(job).map(({ series }) => series.branch);

  /** When the last of these jobs' runs that have a result was stored, or 0. */
  lastStoredAt(jobs: readonly Job[]): number {
    const spans = jobs.flatMap((job) => this.spansOf(job));
    return spans.reduce((last, { series }) => Math.max(last, series.lastStoredAt), 0);
  }

  /** By its ID, the ID of the newest name of each failing test that was renamed. */
  findRenamedTests(): Map<string, string> {
    const tests = this.spans.flatMap(({ series }) => [...series.tests.values()]);
    return new Map(tests.flatMap(({ id, newestId }) => (id === newestId ? [] : [[id, newestId]])));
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
    return new History(spans, this.basis, this.answers.memory);
  }

  /** Without the runs that each job had at some times. */
  without(gapsOf: (job: string) => readonly Gap[]): History {
    const spans = this.spans.map((span) => ({ ...span, series: withoutGaps(span.series, gapsOf(span.job.name)) }));
    return new History(spans, this.basis, this.answers.memory);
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
    return new History(spans, this.basis, this.answers.memory);
  }

  /** The IDs of the errors that failed any run here. */
  findErrorIds(): string[] {
    const { ids, failures } = this.findErrorCosts();
    return ids.filter((_, key) => failures[key]);
  }

  /** Of these jobs, those that have ever had one of these errors. */
  findJobsWithErrors = (jobs: readonly Job[], ids: readonly string[]): Job[] =>
    findJobsWithErrors(
      jobs.flatMap((job) => this.spansOf(job)),
      ids,
    );

  private findErrorCosts() {
    return this.answers.to(
      "costs",
      () => findCosts(this.spans, "error"),
      ({ failures }) => failures.length,
    );
  }

  /** The start and outcome of each job and branch's passed and failed runs, oldest first. */
  countedRuns = () => countedRuns(this.spans);

  findShifts = (now: number) => findShifts(this.spans, now);

  /** The failed runs that no test or log explains. */
  countUnexplainedRuns(): number {
    const { ids, failedRuns } = this.findErrorCosts();
    return failedRuns.reduce((sum, runs, key) => (isUnexplained(ids[key]!) ? sum + runs : sum), 0);
  }

  /** Costliest first. Failures that nothing explains are no error. */
  rankErrors(slice: Slice, isWanted: (id: string) => boolean = () => true) {
    const costs = this.findErrorCosts();
    const { items: ids, hasMore } = rankByCost(costs, slice, (key) =>
      !isUnexplained(costs.ids[key]!) && isWanted(costs.ids[key]!) ? 0 : NONE,
    );
    const summarise = (some: readonly string[]) => summariseErrors(this.spans, some);
    return { items: this.answers.ofEach("summary", ids, summarise, ({ jobs }) => jobs.length), hasMore };
  }

  /** `null` if no run here has it. */
  describeError = (id: string) => describeError(this.variants, this.spans, id);

  /** For each error, how it went in each job and branch that had it. */
  findCourses = (ids: readonly string[]) => findCourses(this.spans, ids);

  newestStart = () => newestStart(this.spans);

  /** For each error, in how many runs it is. */
  countRunsWithErrors = (ids: readonly string[]): number[] => [...countRunsWithErrors(this.spans, ids)];

  /** For each error, its runs: oldest first within each job and branch. */
  findRunsWithErrors = (ids: readonly string[]) => findRunsWithErrors(this.spans, ids);

  /** The tests that failed, or those of one kind: broken ones first, then the costliest. */
  rankTests = (slice: Slice, kind?: TestKind, isWanted?: (id: string) => boolean) =>
    rankTests(this.spans, slice, kind, isWanted);

  /** By ID, a spelling of each test that has ever failed in these jobs, or of those of them that are named. */
  findFailingTests = (ids?: readonly string[]) => findFailingTests(this.spans, ids);

  /** For each list of tests, how many of them failed, how often, and how many runs that cost. */
  sumTests = (lists: readonly (readonly string[])[]) => sumTests(this.spans, lists);

  describeTest = (spellings: readonly TestCase[]) => describeTest(this.variants, this.spans, spellings);

  /** The tests that stopped running in this range, and have not run again by its end. Failing ones come first. */
  findStoppedTests = (spellings?: readonly TestCase[]) => findStoppedTests(this.spans, spellings);

  /** The runs in which an error or a test failed, newest first. */
  runsWith(subject: "error" | "test", id: string, slice: Slice, only?: "failed") {
    const found = failuresOf(this.spans, subject, id);
    return sliceOfRuns((only ? onlyCostly(found) : found).map(placesOf), slice);
  }

  countVariants = () => countByLabels(this.variants, this.spans);

  /** Newest first. */
  runsWithLabels = (labels: readonly (readonly [string, string])[], slice: Slice, only?: "failed") =>
    sliceOfRuns(placesWithLabels(this.variants, this.spans, labels, only === "failed"), slice);
}

/** These jobs in the range that was asked for, or else each in its own default window. During a large sync some may lag
 * behind, but never a job that is asked for alone, nor one of `exactJobIds`. */
export async function loadHistory(
  { config, now }: Context,
  jobs: readonly Job[],
  range: Range,
  exactJobIds: readonly number[] = [],
): Promise<History> {
  const state = await findDerivedState();
  const rules = config.isBuiltIn ? (state.recorded ?? config) : config;
  const { variants } = rules;
  const isSyncing = state.syncs.some((sync) => (sync.syncingUntil ?? sync.lastSyncAt ?? 0) > now - AFTER_SYNC);
  const { held, isCurrent, answers } = await loadSeries(jobs, { variants, isSyncing, exactJobIds });
  const spans: Span[] = [];
  jobs.forEach((job, index) => {
    const { from, to } = windowOf(job, range);
    for (const one of held[index]?.series ?? [])
      for (const { start, end } of finishedBy(one, placesIn(one, from, to), range.asOf))
        spans.push({ job, series: one, start, end });
  });
  // Two readers seldom ask about the same moment of the past.
  const memory = range.asOf === undefined ? answers : undefined;
  const basis: Basis = {
    variants,
    versions: new Map(jobs.map(({ id }, index) => [id, held[index]?.version])),
    rules: historyRules(variants),
    now: Math.min(now, range.asOf ?? now),
    complete: isCurrent && isSettled(state, rules, now),
  };
  return new History(spans, basis, memory);
}

function firstPlaceOf(series: Series, { moment, length, runs }: Past): number {
  const end = placesIn(series, moment).start;
  const nearest = Math.max(series.outcomes.lastIndexOf("p", end - 1), series.outcomes.lastIndexOf("f", end - 1));
  return Math.min(end - runs, placesIn(series, Math.min(moment, series.at[nearest] ?? moment) - length).start);
}

function isSettled({ recorded, isRegrouping, syncs }: DerivedState, rules: Rules, now: number): boolean {
  const filing = ({ aliases = {}, errors = [] }: Partial<Rules>) => JSON.stringify([aliases, errors]);
  const isStoring = syncs.some(({ syncingUntil, runsLeft }) => runsLeft > 0 && (syncingUntil ?? 0) > now);
  return !isStoring && !isRegrouping && filing(recorded ?? {}) === filing(rules);
}

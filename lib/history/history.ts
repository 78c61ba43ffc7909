import { groupBy, joined } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Job } from "@/lib/db/jobs";
import type { TestCase } from "@/lib/db/test-results";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { TestKind } from "@/lib/domain/failure/test-history";
import type { JobHistory } from "@/lib/domain/run/history";
import type { PullName } from "@/lib/domain/run/pull";
import type { VariantRule } from "@/lib/domain/run/variants";
import { Answers, type AnswerMemory } from "./answers";
import { partsAround, placesOfPart, stampOfParts, type RangeFinder } from "./around-error";
import { finishedBy, spanIn, type Span, type Subject } from "./columns";
import { onlyCostly, rankByCost } from "./costs";
import { findInSeries, newestStart } from "./error-in-series";
import { countHitsByDay, describeError, findFirstHits, findHits, findRunsWithErrors, summariseErrors } from "./errors";
import type { Days, ErrorSummary } from "./errors";
import { countRunsWith, failuresOf, findJobsWithErrors } from "./failures";
import { countedRuns, findShifts } from "./outcomes";
import { withEvidenceAsOf } from "./past-evidence";
import { sliceOfRuns } from "./run-lists";
import { historyOfJob, historyOfPlaces, type Past } from "./runs";
import { sliceOfWanted, type Slice } from "./slice";
import { findStoppedTests } from "./stopped-tests";
import { describeTest, findBrokenKinds, findFailingTests, orderTests, summariseTests, sumTests } from "./tests";
import { countByLabels, placesWithLabels } from "./variants";
import { joinParts, withoutGaps, type Gap } from "./without-outages";

/** What holds for a history whatever its range. */
export interface Basis {
  jobs: readonly Job[];
  variants: readonly VariantRule[];
  /** For each job, the version that its history shows. During a large sync that may lag behind the job's own. */
  versions: readonly number[];
  rules: string;
  /** Only the clock tells a run that is running from one that is lost. */
  now: number;
  /** The past time that is shown. Its series go on past it, but its answers must not. */
  asOf: number | undefined;
  complete: boolean;
  lagsAt: string | null;
}

/** Some jobs' runs and failures in a range. Its queries read no runs from the database, and give plain objects. */
export class History {
  private readonly answers: Answers;
  private byJob: Map<number, Span[]> | undefined;
  private versions: Map<number, number> | undefined;
  private wholeStamp: string | undefined;
  private newestAt: number | undefined;
  private joined: Span[] | undefined;

  constructor(
    private readonly spans: readonly Span[],
    private readonly basis: Basis,
    memory: AnswerMemory | undefined,
    /** The history that this one was narrowed from. */
    private readonly wider?: History,
    /** The same with the runs that were left out of this one's figures. */
    private readonly uncut?: History,
  ) {
    this.answers = new Answers(memory, spans);
  }

  /** `false` if runs are missing from it, or the config's aliases and error names do not yet hold for them all. */
  get complete(): boolean {
    return this.basis.complete;
  }

  /** While it lags behind a large sync, this names the last time that histories and answers were stored. */
  get lagsAt(): string | null {
    return this.basis.lagsAt;
  }

  get jobs(): readonly Job[] {
    return this.basis.jobs;
  }

  private get variants() {
    return this.basis.variants;
  }

  /** The runs of its series that were known at its time, whatever the range. */
  private get known(): Span[] {
    // The parts of one series lie next to each other.
    const firsts = this.spans.filter(({ series }, index) => series !== this.spans[index - 1]?.series);
    return joined(firsts.map(({ job, series }) => finishedBy(job, series, this.basis.asOf)));
  }

  /** A test's kind follows from its series as a whole, which a view of the past divides around unfinished runs. */
  private get undivided(): readonly Span[] {
    const { asOf } = this.basis;
    return asOf === undefined ? this.spans : (this.joined ??= joinParts(withEvidenceAsOf(this.spans, asOf)));
  }

  /** A job with the count and the newest of its runs here. */
  withItsRuns(job: Job): Job {
    const spans = this.spansOf(job);
    const runCount = spans.reduce((sum, { start, end }) => sum + end - start, 0);
    return { ...job, runCount, newestAt: runCount > 0 ? newestStart(spans) : null };
  }

  private spansOf({ id }: Job): Span[] {
    return (this.byJob ??= groupBy(this.spans, ({ job }) => job.id)).get(id) ?? [];
  }

  /** A text that changes whenever the histories of these jobs do. */
  stampOf(jobs: readonly Job[]): string {
    const versions = (this.versions ??= new Map(this.jobs.map(({ id }, index) => [id, this.basis.versions[index]!])));
    return `${this.basis.rules} ${jobs.map(({ id }) => `${id}:${versions.get(id)}`).join()}`;
  }

  /** The same for all its jobs, as a hash. */
  get stamp(): string {
    return (this.wholeStamp ??= shortHash([this.basis.rules, this.jobs.map(({ id }) => id), this.basis.versions]));
  }

  /** For what follows from these runs and `question` alone, and is asked on every request. */
  remember = <Item>(question: string, find: () => Promise<Item[]>): Promise<Item[]> =>
    this.answers.inTime(question, find, ({ length }) => 10 * length);

  /** One job as the judge takes it. */
  ofJob = (job: Job, past?: Past): JobHistory => historyOfJob(job, this.spansOf(job), this.basis.now, past);

  private partsAround(id: string, rangeOf: RangeFinder) {
    return partsAround(failuresOf(this.spans, "error", id), (job) => this.spansOf(job), rangeOf);
  }

  /** Of each job that has had an error: the runs that had it, and all its runs in a range that holds one. */
  aroundError = (id: string, rangeOf: RangeFinder): JobHistory[] =>
    this.partsAround(id, rangeOf).map(([job, parts]) => historyOfPlaces(job, parts.map(placesOfPart), this.basis.now));

  /** A text that changes with those runs, and with no others. `rangeName` tells `rangeOf` from any other. */
  stampAroundError(id: string, rangeOf: RangeFinder, rangeName: string): string {
    const find = () => stampOfParts(this.partsAround(id, rangeOf).flatMap(([, parts]) => parts));
    return this.answers.to(`around ${id} ${rangeName}`, find, () => 0);
  }

  branchesOf = (job: Job): (string | null)[] => this.spansOf(job).map(({ series }) => series.branch);

  /** When the last of these jobs' runs that have a result was stored, or 0. */
  lastStoredAt(jobs: readonly Job[]): number {
    const spans = jobs.flatMap((job) => this.spansOf(job));
    return spans.reduce((last, { series }) => Math.max(last, series.lastStoredAt), 0);
  }

  /** By its ID, the ID of the newest name of each failing test that was renamed. */
  findRenamedTests(): Map<string, string> {
    const tests = this.spans.flatMap(({ series }) => series.tests);
    return new Map(tests.flatMap(({ id, newestId }) => (id === newestId ? [] : [[id, newestId]])));
  }

  get synthetic(): boolean {
    return this.spans.some(({ job }) => job.synthetic);
  }

  /** Some jobs and branches from a time on. The other runs then count only towards when an error first failed. */
  narrowedTo(from: number, isCounted: (job: string, branch: string | null) => boolean): History {
    const spans = this.spans
      .filter(({ job, series }) => isCounted(job.name, series.branch))
      .map((span) => spanIn(span, from));
    return new History(spans, this.basis, this.answers.memory, this.wider ?? this);
  }

  /** Without the runs that each job had at some times. They count only towards when an error was seen. */
  without(gapsOf: (job: string) => readonly Gap[]): History {
    const spans = this.spans.map((span) => ({ ...span, series: withoutGaps(span.series, gapsOf(span.job.name)) }));
    return new History(spans, this.basis, this.answers.memory, this.wider ?? this, this);
  }

  /** Where an error's or a test's figures come from. One that failed only in outages keeps the runs that were left out. */
  showing = (id: string, subject: Subject = "error"): History =>
    this.uncut && this.outageRunsOf(id, subject).counted ? this.uncut : this;

  /** How many of the runs that were left out had it, and whether its figures count them after all. */
  outageRunsOf(id: string, subject: Subject): { runs: number; counted: boolean } {
    if (!this.uncut) return { runs: 0, counted: false };
    const countIn = ({ spans }: History) => countRunsWith(spans, subject, [id])[0]!;
    const [kept, all] = [countIn(this), countIn(this.uncut)];
    return { runs: all - kept, counted: kept === 0 && all > 0 };
  }

  /** Each error's figures as `showing` gives them, with its first and last sighting in any run. `null` if it has none. */
  summariseShown(ids: readonly string[]) {
    const counted = this.summariseErrors(ids);
    const withOutages = this.uncut?.summariseErrors(ids);
    return (
      withOutages?.map(
        (seen, index) => seen && { ...(counted[index] ?? seen), firstAt: seen.firstAt, lastAt: seen.lastAt },
      ) ?? counted
    );
  }

  /** The costliest of some errors that must be shown. The outages' own come last. */
  rankShown(limit: number, ids: ReadonlySet<string>): ErrorSummary[] {
    const { items } = this.rankErrors({ offset: 0, limit }, (id) => ids.has(id));
    const rest = { offset: 0, limit: limit - items.length };
    const own = this.uncut?.rankErrors(rest, (id) => ids.has(id) && this.showing(id) !== this).items ?? [];
    return [...items, ...own.map((error) => ({ ...error, isOutagesOwn: true }))];
  }

  /** The IDs of the errors that failed any run here. */
  findErrorIds(): string[] {
    return this.rankedByCost("error").map(({ id }) => id);
  }

  /** For each error, the jobs that have ever had it. */
  findJobsOfErrors = (ids: readonly string[]): Job[][] => findJobsWithErrors(this.spans, ids);

  /** Of these jobs, those that have ever had one of these errors. */
  findJobsWithErrors(jobs: readonly Job[], ids: readonly string[]): Job[] {
    const found = new Set(this.findJobsOfErrors(ids).flatMap((own) => own.map(({ id }) => id)));
    return jobs.filter(({ id }) => found.has(id));
  }

  private rankedByCost(subject: "error" | "test") {
    return this.answers.to(`${subject} costs`, () => rankByCost(this.spans, subject), lengthOf);
  }

  /** The start and outcome of each job and branch's passed and failed runs, oldest first. */
  countedRuns = () => countedRuns(this.spans);

  findShifts = (gapsOf: (job: string) => readonly Gap[]) => findShifts(this.spans, this.known, this.basis.now, gapsOf);

  /** The failed runs that no test or log explains. */
  countUnexplainedRuns(): number {
    return this.rankedByCost("error").reduce(
      (sum, { id, failedRuns }) => sum + (isUnexplained(id) ? failedRuns : 0),
      0,
    );
  }

  /** Costliest first. Failures that nothing explains are no error. */
  rankErrors(slice: Slice, isWanted: (id: string) => boolean = () => true) {
    const { items, hasMore } = sliceOfWanted(
      this.rankedByCost("error"),
      slice,
      ({ id }) => !isUnexplained(id) && isWanted(id),
    );
    const ids = items.map(({ id }) => id);
    const firsts = this.findFirstHitsEver(ids);
    return { items: this.summariseShown(ids).map((one, index) => ({ ...one!, firstEverAt: firsts[index]! })), hasMore };
  }

  /** `null` for one that no run here has. */
  summariseErrors = (ids: readonly string[]) =>
    this.answers.ofEach(
      "summary",
      ids,
      (some) => summariseErrors(this.spans, some),
      (summary) => summary?.jobs.length ?? 0,
    );

  /** When each error first failed a run, in this range or before it. */
  findFirstHitsEver = (ids: readonly string[]): number[] => (this.wider ?? this).findFirstHits(ids);

  private findFirstHits(ids: readonly string[]): number[] {
    return this.answers.ofEach(
      "first",
      ids,
      (some) => findFirstHits(this.spans, some),
      () => 0,
    );
  }

  /** `null` if no run here has it. */
  describeError = (id: string) =>
    this.answers.to(
      `error ${id} ${JSON.stringify(this.variants.map(({ job, otherwise }) => [job?.source, otherwise]))}`,
      () => describeError(this.variants, this.spans, this.known, id),
      (found) => (found ? 4 * (found.spread.byJob.length + found.spread.pulls.length + found.tests.length) : 0),
    );

  /** For each error, how it went in each job and branch that had it. */
  findInSeries = (ids: readonly string[]) => findInSeries(this.spans, ids);

  newestStart = (): number => (this.newestAt ??= newestStart(this.spans));

  /** For each error, in how many runs it is. */
  countRunsWithErrors = (ids: readonly string[]): number[] =>
    this.answers.ofEach(
      "runs",
      ids,
      (some) => countRunsWith(this.spans, "error", some),
      () => 0,
    );

  /** For each error, when each job and branch had it. The runs that may have tested a given PR are left out. */
  findHits = (ids: readonly string[], without?: PullName) => findHits(this.spans, ids, without);

  countHitsByDay = (errors: readonly Pick<ErrorSummary, "id" | "jobs">[], days: Days) =>
    countHitsByDay(this.spans, errors, days);

  /** For each error, its runs: oldest first within each job and branch. */
  findRunsWithErrors = (ids: readonly string[]) => findRunsWithErrors(this.spans, ids);

  /** The tests that failed, or those of one kind: broken ones first, then the costliest. */
  async rankTests(slice: Slice, kind?: TestKind, isWanted: (id: string) => boolean = () => true) {
    const broken = await this.answers.inTime(
      "broken",
      () => findBrokenKinds(this.undivided),
      ({ size }) => size,
    );
    const ordered = orderTests(this.undivided, this.rankedByCost("test"), broken, kind);
    const { items: ids, hasMore } = sliceOfWanted(ordered, slice, isWanted);
    return { items: (await summariseTests(this.undivided, ids)).filter((summary) => summary !== null), hasMore };
  }

  /** By ID, a spelling of each test that has ever failed in these jobs. */
  findFailingTests = () => findFailingTests(this.spans);

  /** For each list of tests, how many of them failed, how often, and how many runs that cost. */
  sumTests = (lists: readonly (readonly string[])[]) => sumTests(this.spans, lists);

  describeTest = (spellings: readonly TestCase[]) => describeTest(this.variants, this.undivided, spellings);

  /** The tests that stopped running in this range, and have not run again by its end. Failing ones come first. */
  findStoppedTests = (spellings?: readonly TestCase[]) =>
    spellings ? findStoppedTests(this.spans, spellings) : this.remember("stopped", () => findStoppedTests(this.spans));

  /** The runs in which an error or a test failed, newest first. */
  runsWith(subject: "error" | "test", id: string, slice: Slice, only?: "failed") {
    const found = failuresOf(this.spans, subject, id);
    return sliceOfRuns(only ? onlyCostly(found) : found, slice);
  }

  countVariants = () => countByLabels(this.variants, this.spans);

  /** Newest first. */
  runsWithLabels = (labels: readonly (readonly [string, string])[], slice: Slice, only?: "failed") =>
    sliceOfRuns(
      placesWithLabels(this.variants, this.spans, labels, only === "failed", slice.offset + slice.limit + 1),
      slice,
    );
}

const lengthOf = ({ length }: readonly unknown[]) => length;

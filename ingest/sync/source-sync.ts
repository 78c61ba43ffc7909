import pMap from "p-map";
import type { Config } from "@/lib/config";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import { groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/problem";
import { RULES_VERSION, type RunRecord } from "@/lib/domain/run/run-record";
import { HOUR } from "@/lib/base/time";
import { threadedReader } from "../parse/junit-threads";
import { isBucketUrl, type FoundRun } from "../sources/bucket";
import { isSlowFault } from "../sources/remote/http";
import type { Intake, SyncMemory } from "../sources/source";
import { countRunsBehind, findKnownRuns, findRunPaths, findRunsToVisit, type KnownRun } from "../store/known-runs";
import { moveRuns, type Move } from "../store/move-runs";
import { RunWriter } from "../store/run-writer";
import type { SaveResult } from "../store/save-runs";
import { findListings, markExpired, markSettled, saveListings, type Progress } from "../store/sync-state";
import { isSettled, listRun, readRun, type ReadOptions } from "./read-run";
import { inReadingOrder } from "./reading-order";
import { linkToRun } from "./run-link";

const RUNS_AT_ONCE = 32;
/** Past so many failures in a row, the job or the whole source is down, and the rest can wait for the next sync. */
const GIVE_UP_ON_JOB = 16;
const GIVE_UP_ON_SOURCE = 96;
/** A run starts a little after the time in its ID, once its pod has been scheduled and has cloned. */
const START_DELAY = 2 * HOUR;

export interface SourceSyncOptions extends ReadOptions {
  full: boolean;
  configuredBuckets: readonly string[];
  /** Once it is aborted, `take` stores what it has read and throws, so nothing is recorded as covered. */
  signal: AbortSignal;
  onWarning(warning: string): void;
}

const keyOf = ({ bucket, buildId }: FoundRun) => `${bucket.url} ${buildId}`;

class JobState {
  readonly seen = new Set<string>();
  /** Its stored runs before this build ID were counted without being listed. */
  cursor = "";
  error: string | null = null;
  readonly notStored = new Set<string>();
  failuresInARow = 0;
  hasPassed = false;
  /** The highest counted-up ID known to be older than `since`. */
  tooOldFrom = "";
}

/** Takes the runs found in one source into the database, and keeps the score. */
export class SourceSync implements Intake, Progress {
  readonly memory: SyncMemory = { findListings, saveListings, findRunsToVisit, countRunsBehind, findRunPaths };
  runsDone = 0;
  runsFound = 0;
  silentSince: Date | null = null;
  readonly counts: Record<SaveResult | "failed", number> = { added: 0, updated: 0, unchanged: 0, failed: 0 };
  readonly jobs = new Map<string, JobState>();
  private failuresInARow = 0;
  private lastFailure: unknown;
  private readonly settled: number[] = [];
  private readonly expired: number[] = [];
  private readonly reader = threadedReader();
  private readonly writer: RunWriter;

  constructor(
    private readonly config: Config,
    readonly options: SourceSyncOptions,
  ) {
    this.writer = new RunWriter(config, (record, result) => this.noteWritten(record, result));
  }

  private job(name: string): JobState {
    if (!this.jobs.has(name)) this.jobs.set(name, new JobState());
    return this.jobs.get(name)!;
  }

  noteListed(job: string, { cursor, runs } = { cursor: "", runs: 0 }): void {
    this.job(job).cursor = cursor;
    this.counts.unchanged += runs;
  }

  noteUnlisted(job: string, error: unknown): void {
    if (this.options.signal.aborted) return;
    this.job(job).error ??= `Its runs could not be listed. ${messageOf(error)}`;
  }

  hasFailed(job: string): boolean {
    return Boolean(this.jobs.get(job)?.error);
  }

  wasNotStored({ job, buildId }: FoundRun): boolean {
    return this.job(job).notStored.has(buildId);
  }

  /** Reads whichever of these runs are new or may have changed, starting with those that pages need first. */
  async take(found: readonly FoundRun[]): Promise<void> {
    const { signal } = this.options;
    signal.throwIfAborted();
    const due: { run: FoundRun; known?: KnownRun }[] = [];
    const moves: Move[] = [];
    for (const [job, runs] of groupBy(found, (run) => run.job)) {
      const { seen, cursor } = this.job(job);
      const stored = await findKnownRuns(job, runs);
      for (const run of runs) {
        const known = stored.get(run.buildId);
        const isTooOld = (timeOfBuildId(run.buildId) ?? Infinity) + START_DELAY < (this.sinceFor(known) ?? 0);
        if (known && !seen.has(keyOf(run))) moves.push(...this.moveOf(run, known));
        if (isTooOld || seen.has(keyOf(run))) continue;
        seen.add(keyOf(run));
        if (this.mayHaveChanged(run, known)) due.push({ run, known });
        else if (run.buildId >= cursor || known?.bucket !== run.bucket.url) this.counts.unchanged++;
      }
    }
    await moveRuns(moves);
    this.runsFound += due.length;

    const visitAll = async (runs: typeof due) => {
      const failures: ((typeof due)[number] & { error: unknown })[] = [];
      const visit = (entry: (typeof due)[number]) =>
        this.visit(entry.run, entry.known).catch((error: unknown) => failures.push({ ...entry, error }));
      await pMap(runs, visit, { concurrency: RUNS_AT_ONCE });
      return failures;
    };
    const { pressing, older } = inReadingOrder(due, this.config);
    let failures = await visitAll(pressing);
    // The board says since when a job has been failing, so a job that has shown no pass yet is read further first.
    older.sort((a, b) => Number(this.job(a.run.job).hasPassed) - Number(this.job(b.run.job).hasPassed));
    failures = failures.concat(await visitAll(older));
    // A few failures are bad luck, or files replaced between the listing and the download. A time-out is not worth
    // waiting for again.
    const slow = failures.filter(({ error }) => isSlowFault(error));
    if (failures.length < GIVE_UP_ON_JOB)
      failures = [...slow, ...(await visitAll(failures.filter((failure) => !slow.includes(failure))))];
    const wasStopped = signal.aborted && failures.length > 0;
    if (!wasStopped) for (const { run, error } of failures) this.noteFailed(run, error);
    await this.writer.flush();
    await markSettled(this.settled.splice(0));
    await markExpired(this.expired.splice(0));
    if (wasStopped) throw signal.reason;
  }

  /** A run that was stored while running must get its result, however far `since` has moved on. */
  private sinceFor(known: KnownRun | undefined): number | undefined {
    return known?.needsVisit ? undefined : this.options.since;
  }

  /** A run that turns up in another bucket has moved there, unless the config still follows its old one too. */
  private moveOf({ bucket, location }: FoundRun, known: KnownRun): Move[] {
    const from = known.bucket ?? "";
    const hasMoved = from !== bucket.url && isBucketUrl(from) && isBucketUrl(bucket.url);
    const path = typeof location === "string" ? location : known.path;
    if (!hasMoved || this.options.configuredBuckets.includes(from) || path === null || path !== known.path) return [];
    return [
      { id: known.id, bucket: bucket.url, path, relink: (url) => linkToRun(bucket, path, this.options.deck, url) },
    ];
  }

  private mayHaveChanged({ bucket }: FoundRun, known: KnownRun | undefined): boolean {
    if (!known || this.options.full || known.origin !== "bucket" || known.needsVisit) return true;
    return bucket.isCheapToRevisit && known.bucket === bucket.url;
  }

  private async visit(found: FoundRun, known: KnownRun | undefined): Promise<void> {
    this.options.signal.throwIfAborted();
    const job = this.job(found.job);
    if (job.failuresInARow >= GIVE_UP_ON_JOB || this.failuresInARow >= GIVE_UP_ON_SOURCE) {
      throw new Error(`It was not tried, after too many failures in a row. The last: ${messageOf(this.lastFailure)}`);
    }
    const isCountedUp = timeOfBuildId(found.buildId) === null;
    const since = this.sinceFor(known);
    if (since && isCountedUp && compareBuildIds(found.buildId, job.tooOldFrom) < 0) return void this.runsDone++;
    try {
      const run = await listRun(found);
      const isGone = run.files.length === 0;
      const isSame =
        known?.fingerprint === run.fingerprint && known.rulesVersion >= RULES_VERSION && !this.options.full;
      const record = isGone || isSame ? null : await readRun(run, { ...this.options, since }, this.reader);
      job.hasPassed ||= record?.result === "passed";
      if (record) return await this.writer.add(record);
      if (isGone && known?.path !== run.path) {
        // A broken alias must not hide the run from a search of its PR.
        job.seen.delete(keyOf(found));
      } else if (known) {
        if (isGone && known.bucket === found.bucket.url) this.expired.push(known.id);
        else if (isSame && !known.settled && isSettled(known, run.listedAt)) this.settled.push(known.id);
        this.counts.unchanged++;
      } else if (isCountedUp && compareBuildIds(found.buildId, job.tooOldFrom) > 0) {
        job.tooOldFrom = found.buildId;
      }
      this.runsDone++;
      job.failuresInARow = this.failuresInARow = 0;
    } catch (error) {
      job.failuresInARow++;
      this.failuresInARow++;
      this.lastFailure = error;
      throw error;
    }
  }

  private noteWritten(record: RunRecord, result: SaveResult | Error): void {
    if (result instanceof Error) {
      this.failuresInARow++;
      this.lastFailure = result;
      return this.noteFailed(record, result);
    }
    this.runsDone++;
    this.counts[result]++;
    this.job(record.job).failuresInARow = this.failuresInARow = 0;
    if (result === "unchanged") return;
    for (const warning of record.warnings) this.options.onWarning(`${record.job} build ${record.buildId}: ${warning}`);
  }

  private noteFailed({ job, buildId }: { job: string; buildId: string }, error: unknown): void {
    this.runsDone++;
    this.counts.failed++;
    this.job(job).notStored.add(buildId);
    this.job(job).error ??= `Build ${buildId} was not stored. ${messageOf(error)} The next sync tries it again.`;
  }
}

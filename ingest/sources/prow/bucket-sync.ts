import pMap from "p-map";
import { compareBuildIds, timeOfBuildId } from "@/lib/domain/run/build-id";
import { groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/problem";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { HOUR } from "@/lib/base/time";
import { threadedReader } from "../../parse/junit-threads";
import { isBucketUrl, type FoundRun } from "../bucket";
import { isSlowFault } from "../remote/http";
import type { Intake } from "../source";
import type { BucketIntake, SyncMemory } from "./lister";
import { countRunsBehind, findKnownRuns, findRunPaths, findRunsToVisit, type KnownRun } from "../../store/known-runs";
import { moveRuns, type Move } from "../../store/move-runs";
import { findListings, markExpired, markSettled, saveListings } from "../../store/sync-state";
import { isSettled, listRun, readRun, type ReadOptions } from "./read-run";
import { inReadingOrder } from "./reading-order";
import { linkToRun } from "./run-link";

const RUNS_AT_ONCE = 32;
/** Past so many failures in a row, the job or the whole source is down, and the rest can wait for the next sync. */
const GIVE_UP_ON_JOB = 16;
const GIVE_UP_ON_SOURCE = 96;
/** A run starts a little after the time in its ID, once its pod has been scheduled and has cloned. */
const START_DELAY = 2 * HOUR;

interface BucketSyncOptions extends ReadOptions {
  full: boolean;
  configuredBuckets: readonly string[];
  /** Once it is aborted, `take` stores what it has read and throws, so nothing is recorded as covered. */
  signal: AbortSignal;
}

const keyOf = ({ bucket, buildId }: FoundRun) => `${bucket.url} ${buildId}`;

class JobState {
  readonly seen = new Set<string>();
  /** Its stored runs before this build ID were counted without being listed. */
  cursor = "";
  failuresInARow = 0;
  hasPassed = false;
  /** The highest counted-up ID known to be older than `since`. */
  tooOldFrom = "";
}

/** Decides which of the runs found in a bucket to read, and reads them. */
export class BucketSync implements BucketIntake {
  readonly memory: SyncMemory = { findListings, saveListings, findRunsToVisit, countRunsBehind, findRunPaths };
  private readonly jobs = new Map<string, JobState>();
  private failuresInARow = 0;
  private lastFailure: unknown;
  private readonly settled: number[] = [];
  private readonly expired: number[] = [];
  private readonly reader = threadedReader();

  constructor(
    private readonly intake: Intake,
    readonly options: BucketSyncOptions,
  ) {
    intake.onWritten = ({ job }, result) => {
      if (!(result instanceof Error)) return void (this.job(job).failuresInARow = this.failuresInARow = 0);
      this.failuresInARow++;
      this.lastFailure = result;
    };
  }

  private job(name: string): JobState {
    this.intake.job(name);
    if (!this.jobs.has(name)) this.jobs.set(name, new JobState());
    return this.jobs.get(name)!;
  }

  noteListed(job: string, { cursor, runs } = { cursor: "", runs: 0 }): void {
    this.job(job).cursor = cursor;
    this.intake.counts.unchanged += runs;
  }

  noteUnlisted(job: string, error: unknown): void {
    if (this.options.signal.aborted) return;
    this.intake.job(job).error ??= `Its runs could not be listed. ${messageOf(error)}`;
  }

  hasFailed(job: string): boolean {
    return Boolean(this.intake.jobs.get(job)?.error);
  }

  wasNotStored({ job, buildId }: FoundRun): boolean {
    return this.intake.job(job).notStored.has(buildId);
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
        else if (run.buildId >= cursor || known?.bucket !== run.bucket.url) this.intake.counts.unchanged++;
      }
    }
    await moveRuns(moves);
    this.intake.runsFound += due.length;

    const visitAll = async (runs: typeof due) => {
      const failures: ((typeof due)[number] & { error: unknown })[] = [];
      const visit = (entry: (typeof due)[number]) =>
        this.visit(entry.run, entry.known).catch((error: unknown) => failures.push({ ...entry, error }));
      await pMap(runs, visit, { concurrency: RUNS_AT_ONCE });
      return failures;
    };
    const { pressing, older } = inReadingOrder(due, this.intake.config);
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
    if (!wasStopped) for (const { run, error } of failures) this.intake.noteFailed(run, error);
    await this.intake.flush();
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
    if (since && isCountedUp && compareBuildIds(found.buildId, job.tooOldFrom) < 0) return void this.intake.runsDone++;
    try {
      const run = await listRun(found);
      const isGone = run.files.length === 0;
      const isSame =
        known?.fingerprint === run.fingerprint && known.rulesVersion >= RULES_VERSION && !this.options.full;
      const record = isGone || isSame ? null : await readRun(run, { ...this.options, since }, this.reader);
      job.hasPassed ||= record?.result === "passed";
      if (record) return await this.intake.store(record);
      if (isGone && known?.path !== run.path) {
        // A broken alias must not hide the run from a search of its PR.
        job.seen.delete(keyOf(found));
      } else if (known) {
        if (isGone && known.bucket === found.bucket.url) this.expired.push(known.id);
        else if (isSame && !known.settled && isSettled(known, run.listedAt)) this.settled.push(known.id);
        this.intake.counts.unchanged++;
      } else if (isCountedUp && compareBuildIds(found.buildId, job.tooOldFrom) > 0) {
        job.tooOldFrom = found.buildId;
      }
      this.intake.runsDone++;
      job.failuresInARow = this.failuresInARow = 0;
    } catch (error) {
      job.failuresInARow++;
      this.failuresInARow++;
      this.lastFailure = error;
      throw error;
    }
  }
}

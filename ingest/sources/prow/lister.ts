import type { JobType } from "@/lib/domain/run/run";
import type { Bucket, FoundRun } from "../bucket";
import type { Selection } from "../source";

/** A place that holds Prow's runs. It lists them, and each run that it finds is read through its `bucket`. */
export interface Lister {
  /** The Deck that its address names, if it was given as a link. */
  readonly deck?: string;
  /** Hands every selected run that may be new to `intake`, in as many batches as suits the source. */
  findRuns(selection: Selection, intake: BucketIntake): Promise<void>;
  /** How to list each job by itself, so that workers can share the bulk of the runs. It may leave runs out, but never
   * has one that `findRuns` would not. */
  listJobs(selection: Selection, intake: BucketIntake): Promise<Map<string, () => Promise<FoundRun[]>>>;
  /** The bucket of a run that another process found in this source. */
  reopen(bucket: Pick<Bucket, "url" | "name">): Promise<Bucket>;
  /** The config of a source that keeps following the jobs shown here, though this one may name a single run or PR. */
  propose(jobs?: string[]): Promise<{ url: string; deck?: string; jobs?: string[] }>;
}

/** The sync, as a lister sees it. */
export interface BucketIntake {
  readonly options: { full: boolean; since?: number };
  readonly memory: SyncMemory;
  /** Reads and stores whichever of the runs are new or may have changed. */
  take(runs: readonly FoundRun[]): Promise<void>;
  /** `passedOver` is for a listing that skipped older runs: where it started, and how many are stored and settled. */
  noteListed(job: string, passedOver?: { cursor: string; runs: number }): void;
  noteUnlisted(job: string, error: unknown): void;
  /** Whether the listing of a job, or any of its runs, has failed in this sync. */
  hasFailed(job: string): boolean;
  wasNotStored(run: FoundRun): boolean;
}

/** A job whose runs since some time are all stored, so that its next listing may start at `cursor`. */
export interface CompleteListing {
  job: string;
  since: Date | null;
  cursor: string | null;
}

/** A listing of one job's runs in a bucket that starts at `cursor`. */
export interface PartialListing {
  scope: string;
  bucket: string;
  job: string;
  cursor: string;
  since?: number;
}

export interface RunToVisit {
  /** As its bucket names it. */
  job: string;
  buildId: string;
  path: string;
  at: number;
  type: JobType | null;
}

/** What earlier syncs learnt, which spares a source most of its requests. */
export interface SyncMemory {
  findListings(scope: string): Promise<Map<string, CompleteListing>>;
  /** Replaces the listings of `jobs`. */
  saveListings(scope: string, jobs: readonly string[], listings: readonly CompleteListing[]): Promise<void>;
  /** The stored runs that may still change. */
  findRunsToVisit(bucket: string): Promise<RunToVisit[]>;
  countRunsBehind(listing: PartialListing): Promise<number>;
  findRunPaths(job: string): Promise<string[]>;
}

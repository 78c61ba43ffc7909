import type { Config, SourceConfig } from "@/lib/config";
import type { RunRecord } from "@/lib/domain/run/run-record";
import type { PullName } from "@/lib/domain/run/pull";
import type { Examination } from "../doctor/examination";
import type { SaveResult } from "../store/save-runs";
import type { HttpOptions } from "./remote/http";

/** A CI system. It gives `null` for a link that is not one of its own, and fetches nothing. */
export type SourceKind = (link: string, configured: readonly SourceConfig[]) => Source | null;

/** A place that holds runs. It lists what is new, and reads each run into a `RunRecord`. */
export interface Source {
  /** The bucket, directory or project that it lies in, by which two addresses can be told to share their settings. */
  readonly home: string;
  /** What to say if a sync finds no job at all. */
  readonly ifEmpty: string;
  /** Prepares one sync. Nothing is read yet. */
  open(entry: SourceConfig, intake: Intake, http: HttpOptions): SourceReader;
  /** The config of a source that keeps following the jobs shown here, though this one may name a single run or PR. */
  propose(wanted: { jobs?: string[]; private?: boolean }): Promise<ProposedSource>;
  /** Tries it as a sync would, and stores nothing. Gives the repo on GitHub that it tests, if it finds one. */
  examine(exam: Examination, entry: SourceConfig, selection: Selection): Promise<string | void>;
}

export interface ProposedSource {
  url: string;
  deck?: string;
  jobs?: string[];
  /** What its user should know before the first sync. */
  warnings?: string[];
}

export interface SourceReader {
  /** Stores every selected run that is new or has changed. */
  readRuns(selection: Selection): Promise<void>;
  /** Only a source that gains by several workers has this. */
  readonly sharing?: {
    /** Gives each job's unread runs, newest first, as JSON. It may leave runs out, but never has one that `readRuns`
     * would not. */
    divide(selection: Selection, onJob: (job: string, runs: unknown[]) => Promise<void>): Promise<void>;
    read(job: string, runs: unknown[]): Promise<void>;
  };
}

export interface Selection {
  /** Globs that cover every job that `matches`. They let a source narrow its listings. */
  patterns: readonly string[];
  matches(job: string): boolean;
  /** The PRs of declared changes, whose every run matters. */
  pulls: readonly (PullName & {
    /** It gets no more runs, so one look is enough. */
    isOver?: boolean;
  })[];
}

export interface JobScore {
  error: string | null;
  /** The build IDs of the runs that failed to be read or written in this sync. */
  readonly notStored: Set<string>;
}

/** The sync, as a source sees it. */
export interface Intake {
  readonly config: Config;
  readonly options: {
    full: boolean;
    since?: number;
    /** Once it is aborted, a source stores what it has read and throws, so nothing more is recorded as covered. */
    signal: AbortSignal;
    onWarning(warning: string): void;
  };
  readonly counts: Record<SaveResult | "failed", number>;
  readonly jobs: ReadonlyMap<string, JobScore>;
  runsDone: number;
  runsFound: number;
  /** The source sets this if it stopped only because it may make no more requests for now. */
  isPaused: boolean;
  /** Asking for a job also counts it as found. */
  job(name: string): JobScore;
  store(record: RunRecord): Promise<void>;
  /** Resolves once all that `store` was given is written, or has been noted as failed. */
  flush(): Promise<void>;
  onWritten?: (record: RunRecord, result: SaveResult | Error) => void;
  noteFailed(run: { job: string; buildId: string }, error: unknown): void;
  /** Call it before storing anything that the public cannot read at its source. */
  notePrivate(): Promise<void>;
}

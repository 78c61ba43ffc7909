import type { RunRecord } from "@/lib/domain/run/run-record";
import type { Labels, Result } from "@/lib/domain/run/run";
import type { BuildLog } from "../../parse/build-log";
import type { Report } from "../../parse/junit";

/** Jobs that were started together: a workflow run on GitHub, or a pipeline on GitLab. It is kept as JSON until read. */
export interface Pipeline {
  id: number;
  /** The time by which its system lists it. */
  at: number;
  /** It changes whenever a job is run again. */
  stamp: string;
  /** Pipelines that share this have the same jobs on the same branch. */
  kind: string;
  hasFailed: boolean;
  /** Its jobs may change while its stamp does not. */
  isActive: boolean;
  /** It has no job that is worth a request. */
  isIgnored?: boolean;
}

export type Tested = Pick<RunRecord, "type" | "repo" | "branch" | "pull" | "commit" | "head"> & {
  /** Besides its job's own. */
  labels?: Labels;
};

/** One try of one job, as its listing shows it. */
export interface Attempt {
  /** Without its leg. */
  job: string;
  /** Where names are unique only within a workflow. */
  workflow?: string;
  labels: Labels;
  /** The names from which the config's `variants` may take more labels. */
  names: string[];
  buildId: string;
  startedAt: number;
  /** A retry tests the same code as its job's first try, however much later it comes, so it is placed just after that. */
  placedAt?: number;
  finishedAt: number | null;
  /** Reading may correct it. */
  result: Result | null;
  required: boolean | null;
  rerunCommand: string;
  description: string | null;
  url: string;
  /** The link that an upload from this job gives, where that is not `url`. */
  pipelineUrl: string;
  findTested(): Promise<Tested>;
  readTests(): Promise<{ reports: Report[]; warnings: string[] }>;
  /** How a job that did not pass ended. Its log is read only if `needsLog`. */
  readEnding(needsLog: boolean): Promise<Ending>;
}

export interface Ending {
  timedOut: boolean;
  log?: BuildLog;
  /** What the system says of a failure whose log cannot be had. */
  summary?: string;
}

export interface Page<Item> {
  items: Item[];
  hasMore: boolean;
}

/** One project in a CI system that is read through its API. */
export interface Project<Own extends Pipeline = Pipeline> {
  /** Its page. */
  readonly url: string;
  readonly repo: string;
  /** Without one, only what is public is read. */
  readonly hasToken: boolean;
  /** What is missed without a token, as a sentence. */
  readonly tokenAdvice: string;
  /** How long a pipeline can change without moving up in the listing. */
  readonly changesUnseenFor: number;
  /** While this is false, more requests are left for other work. */
  isPressing: boolean;
  /** It is the first request of each sync. */
  isPublic(): Promise<boolean>;
  /** Newest first, from `at` back. */
  list(at: number | undefined, page: number): Promise<Page<Own>>;
  /** Those that `list` hides, and that have changed since a time. */
  listHidden?(since: number): Promise<Own[]>;
  /** As it is now, or `null` if it was deleted. */
  refresh(pipeline: Own): Promise<Own | null>;
  listAttempts(pipeline: Own): Promise<Attempt[]>;
}

import { compareBuildIds, timeOfBuildId } from "./build-id";
import { DAY } from "@/lib/base/time";

export const RESULTS = ["passed", "failed", "aborted", "error"] as const;
export const OUTCOMES = [...RESULTS, "running", "lost"] as const;
export const FAILURE_KINDS = ["tests", "timeout", "clone", "outside"] as const;
export const JOB_TYPES = ["periodic", "postsubmit", "presubmit"] as const;
export const TEST_STATUSES = ["passed", "failed", "flaky", "skipped"] as const;
export const ORIGINS = ["bucket", "import", "upload", "api"] as const;

export type Result = (typeof RESULTS)[number];
export type Outcome = (typeof OUTCOMES)[number];
export type FailureKind = (typeof FAILURE_KINDS)[number];
export type JobType = (typeof JOB_TYPES)[number];
export type TestStatus = (typeof TEST_STATUSES)[number];
export type Origin = (typeof ORIGINS)[number];
export type Labels = Record<string, string>;
export type OutcomeCounts = Record<Outcome, number>;

/** An import is of Prow's runs too. */
export const isFromProw = (origin: Origin): boolean => origin === "bucket" || origin === "import";

export const LOST_AFTER = DAY;

/** What a run tested, and how it was asked for. */
export interface Revision {
  repo: string | null;
  branch: string | null;
  pull: number | null;
  /** The PRs of a batch, which has no single `pull`. */
  batch: number[];
  /** For a presubmit, the base that the PR was merged onto. */
  commit: string | null;
  head: string | null;
}

export const UNKNOWN_REVISION: Revision = { repo: null, branch: null, pull: null, batch: [], commit: null, head: null };

/** A stored run, as much of it as counting needs. */
export interface Run extends Revision {
  id: number;
  buildId: string;
  at: number;
  startedAt: number | null;
  finishedAt: number | null;
  /** When it was first stored with its present result, or lack of one. `null` if that was not recorded. */
  storedAt: number | null;
  type: JobType | null;
  origin: Origin;
  outcome: Outcome;
  failureKind: FailureKind | null;
  url: string | null;
  labels: Labels;
  timeoutSeconds: number | null;
  synthetic: boolean;
}

export function outcomeOf(result: Result | null, at: number, now: number): Outcome {
  return result ?? (now - at >= LOST_AFTER ? "lost" : "running");
}

export function orderingTime(run: { buildId: string; startedAt: number | null; finishedAt: number | null }) {
  return run.startedAt ?? timeOfBuildId(run.buildId) ?? run.finishedAt;
}

export function oldestFirst(a: { at: number; buildId: string }, b: { at: number; buildId: string }): number {
  return a.at - b.at || compareBuildIds(a.buildId, b.buildId);
}

export const isCounted = ({ outcome }: { outcome: Outcome }): boolean => outcome === "passed" || outcome === "failed";

export function countOutcomes(runs: Iterable<{ outcome: Outcome }>): OutcomeCounts {
  const counts = { passed: 0, failed: 0, aborted: 0, error: 0, running: 0, lost: 0 };
  for (const { outcome } of runs) counts[outcome]++;
  return counts;
}

/** Whether a reader at `asOf` could have seen the run end. */
export function wasKnownBy(run: Pick<Run, "at" | "finishedAt">, asOf: number | undefined): boolean {
  return asOf === undefined || (run.finishedAt ?? run.at) <= asOf;
}

/** How long the run took or, if it is still running, has taken so far. */
export function secondsOf(
  run: Pick<Run, "buildId" | "startedAt" | "finishedAt" | "outcome">,
  now: number,
): number | null {
  const start = run.startedAt ?? timeOfBuildId(run.buildId);
  const end = run.outcome === "running" ? now : run.finishedAt;
  return start === null || end === null || end < start ? null : Math.round((end - start) / 1000);
}

export const isSameRepo = (a: string | null | undefined, b: string | null | undefined): boolean =>
  a === b || a == null || b == null || a.toLowerCase() === b.toLowerCase();

/** Runs that share this tested the same code: a base, with the PR's head or the batch's PRs. `null` if unknown. */
export function revisionKey({ commit, head, pull, batch }: Revision): string | null {
  const isKnown = pull === null ? commit !== null : head !== null;
  return isKnown ? `${commit} ${head} ${batch.length > 0 ? batch.join() : ""}` : null;
}

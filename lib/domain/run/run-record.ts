import type { FailureKind, JobType, Labels, Origin, Result, Revision, TestStatus } from "./run";

/** Raise this when the same files would be read differently. The next sync then reads stored runs again. */
export const RULES_VERSION = 5;

/** One JUnit file: the raw counts of its testcase elements, and what was wrong with it. */
export type ReportSummary = {
  path: string;
  passed: number;
  failed: number;
  skipped: number;
  problem: string | null;
};

/** A test that ran, merged over its attempts. One that ran in several suites or on several hosts, and did not pass in
 * all, has a result for each. */
export interface TestResult {
  /** The name less its labels. With the classname, it identifies the test. */
  identity: string;
  /** Where a test has several results in a run, this names the host too. */
  suite: string;
  classname: string;
  name: string;
  status: Exclude<TestStatus, "skipped">;
  seconds: number | null;
  /** `null` for a clean pass. */
  message: string | null;
}

/** Everything that was read about one run, whatever it came from. */
export interface RunRecord extends Revision {
  job: string;
  buildId: string;
  origin: Origin;
  type: JobType | null;
  at: number;
  startedAt: number | null;
  finishedAt: number | null;
  result: Result | null;
  failureKind: FailureKind | null;
  required: boolean | null;
  context: string | null;
  rerunCommand: string | null;
  timeoutSeconds: number | null;
  description: string | null;
  labels: Labels;
  /** What the run was set up with, such as its image and arguments, by name. */
  settings?: Record<string, string>;
  url: string | null;
  synthetic: boolean;
  reports: ReportSummary[];
  warnings: string[];
  tests: TestResult[];
  /** Why a failed run failed, where no test says so. */
  failureText: string | null;
  /** The same for its other shards. One is flaky if its shard passed on a retry. */
  otherFailures?: { message: string; flaky: boolean }[];
  /** Where a bucket holds it. */
  stored?: { bucket: string; path: string; fingerprint: string; fileCount: number; settled: boolean };
}

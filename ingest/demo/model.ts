import type { JobType, Outcome } from "@/lib/domain/run/run";
import type { Random } from "./random";

export type Message = (random: Random) => string;

export interface DemoChange {
  id: string;
  title: string;
  pull: number;
  openedDaysAgo: number;
  /** Left out while the PR is open. */
  mergedDaysAgo?: number;
  jobs: string[];
  error?: string;
  claims?: { job: string; rate: number; note: string }[];
}

/** Which runs a part of the story applies to: those that meet every condition given. */
export interface When {
  fromDaysAgo?: number;
  untilDaysAgo?: number;
  before?: DemoChange;
  after?: DemoChange;
}

export interface Spec extends When {
  name: string;
  minutes: number;
  labels?: string;
}

export interface Fault extends When {
  /** Of striking a run. */
  chance: number;
  /** It strikes one of the specs that match. */
  specs: RegExp;
  message: Message;
  /** Of passing when Ginkgo tries the spec again. */
  recovers?: number;
}

/** A run that goes as written, whatever the dice say. */
export interface Incident {
  daysAgo: number;
  kind:
    | "pass"
    | "own-bug"
    | "flake"
    | "slow"
    | "stuck"
    | "lost"
    | "aborted"
    | "no-pod"
    | "timeout"
    | "conflict"
    | "script"
    | "set-up";
  pull?: number;
}

export interface DemoJob {
  name: string;
  type: JobType;
  seed: number;
  branch?: string;
  everyHours?: number;
  stoppedDaysAgo?: number;
  timeoutHours: number;
  suite: string;
  /** What the suite's set-up spends its time on. */
  setUp: (When & { minutes: number })[];
  specs: Spec[];
  faults: Fault[];
  incidents?: Incident[];
}

export interface TestResult {
  name: string;
  seconds: number;
  failure?: string;
  /** It passed on a second attempt, after this failure. */
  retried?: string;
}

export interface Trigger {
  daysAgo: number;
  pull?: number;
  isRetest?: boolean;
  incident?: Incident["kind"];
}

export interface Ending {
  outcome: Outcome;
  seconds: number;
  tests: TestResult[];
  log?: string;
}

export interface DemoRun extends Trigger, Ending {
  job: DemoJob;
  branch: string;
  commit: string;
}

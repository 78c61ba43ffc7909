import type { JobType, Outcome } from "@/lib/domain/run/run";
import type { Random } from "./random";

export type Message = (random: Random) => string;

export interface DemoPull {
  title: string;
  pull: number;
  openedDaysAgo: number;
  /** Left out while the PR is open. */
  mergedDaysAgo?: number;
  branch?: string;
  /** The issue that it says it fixes, or the PR that it is a cherry-pick of. */
  closes?: number;
  picks?: number;
}

/** A PR that the config declares. */
export interface DemoChange extends DemoPull {
  id: string;
  jobs: string[];
  error?: string;
  claims?: { job: string; rate: number; note: string }[];
}

/** Which runs a part of the story applies to: those that meet every condition given. */
export interface When {
  fromDaysAgo?: number;
  untilDaysAgo?: number;
  before?: DemoPull;
  after?: DemoPull;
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
  /** When it moved to the next patch release of Kubernetes. */
  upgradedDaysAgo?: number;
  /** It runs in the cloud region that has the outage. */
  needsRegion?: boolean;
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

import { shorten } from "@/lib/base/text";
import { jobPath } from "@/lib/contracts/links";
import type { ErrorState } from "@/lib/judge/life/state";

/** Most pressing first. */
export const NEWS_KINDS = [
  "outage",
  "returned",
  "new",
  "failing",
  "no-result",
  "regression",
  "gone",
  "recovered",
] as const;
export type NewsKind = (typeof NEWS_KINDS)[number];

const LONGEST_NAME = 200;

/** One thing that happened, in the words that the feed, Slack and the digest share. */
export interface News {
  kind: NewsKind;
  title: string;
  detail: string;
  /** The page that tells more. */
  path: string;
  /** Those that it is about. News that a release stored without them names its jobs only in its words. */
  jobs?: string[];
  synthetic: boolean;
}

export interface JobFacts {
  job: string;
  /** Given only if the job runs on several. */
  branch: string | null;
  /** Empty for a job with no matrix. */
  leg: string;
  synthetic: boolean;
}

export interface Failing {
  kind: "failing" | "no-result";
  runs: number;
  since: number;
  lastAt: number;
  /** For a presubmit, how many PRs had its error. */
  pulls: number | null;
  errorTitle: string | null;
}

export interface ErrorFacts {
  id: string;
  title: string;
  jobs: string[];
  firstAt: number;
  lastAt: number;
  /** The title of the fix that gives it its state. */
  fix: string | null;
  /** What started it, in a sentence. */
  onset?: string;
  issue: string | null;
  synthetic: boolean;
}

export interface OutageFacts {
  from: number;
  to: number;
  jobs: string[];
  errorIds: string[];
  failedRuns: number;
  text: string;
  declared: boolean;
  synthetic: boolean;
}

export const short = (name: string) => shorten(name, LONGEST_NAME);

/** Whether it is that job's own news, or names it among others. */
export const namesJob = ({ path, detail, jobs }: News, job: string): boolean =>
  jobs?.includes(job) ||
  path === jobPath(job) ||
  [" ", ",", ". "].some((end) => `${detail} `.includes(` ${short(job)}${end}`));

export interface RegressionFacts {
  tests: { id: string; name: string }[];
  jobs: string[];
  /** Its rates, in words. */
  rise: string;
  synthetic: boolean;
}

export interface SeriesFacts extends JobFacts {
  /** Names the job and its branch. */
  key: string;
  failing: Failing | null;
  /** It fails and passes by turns so often that one failure is no news. */
  isFlapping: boolean;
  /** The starts of the pass that ended its last streak, and of its last pass. */
  passes: number[];
  /** The tests that were failing, and that it now passes without. */
  stoppedTests: number;
}

/** How things stand at one look. */
export interface Situation {
  jobs: SeriesFacts[];
  /** An error that only one PR has had is most likely that PR's own. */
  newErrors: (ErrorFacts & { isOfOnePull: boolean })[];
  /** The errors that have a fix or a closed issue, and so can be gone or back. */
  followed: (ErrorFacts & { state: ErrorState })[];
  outages: OutageFacts[];
  regressions: RegressionFacts[];
}

/** What one look leaves for the next. */
export interface Memory {
  /** The streaks that were going, by key. One that was held back has not been told. */
  streaks: Record<string, { since: number; isHeld: boolean; kind?: Failing["kind"] }>;
  states: Record<string, ErrorState>;
  /** The new errors that are told once a second PR, or a branch, has them. */
  heldErrors?: string[];
  /** When each test was last among those that got worse. */
  worseTests?: Record<string, number>;
  outages: { from: number; to: number }[];
}

export const mostPressingFirst = (a: News, b: News): number => NEWS_KINDS.indexOf(a.kind) - NEWS_KINDS.indexOf(b.kind);

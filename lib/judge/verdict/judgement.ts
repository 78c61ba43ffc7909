import type { LaterStretch } from "./aftermath";
import type { Answer } from "./answer";
import type { BranchBehind } from "./branch-behind";
import type { BranchJudgement } from "./branches";
import type { Subject } from "./counts-as";
import type { Limits } from "./limits";
import type { Obstacle } from "./obstacle";
import type { Sides } from "./pool";
import type { Replacement } from "./replacement";
import type { Happening, OtherChange, Revert } from "./split";
import type { StoppedTest } from "./stopped-tests";

/** One job's part in a verdict, on one of the change's branches. */
export interface Share extends Sides {
  job: string;
  landing: number;
  branch: string | null;
  isRecorded: boolean;
}

/** Something about one job or backport that the pooled figures would hide. */
export type LooseEnd =
  | { kind: "worse" | "not-run-since" | "only-after" | "as-ever"; share: Share }
  | { kind: "relapsed"; share: Share }
  | { kind: "other-job"; job: string; hits: number }
  | { kind: "backport"; branch: string; obstacle: Obstacle | null };

/** What a reader should know of how the runs were chosen. */
export interface Circumstances {
  /** Where the error's rate last shifted before the change. It `began` there if it was not seen earlier. */
  shift: { at: number; began: boolean } | null;
  gap: { from: number; to: number } | null;
  inGap: Happening[];
  judgedWith: OtherChange[];
  endedBy: OtherChange | Revert | null;
  /** Of the change on its own branch, and of its backports. */
  reverts: (Revert & { branch?: string; isOwn: boolean })[];
  /** The PR is not merged, and one of its jobs does or does not run on it. */
  open: "runs-on-pull" | "no-runs-on-pull" | null;
  /** The newest stored run, and the time after which all the jobs will have been silent for too long. */
  silence: { since: number; after: number } | null;
  /** Some runs on that side are stored, whether or not they count. */
  hasStored: { before: boolean; after: boolean };
  baselineSources: string[];
  /** A recorded baseline would stand in for the runs before, if it said how many had the error. */
  baselineLacksError: boolean;
  /** The size of a recorded baseline that fewer stored runs have displaced. */
  displacedBaseline: number | null;
  /** The runs that were imported without tests, and those that a declared outage leaves out. */
  untoldRuns: number;
  outageRuns: number;
  /** The runs after that failed without the error. */
  otherFailures: number;
  /** Every run after is on the change's own PR, and so may be of a draft. */
  restsOnOwnPull: boolean;
  looseEnds: LooseEnd[];
}

/** Whether a change worked. It is data, and holds until its inputs change: nothing in it depends on the clock. */
export interface ChangeJudgement extends Sides, Circumstances {
  answer: Answer;
  /** `null` if the change names no error, so that a hit is a failed run. */
  subject: Subject | null;
  /** The errors that some of the hits are of. */
  errorIds: string[];
  /** Another change says that it fixes the same error. */
  hasOtherFixes: boolean;
  evidence: { improved: number; regressed: number };
  /** By `keyOfLimits`. They give each job its one pair of sides. */
  limits: Record<string, Limits>;
  /** The jobs that count. */
  shares: Share[];
  branches: BranchJudgement[];
  /** What stands in the way of every job. */
  obstacle: Obstacle | null;
  replacement: Replacement | null;
  /** A new error in the same tests, which may yet turn out to have replaced it, and so holds back "improved". */
  doubt: Replacement | null;
  /** It too holds back "improved". */
  behind: BranchBehind | null;
  /** When the runs first showed that the error was gone. */
  goneAt: number | null;
  /** The first run that has both the change and a hit, not counting the change's own PR. */
  firstHit: Sighting | null;
  /** The hit with which it came back, and the runs from then on. */
  comeback: (Sighting & { hits: number; runs: number }) | null;
  laterStretch: LaterStretch | null;
  earlyShiftAt: number | null;
  stoppedTests: StoppedTest[];
  /** The clean runs that would make it improved, in each of these jobs. */
  plan: { each: number; jobs: string[]; days: number | null } | null;
  /** No later run can count. */
  ended: boolean;
  /** One more hit would leave it undecided. */
  fragile: boolean;
}

export interface Sighting {
  at: number;
  job: string;
  branch: string | null;
}

/** An error's jobs share their limits on each branch. Otherwise each job has its own. */
export const keyOfLimits = (subject: Subject | null, landing: number, job: string): string =>
  subject ? String(landing) : `${landing} ${job}`;

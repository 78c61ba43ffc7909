import { total, type Counts } from "@/lib/stats/counts";
import { PROVISIONAL_BELOW_RUNS, type Verdict } from "@/lib/stats/thresholds";
import { CLEAR_LEAN } from "./verdict-words";

type Named = { title: string; at: number };

/** All that the words for a change's overall verdict depend on. A failed run here is a hit. */
export interface Standing {
  subject: "error" | "jobs";
  verdict: Verdict;
  evidence: { improved: number; regressed: number };
  before: Counts;
  after: Counts;
  /** Those after in all the jobs, also the ones that have no runs before and so are not in `after`. */
  hitsAfter: number;
  /** Some runs on that side are stored, whether or not they count. */
  hasUncounted: { before: boolean; after: boolean };
  /** The change has other jobs than those that add to the counts. */
  isOfSomeJobs: boolean;
  /** Some stored run of its jobs has the error. */
  errorIsKnown: boolean;
  /** A recorded baseline would stand in for the runs before, if it said how many had the error. */
  baselineLacksError: boolean;
  /** Clauses on jobs and backports that the pooled figures would hide. */
  looseEnds: string[];
  /** When the hits became rarer after all, once it was decided that the change had not done that. */
  recoveredAt: number | null;
  /** How many jobs add to the counts. */
  jobs: number;
  recorded: boolean;
  /** The clean runs that would make it improved, in each of so many jobs. */
  plan: { each: number; jobs: string[]; days: number | null } | null;
  gap: { from: number; to: number } | null;
  inGap: Named[];
  judgedWith: Named[];
  endedBy: Named | null;
  /** No later run can count. */
  ended: boolean;
  /** The PR is not merged, and one of its jobs does or does not run on it. */
  open: "runs-on-pull" | "no-runs-on-pull" | null;
  /** The newest stored run, if all the jobs have been silent since. */
  silentSince: number | null;
  /** When the hits came back after the verdict was decided. */
  returnedAt: number | null;
  /** One more hit would leave it undecided. */
  fragile: boolean;
  /** The error's tests no longer run, so its absence proves nothing. */
  testsStopped: boolean;
  /** Tests that had hits before and no longer run, though others that had some still do. */
  flattering: { name: string; since: number }[];
  /** The runs after that failed without the error. */
  otherFailures: number;
  /** Without the PR's own runs, which may be of its drafts, there is no regression. */
  restsOnOwnPull: boolean;
  /** Where the rate of hits shifted among the runs after, if it is decided on runs past that. */
  laterShiftAt: number | null;
  /** Its author can add an error or a baseline to it. */
  editable: boolean;
}

export const leansWorse = ({ evidence }: Standing): boolean =>
  evidence.regressed >= Math.max(CLEAR_LEAN, evidence.improved);

/** The jobs go on as they were, so a count of the greens that would prove a fix is beside the point. */
export const showsNothing = ({ subject, verdict, evidence, after }: Standing): boolean =>
  subject === "jobs" &&
  (verdict === "not-improved" || (evidence.improved < 1 && total(after) >= PROVISIONAL_BELOW_RUNS));

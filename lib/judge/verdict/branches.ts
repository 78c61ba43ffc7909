import { groupBy } from "@/lib/base/collections";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { JobHistory } from "@/lib/domain/run/history";
import { isQuiet, type Silence } from "../life/course";
import type { ErrorState } from "../life/state";
import type { Answer } from "./answer";
import { hadHappened, hasChange, isPastSide, mergeOf, type PlacedRun } from "./placement";
import { decidePooled, jobCountsOf, sumSides, tallyOf, type Sides, type Tally } from "./pool";
import type { Seat } from "./seats";
import { SIDE_REACH, type Split } from "./split";
import type { Witness } from "./witnesses";

/** What a change did on one branch. */
export interface BranchJudgement extends Sides {
  repo: string | null;
  branch: string | null;
  hasFix: boolean;
  /** The error's state there, by this change alone. `null` if the change names no error. */
  state: ErrorState | null;
}

/** One job's runs on one branch. */
interface Part extends Sides {
  job: JobHistory;
  branch: string | null;
  landing: Split | undefined;
  /** All that could tell of the error, within the sides or not. */
  runs: readonly PlacedRun[];
  /** The verdict rests on it. */
  counts: boolean;
}

export interface Outcome {
  answer: Answer;
  isOfError: boolean;
  /** A new error may have replaced it. */
  isInDoubt: boolean;
  /** The change on its own branch. */
  own: Split;
  returnedAt: number | null;
  beforeFrom: number | null;
  /** The start of the newest run. */
  clock: number;
}

const isHit = ({ countsAs }: PlacedRun) => countsAs === "hit";
const isIn = (landing: Split | undefined): landing is Split =>
  landing !== undefined && mergeOf(landing) !== null && !(landing.revert && hadHappened(landing, landing.revert.at));

function sidesAmong(runs: readonly PlacedRun[]): Sides {
  const on = (wanted: PlacedRun["side"]) => tallyOf(runs.filter(({ side, included }) => included && side === wanted));
  return { before: on("before"), after: on("after") };
}

/** The change on each branch that it is judged on, or that has had its error lately. */
export function judgeBranches(
  seats: readonly (Seat & { counts: boolean; recorded: Tally | null })[],
  witnesses: readonly Witness[],
  outcome: Outcome,
): BranchJudgement[] {
  const parts: Part[] = [
    ...seats.flatMap(({ job, placement, counts, recorded }) => {
      const { split: landing } = placement;
      const telling = placement.runs.filter(
        (entry) => entry.included || isPastSide(entry) || entry.reason === "other-change",
      );
      // A periodic is one series even where it has moved, but the error's state is that of each branch.
      const byBranch =
        telling.length > 0 ? [...groupBy(telling, ({ run }) => run.branch)] : [[placement.branch, telling] as const];
      return byBranch.map(([branch, runs], index) => {
        const { before, after } = sidesAmong(counts ? runs : []);
        return { job, branch, landing, runs, counts, before: (counts && index === 0 && recorded) || before, after };
      });
    }),
    ...witnesses.map((witness) => {
      const since = outcome.beforeFrom ?? (outcome.own.at ?? outcome.clock) - SIDE_REACH;
      // A branch that has the change is counted as the verdict counts it, and so without its other jobs.
      const shown = isIn(witness.landing) ? [] : witness.runs.filter(({ run }) => run.at >= since);
      return { ...witness, counts: false, before: tallyOf(shown), after: tallyOf([]) };
    }),
  ];
  const lately = (outcome.own.at ?? outcome.clock) - SIDE_REACH;
  const telling = parts.filter(
    ({ counts, runs }) => counts || (outcome.isOfError && runs.some((entry) => isHit(entry) && entry.run.at >= lately)),
  );
  return [...groupBy(telling, ({ job, branch }) => `${job.repo} ${branch}`).values()].map((own) => {
    const { job, branch, landing } = own[0]!;
    return {
      ...{ repo: job.repo, branch, hasFix: isIn(landing), ...sumSides(own) },
      state: !outcome.isOfError
        ? null
        : isIn(landing)
          ? stateWithFix(own, landing, outcome)
          : stateWithoutFix(own, outcome),
    };
  });
}

function stateWithFix(parts: readonly Part[], landing: Split, { answer, returnedAt, isInDoubt }: Outcome): ErrorState {
  const since = parts.flatMap(({ runs }) => runs.filter((entry) => hasChange(entry, landing)));
  const hits = since.filter(isHit);
  if (answer === "came-back" && hits.some(({ run }) => run.at >= returnedAt!)) return "returned";
  if (hits.length > 0 || answer === "replaced") return "persists";
  if (answer === "untested" || isInDoubt || !since.some(({ countsAs }) => countsAs === "clean")) return "verifying";
  return answer === "gone" || decidePooled(parts.map(jobCountsOf)) === "improved" ? "gone" : "verifying";
}

function stateWithoutFix(parts: readonly Part[], { own, clock }: Outcome): ErrorState {
  const { landing } = parts[0]!;
  if (landing && mergeOf(landing) === null && !landing.abandoned && !landing.lookup) return "fixing";
  const hits = parts.flatMap(({ runs }) => runs.filter(isHit).map(({ run }) => run.at)).sort((a, b) => a - b);
  const [first = 0, last = 0] = [hits[0], hits.at(-1)];
  const silences = parts.map(({ runs }): Silence & { hadLast: boolean } => ({
    hits: runs.filter(isHit).length,
    runs: tallyOf(runs.filter(({ run }) => run.at >= first && run.at <= last)).runs,
    cleanRuns: tallyOf(runs.filter(({ run }) => run.at > last)).runs,
    hadLast: runs.some((entry) => isHit(entry) && entry.run.at === last),
  }));
  if (isQuiet(silences)) return "quiet";
  // A branch whose jobs no longer run is waiting for nothing.
  const stillRuns = parts.some(({ runs }) => (runs.at(-1)?.run.at ?? 0) >= clock - DEFAULT_WINDOW);
  return isIn(own) && stillRuns ? "needs-backport" : "active";
}

import { groupBy } from "@/lib/base/collections";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { JobHistory } from "@/lib/domain/run/history";
import { isQuiet, type Silence } from "../life/error-in-series";
import type { ErrorState } from "../life/state";
import { LEAST_CLEAN_RUNS } from "./aftermath";
import type { Answer } from "./answer";
import { hasChange, isPastSide, mergeOf, revertOf, type PlacedRun } from "./placement";
import { decidePooled, jobCountsOf, sumSides, tallyOf, type Sides, type Tally } from "./pool";
import type { Replacement } from "./replacement";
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
  replacedOnlyIn: Replacement["only"];
  /** The change on its own branch. */
  own: Split;
  returnedAt: number | null;
  beforeFrom: number | null;
  /** The start of the newest run. */
  clock: number;
}

const isHit = ({ countsAs }: PlacedRun) => countsAs === "hit";
const isIn = (landing: Split | undefined): landing is Split =>
  landing !== undefined && mergeOf(landing) !== null && revertOf(landing) === null;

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

/** A job that no longer runs is waiting for nothing. */
const stillRuns = ({ runs }: Part, clock: number) => (runs.at(-1)?.run.at ?? 0) >= clock - DEFAULT_WINDOW;

function stateWithFix(parts: readonly Part[], landing: Split, outcome: Outcome): ErrorState {
  const { answer, returnedAt, isInDoubt, replacedOnlyIn: only, clock } = outcome;
  const sinceIn = ({ runs }: Part) => runs.filter((entry) => hasChange(entry, landing));
  const hits = parts.flatMap(sinceIn).filter(isHit);
  if (answer === "came-back" && hits.some(({ run }) => run.at >= returnedAt!)) return "returned";
  const isReplaced = parts.some(
    ({ job, branch }) => !only || (only.job === job.name && (only.branch ?? branch) === branch),
  );
  if (hits.length > 0 || (answer === "replaced" && isReplaced)) return "persists";

  const clean = tallyOf(parts.flatMap(sinceIn)).runs;
  const isAwaited = (part: Part) => part.before.hits > 0 && tallyOf(sinceIn(part)).runs === 0 && stillRuns(part, clock);
  if (answer === "untested" || isInDoubt || clean === 0 || parts.some(isAwaited)) return "verifying";
  const isShown = clean >= LEAST_CLEAN_RUNS || parts.every(({ before }) => before.hits === 0);
  if ((answer === "gone" && isShown) || decidePooled(parts.map(jobCountsOf)) === "improved") return "gone";
  // No run can give this fix the credit, but the error has stopped.
  return answer === "undecided" && hasGoneQuiet(parts) ? "quiet" : "verifying";
}

function stateWithoutFix(parts: readonly Part[], { own, clock }: Outcome): ErrorState {
  const { landing } = parts[0]!;
  if (landing && mergeOf(landing) === null && !landing.abandoned && !landing.lookup) return "fixing";
  // Once it is reverted, the runs that had the fix do not show that the error stays away.
  const isReverted = landing && mergeOf(landing) !== null && revertOf(landing) !== null;
  const without = parts.map((part) => ({
    ...part,
    runs: part.runs.filter((entry) => !isReverted || isHit(entry) || !hasChange(entry, landing)),
  }));
  if (hasGoneQuiet(without)) return "quiet";
  return isIn(own) && parts.some((part) => stillRuns(part, clock)) ? "needs-backport" : "active";
}

function hasGoneQuiet(parts: readonly Part[]): boolean {
  const hits = parts.flatMap(({ runs }) => runs.filter(isHit).map(({ run }) => run.at)).sort((a, b) => a - b);
  const [first = 0, last = 0] = [hits[0], hits.at(-1)];
  const silences = parts.map(({ runs }): Silence & { hadLast: boolean } => ({
    hits: runs.filter(isHit).length,
    runs: tallyOf(runs.filter(({ run }) => run.at >= first && run.at <= last)).runs,
    cleanRuns: tallyOf(runs.filter(({ run }) => run.at > last)).runs,
    hadLast: runs.some((entry) => isHit(entry) && entry.run.at === last),
  }));
  return isQuiet(silences);
}

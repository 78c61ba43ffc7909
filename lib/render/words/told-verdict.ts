import { distinct } from "@/lib/base/collections";
import type { ErrorState } from "@/lib/judge/life/state";
import type { ChangeJudgement } from "@/lib/judge/verdict/judgement";
import { PROVISIONAL_BELOW_RUNS } from "@/lib/stats/thresholds";
import { CLEAR_LEAN } from "./verdict-words";

/** A verdict with the clock applied, and the names that its words need. */
export interface ToldVerdict extends Omit<ChangeJudgement, "stoppedTests"> {
  stoppedTests: { name: string; since: number }[];
  replacementTitle: string | null;
  /** The error's own state, by all its fixes. `null` if the change names no error. */
  state: ErrorState | null;
  /** The newest stored run, if all the jobs have been silent since. */
  silentSince: number | null;
  /** `false` too if no issue is known. */
  isIssueClosed: boolean;
  /** The PR that reverted its revert. */
  relandedBy: number | null;
  /** Its author can add an error or a baseline to it. */
  editable: boolean;
}

export const leansWorse = ({ evidence }: ToldVerdict): boolean =>
  evidence.regressed >= Math.max(CLEAR_LEAN, evidence.improved);

/** The jobs go on as they were, so a count of the greens that would prove a fix is beside the point. */
export const showsNothing = ({ subject, evidence, after }: ToldVerdict): boolean =>
  !subject && evidence.improved < 1 && after.runs >= PROVISIONAL_BELOW_RUNS;

export const onBranchBehind = ({ branch }: { branch: string | null }): string =>
  branch === null ? "outside its backports" : `on ${branch}`;

export const isUnsettled = ({ answer }: ToldVerdict): boolean =>
  answer === "too-early" || answer === "undecided" || answer === "no-data";

/** The names of the branches on which the error is in one of these states. */
export const branchesThatAre = (
  { branches }: { branches: readonly { branch: string | null; state: ErrorState | null }[] },
  ...states: ErrorState[]
): string[] =>
  distinct(
    branches.flatMap(({ branch, state }) =>
      branch !== null && state !== null && states.includes(state) ? branch : [],
    ),
  );

import { isSameRepo } from "@/lib/domain/run/run";

/** An error's own state is the first of these that any of its branches has. */
export const ERROR_STATES = [
  "fixing",
  "returned",
  "persists",
  "needs-backport",
  "verifying",
  "gone",
  "new",
  "active",
  "quiet",
] as const;
export type ErrorState = (typeof ERROR_STATES)[number];

export const firstState = (states: readonly ErrorState[]): ErrorState | undefined =>
  ERROR_STATES.find((state) => states.includes(state));

/** Someone still has something to do about it. */
export const isOpenState = (state: ErrorState): boolean => state !== "gone" && state !== "quiet";

export interface BranchState {
  repo: string | null;
  branch: string | null;
  state: ErrorState;
  /** The ID of the change that gives it that state. */
  fix: string | null;
}

export interface LifeJudgement {
  state: ErrorState;
  fix: string | null;
  branches: BranchState[];
  firstAt: number;
  lastAt: number;
}

/** An error's state on one branch, or else its own. */
export function stateOn(
  { state, branches }: Pick<LifeJudgement, "state" | "branches">,
  place: Partial<Pick<BranchState, "repo" | "branch">>,
): ErrorState {
  const here = branches.filter(({ repo, branch }) => branch === place.branch && isSameRepo(repo, place.repo));
  return firstState(here.map((one) => one.state)) ?? state;
}

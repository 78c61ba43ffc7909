import type { Context } from "@/lib/config/context";
import type { ErrorReport } from "@/lib/contracts/errors";
import type { History } from "@/lib/history";
import { stateOn, type LifeJudgement } from "@/lib/judge/life/state";
import type { ErrorState } from "@/lib/judge/life/state";
import { reportErrors } from "../failure/errors";
import type { Lives } from "./board";
import type { Scope } from "./scope";

const COSTLIEST = 5;
/** Of the errors that are new, and of those that are back, so many of the costliest are listed. */
const MOST_NEWS = 100;

type Stated = Pick<LifeJudgement, "state"> & Pick<ErrorReport, "branches">;

/** A page about one branch shows each error's state on that branch. */
export const stateIn = (scope: Pick<Scope, "repo" | "branch">, life: Stated): ErrorState =>
  scope.branch === undefined ? life.state : stateOn(life, scope);

/** The errors of a history that the board tells of. `byId` also has those of `namedIds`, whatever their cost. */
export async function reportBoardErrors(
  context: Context,
  scope: Scope,
  history: History,
  lives: Lives,
  namedIds: readonly string[],
) {
  const isIn = (state: ErrorState) => (id: string) => Object.hasOwn(lives, id) && stateIn(scope, lives[id]!) === state;
  const named = new Set(namedIds);
  const rank = (limit: number, only?: (id: string) => boolean) => history.rankErrors({ offset: 0, limit }, only).items;
  const lists = [
    rank(COSTLIEST),
    rank(MOST_NEWS, isIn("new")),
    rank(MOST_NEWS, isIn("returned")),
    rank(named.size, (id) => named.has(id)),
  ];
  const summaries = new Map(lists.flat().map((summary) => [summary.id, summary]));
  const reports = await reportErrors(context, [...summaries.values()], "ever", scope.asOf);
  const byId = new Map(reports.map((report) => [report.id, { ...report, state: stateIn(scope, report) }]));
  const [errors, newErrors, returned] = lists.map((list): ErrorReport[] => list.map(({ id }) => byId.get(id)!));
  return { errors: errors!, newErrors: newErrors!, returned: returned!, byId };
}

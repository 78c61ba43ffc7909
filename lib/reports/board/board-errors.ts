import type { Lives } from "@/lib/answers/packed-lives";
import { groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { FailingJob } from "@/lib/contracts/board";
import type { ErrorReport } from "@/lib/contracts/errors";
import { findErrorTitles } from "@/lib/db/failures";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { History } from "@/lib/history";
import { stateOn, type LifeJudgement } from "@/lib/judge/life/state";
import type { ErrorState } from "@/lib/judge/life/state";
import { reportErrors } from "../failure/errors";
import { withoutOutages } from "../failure/figures";
import { findOnsetNotes } from "../life/onset";
import type { Scope } from "./scope";

const COSTLIEST = 5;
/** Of the errors that are new, and of those that are back, so many of the costliest are listed. */
const MOST_NEWS = 100;
/** And so many say what started them. */
const MOST_ONSETS = 20;

type Stated = Pick<LifeJudgement, "state"> & Pick<ErrorReport, "branches">;

/** A page about one branch shows each error's state on that branch. */
export const stateIn = (scope: Pick<Scope, "repo" | "branch">, life: Stated): ErrorState =>
  scope.branch === undefined ? life.state : stateOn(life, scope);

/** By ID, the title of the error that explains each row. */
export const titlesOfRows = (rows: readonly FailingJob[]): Promise<Map<string, string>> =>
  findErrorTitles(rows.flatMap(({ errorIds }) => errorIds.slice(0, 1)).filter((id) => !isUnexplained(id)));

/** The errors of a history that the board tells of. `byId` also has those of `namedIds`, whatever their cost. */
export async function reportBoardErrors(
  context: Context,
  scope: Scope,
  history: History,
  lives: Lives,
  namedIds: readonly string[],
) {
  const named = new Set(namedIds);
  const counted = withoutOutages(context, history);
  const byState = groupBy(
    counted.findErrorIds().filter((id) => Object.hasOwn(lives, id) && !isUnexplained(id)),
    (id) => stateIn(scope, lives[id]!),
  );
  const [newIds, returnedIds] = [new Set(byState.get("new")), new Set(byState.get("returned"))];
  const rank = (limit: number, only?: Set<string>) =>
    only?.size === 0 ? [] : counted.rankErrors({ offset: 0, limit }, (id) => only?.has(id) ?? true).items;
  const lists = [rank(COSTLIEST), rank(MOST_NEWS, newIds), rank(MOST_NEWS, returnedIds)];
  // A job is red during a declared outage too.
  const ofRows = counted.rankShown(named.size, named);
  const summaries = new Map([...ofRows, ...lists.flat()].map((summary) => [summary.id, summary]));
  const reports = await reportErrors(context, [...summaries.values()], "ever", scope.asOf);
  const byId = new Map(reports.map((report) => [report.id, { ...report, state: stateIn(scope, report) }]));
  const [errors, newErrors, returned] = lists.map((list): ErrorReport[] => list.map(({ id }) => byId.get(id)!));
  async function withOnsets(some: readonly ErrorReport[]) {
    const first = some.slice(0, MOST_ONSETS).map(({ id }) => id);
    const onsets = first.length > 0 ? await findOnsetNotes(context, first, scope.asOf) : [];
    return some.map((error, index) => ({ ...error, onset: onsets[index] ?? null }));
  }
  return {
    ...{ errors: errors!, newErrors: await withOnsets(newErrors!), returned: await withOnsets(returned!), byId },
    unexplainedRuns: counted.countUnexplainedRuns(),
    counts: { newErrors: newIds.size, returned: returnedIds.size },
  };
}

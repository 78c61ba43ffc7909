import type { Context } from "@/lib/config/context";
import type { ErrorReport } from "@/lib/contracts/errors";
import { findTracker } from "@/lib/db/github/issues";
import { NEW_FOR } from "@/lib/domain/failure/state";
import type { History } from "@/lib/history";
import { reportErrors } from "../failure/errors";
import { changeFinder } from "../life/error-fixes";
import { findIssuesOfError } from "../life/error-issues";
import type { Scope } from "./scope";

const COSTLIEST = 5;
/** Of the errors that may be new, and of those that may have come back, so many of the costliest are looked into. */
const CANDIDATES = 100;

/** The errors of a history that the board tells of. `named` are those of `namedIds`, whatever their cost. */
export async function reportBoardErrors(context: Context, scope: Scope, history: History, namedIds: readonly string[]) {
  const { asOf } = scope;
  const [tracker, changesOf] = [await findTracker(), await changeFinder(context)];
  const firstFailures = scope.history.findFirstFailures();
  const newSince = scope.history.newestStart() - NEW_FOR;
  const mayBeNew = (id: string) => firstFailures.get(id)! > newSince;
  const mayBeBack = (id: string) =>
    changesOf(id).length > 0 ||
    (tracker.linksOfError.has(id) &&
      findIssuesOfError(id, tracker, context.config, asOf ?? Infinity).closedAt !== null);
  const named = new Set(namedIds);

  const rank = (limit: number, only?: (id: string) => boolean) => history.rankErrors({ offset: 0, limit }, only).items;
  const lists = [
    rank(COSTLIEST),
    rank(CANDIDATES, mayBeNew),
    rank(CANDIDATES, mayBeBack),
    rank(named.size, (id) => named.has(id)),
  ];
  const summaries = new Map(lists.flat().map((summary) => [summary.id, summary]));
  const reports = await reportErrors(context, [...summaries.values()], "ever", asOf);
  const byId = new Map(reports.map((report) => [report.id, report]));
  const [errors, young, fixed] = lists.map((list): ErrorReport[] => list.map(({ id }) => byId.get(id)!));
  return {
    errors: errors!,
    newErrors: young!.filter(({ state }) => state === "new"),
    returned: fixed!.filter(({ state }) => state === "returned"),
    byId,
  };
}

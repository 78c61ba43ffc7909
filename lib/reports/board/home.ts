import { pastOffThread } from "@/lib/answers/off-thread";
import { watchedConfig } from "@/lib/answers/watched";
import { distinct } from "@/lib/base/collections";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { BoardQuery } from "@/lib/contracts/board";
import type { Paging } from "@/lib/contracts/common";
import type { ErrorReport } from "@/lib/contracts/errors";
import { isSameRepo } from "@/lib/domain/run/run";
import type { History } from "@/lib/history";
import { listChangeRows } from "../change/changes";
import { jobsOfChange } from "../change/find-change";
import { withoutOutages } from "../failure/figures";
import { daysOfMerges } from "../life/lives";
import { reportBoard } from "./board";
import { getHealth } from "./health";
import { findStrips, getJobRows } from "./job-rows";
import { loadScope, type Scope } from "./scope";

const FAILING_ROWS = { first: 8, all: 500 };
const MOST_CHANGES = 50;
const DAYS = DEFAULT_WINDOW / DAY;

export type Home = Awaited<ReturnType<typeof getHome>>;
export type ErrorTrend = Awaited<ReturnType<typeof findTrends>>[number];

/** The board, with all that its page draws. */
export const getHome = pastOffThread("home", async (context, query: BoardQuery & Paging & { show?: "failing" }) => {
  const scope = await loadScope(context, query);
  // What blocks is never hidden, and what has long been red is until it is asked for.
  const { board, shown, errorsById, history } = await reportBoard(context, scope, (failing) =>
    failing
      .slice(0, FAILING_ROWS.all)
      .filter(({ blocking, longRed }, index) => query.show || blocking || (!longRed && index < FAILING_ROWS.first)),
  );
  const { changes } = await watchedConfig(context);
  const watched = await changesInScope(context, scope, changes);
  return {
    ...board,
    shownFailing: shown.map((row) => ({ ...row, error: errorsById.get(row.errorIds[0] ?? "") })),
    strips: findStrips(scope, shown),
    trends: await findTrends(context, scope, history, board.errors, changes),
    jobRows: getJobRows(scope, query),
    jobs: scope.names,
    changes: await listChangeRows(context, watched.slice(0, MOST_CHANGES), query.asOf),
    moreChanges: Math.max(0, watched.length - MOST_CHANGES),
    sources: (await getHealth(context)).sources,
  };
});

async function changesInScope(context: Context, { repo, branch, group, series }: Scope, changes: readonly Change[]) {
  if ((repo ?? branch ?? group) === undefined) return changes;
  const names = new Set(series.map(({ job }) => job));
  const found: Change[] = [];
  for (const change of changes) {
    const landings = [change, ...(change.backports ?? [])];
    const isOnBranch = branch === undefined || landings.some((landing) => (landing.branch ?? branch) === branch);
    if (!isOnBranch || !isSameRepo(change.repo, repo)) continue;
    if ((await jobsOfChange(context, change)).some(({ name }) => names.has(name))) found.push(change);
  }
  return found;
}

/** For each error, its runs on each day of the window, and the days on which its fixes merged. */
async function findTrends(
  context: Context,
  scope: Scope,
  history: History,
  errors: readonly ErrorReport[],
  changes: readonly Change[],
) {
  const { from, newestAt } = scope;
  const ids = errors.map(({ id }) => id);
  const window = { count: DAYS, end: newestAt };
  const everywhere = withoutOutages(context, scope.history)
    .narrowedTo(from, () => true)
    .countRunsWithErrors(ids);
  const counted = await history.remember(`trends ${newestAt} ${ids.join()}`, async () => {
    const hitsByDay = history.countHitsByDay(errors, window);
    return history.findHits(ids).map((hits, index) => ({
      days: hitsByDay[index]!,
      branches: distinct(hits.flatMap(({ branch }) => branch ?? [])),
    }));
  });
  return counted.map(({ days, branches }, index) => {
    const fixes = changes.filter(({ id }) => errors[index]!.fixes.includes(id));
    return {
      days,
      fixDays: daysOfMerges(
        window,
        fixes.flatMap(({ mergedAt }) => mergedAt ?? []),
      ),
      branches,
      /** No run outside the scope has it, so its page gives the same counts for these dates. */
      isWhole: errors[index]!.runs === everywhere[index],
    };
  });
}

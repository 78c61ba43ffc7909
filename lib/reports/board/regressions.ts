import { findRegressions, REGRESSION_SIDES } from "@/lib/answers/regressions";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { ownerOfTest } from "@/lib/config/groups";
import type { BoardQuery } from "@/lib/contracts/board";
import type { Regression } from "@/lib/contracts/regressions";
import { findErrorTitles } from "@/lib/db/failures";
import { regressionsInWords } from "@/lib/render/words/regression-words";
import { total, type Counts } from "@/lib/stats/counts";
import { nameTests } from "../failure/stopped-tests";
import { findOnsetNotes } from "../life/onset";
import { loadScope, reportData, type Scope } from "./scope";

const MOST = { tests: 20, errorIds: 10, errors: 3, onsets: 20 };

/** The tests that got worse in a scope's last week. */
export async function reportRegressions(context: Context, scope: Scope): Promise<Regression[]> {
  const { series, everySeries, asOf } = scope;
  if (series.length === 0) return [];
  const places = series.length < everySeries.length ? series.map(({ job, branch }) => ({ job, branch })) : undefined;
  const items = await findRegressions(context, places, asOf);
  if (items.length === 0) return [];
  const names = await nameTests(items.flatMap(({ testIds }) => testIds.map((id) => ({ id }))));
  const titles = await findErrorTitles(items.flatMap(({ errorIds }) => errorIds.slice(0, MOST.errors)));
  const onsets = await findOnsetNotes(
    context,
    items.slice(0, MOST.onsets).map(({ errorIds }) => errorIds[0]!),
    asOf,
  );
  const sideOf = (counts: Counts) => ({ failed: counts.failed, runs: total(counts) });
  return items.map(({ testIds, before, recent, evidence, since, jobs, errorIds }, index) => {
    const tests = names.splice(0, testIds.length);
    return {
      tests: tests.slice(0, MOST.tests),
      moreTests: Math.max(0, tests.length - MOST.tests),
      owner: tests.map(({ name }) => ownerOfTest(name, context.config)).find(Boolean) ?? null,
      ...{ before: sideOf(before), recent: sideOf(recent), evidence, since: toIso(since), jobs },
      onset: onsets[index] ?? null,
      errorIds: errorIds.slice(0, MOST.errorIds),
      errors: errorIds.slice(0, MOST.errors).map((id) => ({ id, title: titles.get(id) ?? id })),
    };
  });
}

/** With what its page offers to narrow it by. */
export async function getRegressions(context: Context, query: BoardQuery) {
  const scope = await loadScope(context, query);
  const items = await reportRegressions(context, scope);
  const { newestAt, synthetic, complete } = await reportData(context, scope);
  const firstAt = scope.series.reduce((first, row) => Math.min(first, row.firstAt), Infinity);
  const summary = regressionsInWords(items, firstAt <= scope.newestAt - REGRESSION_SIDES.recent);
  return { items, summary, newestAt, synthetic, complete, branches: scope.branches, names: scope.names };
}

import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Paging } from "@/lib/contracts/common";
import { axisOver, fillSlots } from "@/lib/domain/board/slots";
import type { Outcome } from "@/lib/domain/run/run";
import { branchOrder, keyOfSeries, type SeriesName } from "@/lib/judge/status/series";
import { isRunning } from "@/lib/judge/status/status";
import { passRate } from "@/lib/stats/counts";
import { paged } from "../paging";
import { runsOf, type Scope, type SeriesRow } from "./scope";

const STRIP_RUNS = 14;

/** `at` and `outcome` are those of the run that stands for the slot. Only one that failed is linked. */
export type LaneSlot = [
  slot: number,
  passed: number,
  failed: number,
  at: number,
  outcome: Outcome,
  buildId: string | null,
];

/** The latest runs of some series, by their keys. */
export function findStrips(scope: Scope, names: readonly SeriesName[]) {
  const keys = new Set(names.map(keyOfSeries));
  const stripOf = (row: SeriesRow) =>
    runsOf(scope, row, Infinity, STRIP_RUNS).map(({ buildId, at, outcome }) => ({ buildId, at: toIso(at), outcome }));
  return new Map(
    scope.series.filter((row) => keys.has(keyOfSeries(row))).map((row) => [keyOfSeries(row), stripOf(row)]),
  );
}

const isRed = ({ kind }: SeriesRow) => kind === "failing" || kind === "no-result";
const rankOf = (row: SeriesRow) => (!isRunning(row) ? 3 : isRed(row) ? -1 : (passRate(row) ?? 2));

/** One page of a scope's series on one time axis, by repo and branch. The repo with the most failing jobs comes first,
 * and on each branch those that block, the failing, the worst, and last the long red. */
export function getJobRows(scope: Scope, paging: Paging) {
  const drawn = scope.series.filter(({ lastAt, isFormerName }) => lastAt >= scope.from && !isFormerName);
  const oldest = drawn.reduce((first, { firstAt }) => Math.min(first, firstAt), scope.newestAt);
  const axis = axisOver(Math.max(scope.from, oldest), scope.newestAt);
  const redOfRepo = groupBy(drawn.filter(isRed), ({ repo }) => repo);
  const redIn = (repo: string | null) => redOfRepo.get(repo)?.length ?? 0;
  const ranked = drawn.sort(
    (a, b) =>
      redIn(b.repo) - redIn(a.repo) ||
      (a.repo === b.repo ? 0 : (a.repo ?? "~") < (b.repo ?? "~") ? -1 : 1) ||
      branchOrder(a.branch, b.branch) ||
      Number(b.isBlocking) - Number(a.isBlocking) ||
      Number(a.isLongRed) - Number(b.isLongRed) ||
      rankOf(a) - rankOf(b),
  );
  const { items, nextCursor } = paged(ranked, paging);
  const rows = items.map((row) => {
    const { job, repo, branch, labels, passed, failed, kind, movedTo } = row;
    const slots = fillSlots(axis, runsOf(scope, row, axis.from)).map(({ slot, passed, failed, shown }): LaneSlot => [
      slot,
      passed,
      failed,
      shown.at,
      shown.outcome,
      failed > 0 ? shown.buildId : null,
    ]);
    return { job, repo, branch, labels, passed, failed, kind, movedTo, slots, blocking: row.isBlocking };
  });
  const longStopped = scope.series.filter(({ lastAt, kind }) => lastAt < scope.from && kind !== "moved").length;
  return { axis, rows, nextCursor, total: ranked.length, longStopped };
}

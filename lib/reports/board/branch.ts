import { findCurrentLives, findLives } from "@/lib/answers/lives";
import { pastOffThread } from "@/lib/answers/off-thread";
import type { Lives } from "@/lib/answers/packed-lives";
import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { BranchQuery, BranchReport } from "@/lib/contracts/board";
import { findRunsById } from "@/lib/db/runs";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { isOpenState } from "@/lib/judge/life/state";
import {
  countJobs,
  countJobsByStatus,
  isRunning,
  STATUSES,
  worstStatus,
  type StatusKind,
} from "@/lib/judge/status/status";
import { branchInWords } from "@/lib/render/words/status-words";
import { reportErrors } from "../failure/errors";
import { withoutOutages } from "../failure/figures";
import { listStoppedTests } from "../failure/stopped-tests";
import { reportRun } from "../job/runs";
import { listFailing } from "./board";
import { stateIn } from "./board-errors";
import { findStrips } from "./job-rows";
import { historyOf, loadScope, reportData, reposOf, type Scope } from "./scope";

/** Besides those that fail a job now, so many of the costliest open errors are listed. */
const MOST_ERRORS = 100;
const MOST_STRIPS = 100;

/** Whether one can release from a branch. */
export async function getBranch(context: Context, query: BranchQuery): Promise<BranchReport> {
  return reportBranch(context, await loadScope(context, query), query.branch);
}

async function reportBranch(context: Context, scope: Scope, branch: string): Promise<BranchReport> {
  const own = scope.series.filter(({ isOfPulls }) => !isOfPulls);
  const lives = await findCurrentLives(context, scope.asOf);
  // An error is not mended by its job's stopping.
  const unmoved = own.filter(({ kind }) => kind !== "moved");
  const withOutages = historyOf(scope, unmoved);
  const history = withoutOutages(context, withOutages);
  const failingNow = new Set(own.flatMap(({ kind, failing }) => (kind === "failing" ? failing!.errorIds : [])));
  const others = history.findErrorIds().filter((id) => !failingNow.has(id) && !isUnexplained(id));
  const open = await findOpen(context, scope, lives, others);
  const summaries = [
    ...history.rankShown(MOST_ERRORS, failingNow),
    ...history.rankErrors({ offset: 0, limit: MOST_ERRORS }, (id) => open.has(id)).items,
  ];
  const errors = (await reportErrors(context, summaries, "ever", scope.asOf)).map((error) => ({
    ...error,
    state: stateIn(scope, error),
  }));
  const openErrors =
    open.size + withOutages.findErrorIds().filter((id) => failingNow.has(id) && !isUnexplained(id)).length;
  const failingPresubmits = listFailing(
    scope.live.filter(({ isOfPulls }) => isOfPulls),
    lives,
  );
  const stoppedTests = await listStoppedTests(historyOf(scope, scope.live));
  const counts = countJobsByStatus(own);
  const kindOf = new Map([...groupBy(own, ({ job }) => job)].map(([job, rows]) => [job, worstStatus(rows)!.kind]));
  const rowsThatAre = (wanted: StatusKind) => own.filter(({ kind }) => kind === wanted);
  // A leg that has stopped or has no result yet is told of, however the rest of its job stands.
  const standsApart = ({ job, kind }: Scope["series"][number]) => kind !== kindOf.get(job);
  const stoppedRed = rowsThatAre("stopped").filter(({ failing, lastAt }) => failing && lastAt >= scope.from);
  const stoppedFailing = countJobs(stoppedRed.filter((row) => !standsApart(row)));
  const withLeg = {
    unknown: countJobs(rowsThatAre("unknown").filter(standsApart)),
    stopped: countJobs(rowsThatAre("stopped").filter(standsApart)),
    stoppedFailing: countJobs(stoppedRed.filter(standsApart)),
  };
  const presubmits = countJobsByStatus(failingPresubmits);
  const unproven = rowsThatAre("unknown").filter(({ isBlocking }) => isBlocking).length;
  const obstacles = counts.failing + counts["no-result"] + stoppedRed.length + failingPresubmits.length + unproven;
  const summary = branchInWords({
    ...{ branch, counts, stoppedFailing, withLeg, openErrors },
    blocking: own.filter((row) => row.isBlocking && isRunning(row)),
    withoutResultSince: Math.min(...own.flatMap(({ withoutResult }) => withoutResult?.since ?? [])),
    failingPresubmits: presubmits.failing,
    presubmitsWithoutResult: presubmits["no-result"],
    stoppedTests: new Set(stoppedTests.map(({ id }) => id)).size,
  });
  return {
    ...{ branch, summary, failingPresubmits, errors, stoppedTests },
    totals: { errors: openErrors },
    ready: counts.passing > 0 && obstacles === 0,
    jobs: await reportJobs(context, own),
    repos: reposOf(scope.everySeries.filter((row) => row.branch === branch)),
    ...(await reportData(context, scope)),
  };
}

/** A branch's window may start before that of the current lives. */
async function findOpen(context: Context, scope: Scope, lives: Lives, ids: readonly string[]): Promise<Set<string>> {
  const unjudged = ids.filter((id) => !Object.hasOwn(lives, id));
  const older = new Map((await findLives(context, unjudged, scope.asOf)).map((life) => [life.id, life]));
  return new Set(ids.filter((id) => isOpenState(stateIn(scope, older.get(id) ?? lives[id]!))));
}

async function reportJobs(context: Context, rows: Scope["series"]): Promise<BranchReport["jobs"]> {
  const runs = new Map(
    (
      await findRunsById(
        context,
        rows.map(({ latestRunId }) => latestRunId),
      )
    ).map((run) => [run.id, run]),
  );
  return rows
    .flatMap(({ job, labels, kind, failing, withoutResult, latestRunId, passed, failed, movedTo, ...row }) => {
      // A run may have been removed since its history was read.
      const latest = runs.get(latestRunId);
      if (!latest) return [];
      return {
        ...{ job, labels, kind, passed, failed, movedTo, blocking: row.isBlocking, longRed: row.isLongRed },
        latest: reportRun(context, job, latest),
        streak: failing?.runs ?? 0,
        errorIds: failing?.errorIds ?? [],
        withoutResult: withoutResult && { runs: withoutResult.runs, since: toIso(withoutResult.since) },
        stale: kind === "stopped",
      };
    })
    .sort(
      (a, b) =>
        Number(b.blocking) - Number(a.blocking) ||
        STATUSES.indexOf(a.kind) - STATUSES.indexOf(b.kind) ||
        Number(a.longRed) - Number(b.longRed) ||
        b.streak - a.streak,
    );
}

/** A branch, with all that its page draws. */
export const getBranchView = pastOffThread("branch", async (context, query: BranchQuery) => {
  const scope = await loadScope(context, query);
  const report = await reportBranch(context, scope, query.branch);
  const drawn = report.jobs.slice(0, MOST_STRIPS).map(({ job, labels }) => ({ job, labels, branch: query.branch }));
  return {
    ...report,
    branches: scope.branches,
    strips: findStrips(scope, drawn),
    names: scope.names,
  };
});

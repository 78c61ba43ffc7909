import type { Context } from "@/lib/config/context";
import type { BranchQuery, BranchReport } from "@/lib/contracts/board";
import { findRunsById } from "@/lib/db/runs";
import { branchInWords } from "@/lib/domain/board/board-words";
import { findFailing } from "@/lib/domain/board/standing";
import type { Track } from "@/lib/domain/board/track";
import { hasGoneQuiet } from "@/lib/domain/failure/state";
import { isCounted } from "@/lib/domain/run/run";
import { reportErrors } from "../failure/errors";
import { listStoppedTests } from "../failure/stopped-tests";
import { reportRun } from "../job/runs";
import { lacksFix } from "../life/error-fixes";
import { findLives } from "../life/lives";
import { listFailing } from "./board";
import { findStrips } from "./job-rows";
import { countWindow, historyOf, loadScope, reportData, reposOf, type Scope } from "./scope";

/** Besides those that fail a job now, so many of the costliest errors are looked into. */
const MOST_ERRORS = 100;
const MOST_STRIPS = 100;

/** Whether one can release from a branch. */
export async function getBranch(context: Context, query: BranchQuery): Promise<BranchReport> {
  return reportBranch(context, await loadScope(context, query), query.branch);
}

async function reportBranch(context: Context, scope: Scope, branch: string): Promise<BranchReport> {
  const jobs = await reportJobs(context, scope);
  const running = jobs.filter(({ stale, movedTo }) => !stale && !movedTo);
  const history = historyOf(
    scope,
    scope.live.filter(({ isOfPulls }) => !isOfPulls),
  );
  const failingNow = new Set(running.flatMap(({ errorIds }) => errorIds));
  const summaries = [true, false].flatMap(
    (isFailing) =>
      history.rankErrors({ offset: 0, limit: MOST_ERRORS }, (id) => failingNow.has(id) === isFailing).items,
  );
  const reports = await reportErrors(context, summaries, "ever", scope.asOf);
  const goneIds = reports.flatMap(({ id, state }) => (state === "gone" ? id : []));
  const unfixed = await findUnfixed(context, goneIds, branch, scope.asOf);
  // An error that is gone from the trunk stays open on a branch that it still fails, or that its fix has not reached.
  const errors = reports.filter(
    ({ id, state }) => failingNow.has(id) || unfixed.has(id) || (state !== "gone" && state !== "quiet"),
  );
  const failingPresubmits = listFailing(scope.live.filter(({ isOfPulls }) => isOfPulls));
  const stoppedTests = await listStoppedTests(historyOf(scope, scope.live));
  const countOf = (outcome: string) => running.filter(({ latest }) => latest.outcome === outcome).length;
  const summary = branchInWords({
    branch,
    passed: countOf("passed"),
    failed: countOf("failed"),
    undecided: running.filter(({ latest }) => !isCounted(latest)).length,
    stopped: jobs.filter(({ stale }) => stale).length,
    moved: jobs.filter(({ movedTo }) => movedTo).length,
    failingPresubmits: failingPresubmits.length,
    openErrors: errors.length,
    stoppedTests: new Set(stoppedTests.map(({ id }) => id)).size,
  });
  const repos = reposOf(scope.everyTrack.filter((track) => track.branch === branch));
  return {
    branch,
    summary,
    jobs,
    failingPresubmits,
    errors,
    stoppedTests,
    repos,
    ...(await reportData(context, scope)),
  };
}

/** Of these errors, those that a branch has no fix for, and that have not gone quiet there either. */
async function findUnfixed(context: Context, ids: readonly string[], branch: string, asOf: number | undefined) {
  const unfixed = (await findLives(context, ids, asOf)).filter(
    ({ fixes, courses }) => lacksFix(branch, fixes) && !hasGoneQuiet(courses.filter((one) => one.branch === branch)),
  );
  return new Set(unfixed.map(({ id }) => id));
}

async function reportJobs(context: Context, scope: Scope): Promise<BranchReport["jobs"]> {
  const tracks = scope.tracks.filter(({ isOfPulls }) => !isOfPulls);
  const latestOf = ({ runs }: Track) => (runs.findLast(isCounted) ?? runs.at(-1)!).runId;
  const runs = new Map((await findRunsById(context, tracks.map(latestOf))).map((run) => [run.id, run]));
  const live = new Set(scope.live);
  return tracks
    .flatMap((track) => {
      // A run may have been removed since its history was read.
      const latest = runs.get(latestOf(track));
      if (!latest) return [];
      const { runs: streak = 0, errorIds = [] } = findFailing(track) ?? {};
      const counts = countWindow(context, scope, track);
      const movedTo = live.has(track) ? null : scope.findMove(track);
      return {
        job: track.job,
        latest: reportRun(context, track.job, latest),
        streak,
        errorIds,
        ...counts,
        stale: !live.has(track) && movedTo === null,
        movedTo,
      };
    })
    .sort((a, b) => Number(a.stale || !!a.movedTo) - Number(b.stale || !!b.movedTo) || b.streak - a.streak);
}

/** A branch, with all that its page draws. */
export async function getBranchView(context: Context, query: BranchQuery) {
  const scope = await loadScope(context, query);
  const report = await reportBranch(context, scope, query.branch);
  const { branch } = query;
  const drawn = report.jobs.slice(0, MOST_STRIPS).map(({ job }) => ({ job, branch }));
  return {
    ...report,
    branches: scope.branches,
    strips: await findStrips(context, scope, drawn),
    names: scope.everyTrack.map(({ job, repo }) => ({ job, repo })),
  };
}

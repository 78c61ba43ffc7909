import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Paging } from "@/lib/contracts/common";
import { findRunsById } from "@/lib/db/runs";
import { axisOver, fillSlots } from "@/lib/domain/board/slots";
import { branchOrder, keyOfTrack, type Track, type TrackRun } from "@/lib/domain/board/track";
import { passRate } from "@/lib/stats/counts";
import { paged } from "../paging";
import { countWindow, type Scope } from "./scope";

const STRIP_RUNS = 14;

export type JobRows = Awaited<ReturnType<typeof getJobRows>>;
export type Strips = Awaited<ReturnType<typeof findStrips>>;

async function findBuildIds(context: Context, runs: readonly TrackRun[]): Promise<Map<number, string>> {
  const stored = await findRunsById(
    context,
    runs.map(({ runId }) => runId),
  );
  return new Map(stored.map(({ id, buildId }) => [id, buildId]));
}

/** The latest runs of some jobs, by their tracks' keys. */
export async function findStrips(context: Context, { tracks }: Scope, jobs: readonly Pick<Track, "job" | "branch">[]) {
  const keys = new Set(jobs.map(keyOfTrack));
  const latest = tracks
    .filter((track) => keys.has(keyOfTrack(track)))
    .map((track) => ({ track, runs: track.runs.slice(-STRIP_RUNS) }));
  const buildIds = await findBuildIds(
    context,
    latest.flatMap(({ runs }) => runs),
  );
  const report = ({ runId, at, outcome }: TrackRun) =>
    buildIds.has(runId) ? { buildId: buildIds.get(runId)!, at: toIso(at), outcome } : [];
  return new Map(latest.map(({ track, runs }) => [keyOfTrack(track), runs.flatMap(report)]));
}

/** One page of a scope's jobs on one time axis, by repo and branch. The repo with the most failing jobs comes first,
 * and on each branch the failing jobs, and then the worst. */
export async function getJobRows(
  context: Context,
  scope: Scope,
  failing: readonly Pick<Track, "job" | "repo" | "branch">[],
  paging: Paging,
) {
  const drawn = scope.tracks.filter(({ runs }) => runs.at(-1)!.at >= scope.from);
  const oldest = drawn.reduce((first, { runs }) => Math.min(first, runs[0]!.at), scope.newestAt);
  const axis = axisOver(Math.max(scope.from, oldest), scope.newestAt);
  const [red, redOfRepo, live] = [
    new Set(failing.map(keyOfTrack)),
    groupBy(failing, ({ repo }) => repo),
    new Set(scope.live),
  ];
  const ranked = drawn
    .map((track) => {
      const { job, repo, branch, runs } = track;
      const counts = countWindow(context, scope, track);
      const rank = !live.has(track) ? 3 : red.has(keyOfTrack(track)) ? -1 : (passRate(counts) ?? 2);
      const movedTo = live.has(track) ? null : scope.findMove(track);
      return {
        job,
        repo,
        branch,
        runs,
        ...counts,
        hasStopped: !live.has(track) && movedTo === null,
        movedTo,
        rank,
        redInRepo: redOfRepo.get(repo)?.length ?? 0,
      };
    })
    .sort(
      (a, b) =>
        b.redInRepo - a.redInRepo ||
        (a.repo === b.repo ? 0 : (a.repo ?? "~") < (b.repo ?? "~") ? -1 : 1) ||
        branchOrder(a.branch, b.branch) ||
        a.rank - b.rank,
    );
  const { items, nextCursor } = paged(ranked, paging);
  const slots = items.map(({ runs }) => fillSlots(axis, runs));
  const buildIds = await findBuildIds(
    context,
    slots.flat().flatMap(({ failed, shown }) => (failed > 0 ? shown : [])),
  );
  const rows = items.map(({ job, repo, branch, passed, failed, hasStopped, movedTo }, index) => ({
    ...{ job, repo, branch, passed, failed, hasStopped, movedTo },
    cells: slots[index]!.map(({ shown: { runId, at, outcome }, ...counts }) => ({
      ...counts,
      at,
      outcome,
      buildId: buildIds.get(runId),
    })),
  }));
  const longStopped = scope.tracks.filter(
    (track) => track.runs.at(-1)!.at < scope.from && scope.findMove(track) === null,
  ).length;
  return { axis, rows, nextCursor, total: ranked.length, longStopped };
}

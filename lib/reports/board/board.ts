import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Board, BoardQuery, FailingJob } from "@/lib/contracts/board";
import { boardInWords } from "@/lib/domain/board/board-words";
import { findFailing, findRecovery } from "@/lib/domain/board/standing";
import type { Track } from "@/lib/domain/board/track";
import { listStoppedTests } from "../failure/stopped-tests";
import { reportBoardErrors } from "./board-errors";
import { reportOutages } from "./outages";
import { historyOf, loadScope, reportData, reposOf, type Scope } from "./scope";

/** What is red now, what is new, and what came back. */
export async function getBoard(context: Context, query: BoardQuery = {}): Promise<Board> {
  const scope = await loadScope(context, query);
  return (await reportBoard(context, scope, listFailing(scope.live))).board;
}

/** The longest streak first, and then the latest to fail. */
export function listFailing(tracks: readonly Track[]): FailingJob[] {
  return tracks
    .flatMap((track) => {
      const { job, repo, branch } = track;
      const streak = findFailing(track);
      if (!streak) return [];
      return {
        job,
        repo,
        branch,
        streak: streak.runs,
        since: toIso(streak.since),
        errorIds: streak.errorIds,
        pulls: streak.pulls,
      };
    })
    .sort((a, b) => b.streak - a.streak || Date.parse(b.since) - Date.parse(a.since));
}

function listRecovered({ live, newestAt }: Scope): Board["recovered"] {
  return live
    .flatMap((track) => {
      const { job, repo, branch } = track;
      const recovery = findRecovery(track, newestAt);
      return recovery ? { job, repo, branch, since: toIso(recovery.since), streak: recovery.after.runs } : [];
    })
    .sort((a, b) => b.streak - a.streak);
}

/** `errorsById` holds the board's errors, and those of `namedIds`. */
export async function reportBoard(
  context: Context,
  scope: Scope,
  failing: FailingJob[],
  namedIds: readonly string[] = [],
) {
  const history = historyOf(scope, scope.live);
  const { byId: errorsById, ...errors } = await reportBoardErrors(context, scope, history, namedIds);
  const board: Board = {
    failing,
    ...errors,
    recovered: listRecovered(scope),
    outages: await reportOutages(context, scope),
    stoppedTests: await listStoppedTests(history),
    repos: reposOf(scope.everyTrack),
    branches: scope.branches,
    summary: boardInWords(failing, new Set(scope.live.map(({ job }) => job)).size, errors),
    ...(await reportData(context, scope)),
  };
  return { board, errorsById, history };
}

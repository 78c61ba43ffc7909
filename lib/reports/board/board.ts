import { findCurrentLives } from "@/lib/answers/lives";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Board, BoardQuery, FailingJob } from "@/lib/contracts/board";
import { stateOn, type LifeJudgement } from "@/lib/judge/life/state";
import { boardInWords } from "@/lib/render/words/standing-words";
import { listStoppedTests } from "../failure/stopped-tests";
import { reportBoardErrors } from "./board-errors";
import { reportOutages } from "./outages";
import { historyOf, loadScope, reportData, reposOf, type Scope, type SeriesRow } from "./scope";

export type Lives = Readonly<Record<string, LifeJudgement>>;

/** What is red now, what is new, and what came back. */
export async function getBoard(context: Context, query: BoardQuery = {}): Promise<Board> {
  return (await reportBoard(context, await loadScope(context, query))).board;
}

const nameOf = ({ job, repo, branch, labels }: SeriesRow) => ({ job, repo, branch, labels });

/** Those that fail and then those without results: the longest streak first, and then the latest to begin. */
export function listFailing(rows: readonly SeriesRow[], lives: Lives): FailingJob[] {
  return rows
    .flatMap((row): FailingJob | [] => {
      const { kind, failing, withoutResult } = row;
      if (withoutResult) {
        const { runs: streak, since } = withoutResult;
        return {
          ...nameOf(row),
          kind: "no-result",
          streak,
          since: toIso(since),
          errorIds: [],
          pulls: null,
          state: null,
        };
      }
      if (kind !== "failing" || !failing) return [];
      const { runs: streak, since, errorIds, pulls } = failing;
      const life = lives[errorIds[0] ?? ""];
      return {
        ...nameOf(row),
        kind,
        streak,
        since: toIso(since),
        errorIds,
        pulls,
        state: life ? stateOn(life, row) : null,
      };
    })
    .sort(
      (a, b) =>
        Number(a.kind !== "failing") - Number(b.kind !== "failing") ||
        b.streak - a.streak ||
        Date.parse(b.since) - Date.parse(a.since),
    );
}

function listRecovered({ live }: Scope): Board["recovered"] {
  return live
    .flatMap((row) =>
      row.recovered ? { ...nameOf(row), since: toIso(row.recovered.since), streak: row.recovered.after.runs } : [],
    )
    .sort((a, b) => b.streak - a.streak);
}

/** A red job that stops running leaves the failing ones without having been mended. */
function listStopped({ series, from }: Scope): Board["stopped"] {
  return series
    .flatMap((row) =>
      row.kind === "stopped" && row.failing && row.lastAt >= from
        ? { ...nameOf(row), since: toIso(row.lastAt), streak: row.failing.runs }
        : [],
    )
    .sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
}

/** `errorsById` holds the board's errors, and the first of each of the first `namedRows` failing jobs. */
export async function reportBoard(context: Context, scope: Scope, namedRows = 0) {
  const history = historyOf(scope, scope.live);
  const lives = await findCurrentLives(context, scope.asOf);
  const failing = listFailing(scope.live, lives);
  const namedIds = failing.slice(0, namedRows).flatMap(({ errorIds }) => errorIds.slice(0, 1));
  const { byId: errorsById, ...errors } = await reportBoardErrors(context, scope, history, lives, namedIds);
  const countJobs = (rows: readonly SeriesRow[]) => new Set(rows.map(({ job }) => job)).size;
  const board: Board = {
    failing,
    ...errors,
    recovered: listRecovered(scope),
    stopped: listStopped(scope),
    outages: await reportOutages(context, scope),
    stoppedTests: await listStoppedTests(history),
    repos: reposOf(scope.everySeries),
    branches: scope.branches,
    summary: boardInWords(failing, { running: countJobs(scope.live), stored: countJobs(scope.series) }, errors),
    ...(await reportData(context, scope)),
  };
  return { board, errorsById, history, lives };
}

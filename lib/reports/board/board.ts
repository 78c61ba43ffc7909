import { findCurrentLives } from "@/lib/answers/lives";
import type { Lives } from "@/lib/answers/packed-lives";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Board, BoardQuery, FailingJob } from "@/lib/contracts/board";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { stateOn } from "@/lib/judge/life/state";
import { countJobs } from "@/lib/judge/status/status";
import { boardInWords } from "@/lib/render/words/status-words";
import { withoutOutages } from "../failure/figures";
import { listStoppedTests } from "../failure/stopped-tests";
import { reportBoardErrors } from "./board-errors";
import { reportOutages } from "./outages";
import { reportRegressions } from "./regressions";
import { historyOf, loadScope, reportData, type Scope, type SeriesRow } from "./scope";

/** The API's board is polled, so its long lists are cut. Each has a route of its own. */
const [MOST_LISTED, MOST_ERROR_IDS] = [20, 10];

/** What is red now, what is new, and what came back. */
export async function getBoard(context: Context, query: BoardQuery = {}): Promise<Board> {
  const { board } = await reportBoard(context, await loadScope(context, query));
  const fewErrors = <Row extends { errorIds: string[] }>(row: Row) => ({
    ...row,
    errorIds: row.errorIds.slice(0, MOST_ERROR_IDS),
  });
  const { failing, outages, newErrors, returned, stoppedTests, regressions } = board;
  return {
    ...board,
    failing: failing.map(fewErrors),
    outages: outages.map(fewErrors),
    newErrors: newErrors.slice(0, MOST_LISTED),
    returned: returned.slice(0, MOST_LISTED),
    stoppedTests: stoppedTests.slice(0, MOST_LISTED),
    regressions: regressions.slice(0, MOST_LISTED),
  };
}

const nameOf = ({ job, repo, branch, labels }: SeriesRow) => ({ job, repo, branch, labels });

/** Those that block come first, and the long red last. Among equals: those that fail before those without results, the
 * longest streak, and then the latest to begin. */
export function listFailing(rows: readonly SeriesRow[], lives: Lives): FailingJob[] {
  return rows
    .flatMap((row): FailingJob | [] => {
      const { kind, failing, withoutResult } = row;
      const about = { blocking: row.isBlocking, longRed: row.isLongRed, ...nameOf(row) };
      if (withoutResult) {
        const { runs: streak, since } = withoutResult;
        return {
          kind: "no-result",
          streak,
          since: toIso(since),
          errorIds: [],
          pulls: null,
          state: null,
          ...about,
        };
      }
      if (kind !== "failing" || !failing) return [];
      const { runs: streak, since, errorIds, pulls } = failing;
      const life = isUnexplained(errorIds[0] ?? "") ? undefined : lives[errorIds[0] ?? ""];
      return {
        kind,
        streak,
        since: toIso(since),
        errorIds,
        pulls,
        state: life ? stateOn(life, row) : null,
        ...about,
      };
    })
    .sort(
      (a, b) =>
        Number(b.blocking) - Number(a.blocking) ||
        Number(a.longRed) - Number(b.longRed) ||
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

/** `errorsById` holds the board's errors, and the first of each failing job that `pickShown` picks. No list is cut. */
export async function reportBoard(context: Context, scope: Scope, pickShown?: (failing: FailingJob[]) => FailingJob[]) {
  const history = historyOf(scope, scope.live);
  const lives = await findCurrentLives(context, scope.asOf);
  const failing = listFailing(scope.live, lives);
  const shown = pickShown?.(failing) ?? [];
  const namedIds = shown.flatMap(({ errorIds }) => errorIds.slice(0, 1));
  const { byId: errorsById, counts, ...errors } = await reportBoardErrors(context, scope, history, lives, namedIds);
  const stoppedTests = await listStoppedTests(history);
  const regressions = await reportRegressions(context, scope);
  // That required presubmits pass is no headline, unless the config says what blocks.
  const leadsWithBlocking = [...context.config.groups, ...failing].some(({ blocking }) => blocking);
  const jobs = {
    running: countJobs(scope.live),
    stored: countJobs(scope.series),
    blocking: leadsWithBlocking ? countJobs(scope.live.filter(({ isBlocking }) => isBlocking)) : 0,
  };
  const board: Board = {
    failing,
    ...errors,
    recovered: listRecovered(scope),
    stopped: listStopped(scope),
    outages: await reportOutages(context, scope),
    stoppedTests,
    regressions,
    totals: { ...counts, stoppedTests: stoppedTests.length, regressions: regressions.length },
    groups: context.config.groups.map(({ name, blocking }) => ({ name, blocking })),
    repos: scope.repos,
    branches: scope.branches,
    summary: boardInWords(failing, jobs, errors),
    ...(await reportData(context, scope)),
  };
  return { board, shown, errorsById, history: withoutOutages(context, history), lives };
}

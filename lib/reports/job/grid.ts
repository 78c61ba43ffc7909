import type { Context } from "@/lib/config/context";
import type { RunMark } from "@/lib/contracts/timeline";
import type { Grid, GridQuery, TestReport } from "@/lib/contracts/tests";
import { findLastRuns } from "@/lib/db/runs";
import { countTests } from "@/lib/db/test-results";
import { CELL, countCells, encodeCells } from "@/lib/domain/failure/test-history";
import { distinct, groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import { foldRuns } from "@/lib/domain/run/fold-runs";
import { windowOf } from "@/lib/domain/run/window";
import type { Run } from "@/lib/domain/run/run";
import { withoutLabels } from "@/lib/domain/run/test-identity";
import { loadFailingTable, loadTestTable } from "../failure/test-table";
import { requireJob } from "./jobs";
import { markOf } from "./timeline";

const MAX_PAGE_RUNS = 2000;
/** One collapsed run can fail thousands of tests. */
const MAX_FAILING_ROWS = 200;

/** A job whose tests' names are made up anew in each run has far too many to read them all. */
async function loadTests(runs: readonly Run[], wanted: GridQuery["rows"]) {
  if (wanted === "all") {
    const { rows } = await loadTestTable(runs);
    return { rows, tests: rows.size };
  }
  const { rows, lists } = await loadFailingTable(runs);
  return { rows, tests: await countTests(distinct(lists.flat())) };
}

/** Those that failed most come first. */
async function loadRows(runs: readonly Run[], wanted: GridQuery["rows"]) {
  const table = await loadTests(runs, wanted);
  const rows = [...table.rows.values()]
    .map((row) => ({ ...row, ...countCells(row.cells) }))
    .sort(
      (a, b) => b.failed - b.flaky - (a.failed - a.flaky) || b.flaky - a.flaky || (a.test.name < b.test.name ? -1 : 1),
    );
  return { rows, passingTests: table.tests - rows.filter(({ failed }) => failed > 0).length };
}

export async function getGrid(context: Context, query: GridQuery): Promise<Grid> {
  const job = await requireJob(context, query.job);
  const { runs, older } = await findLastRuns(context, job.id, windowOf(job, query), query.runs);
  const { rows, passingTests } = await loadRows(runs, query.rows);
  return {
    runs: runs.map(({ buildId, at, outcome, commit, pull }) => ({ buildId, at: toIso(at), outcome, commit, pull })),
    olderRuns: older,
    passingTests,
    tests: rows.map(({ test, cells }) => ({ id: test.testId, name: test.name, cells: encodeCells(cells) })),
  };
}

export type FoldedGrid = Awaited<ReturnType<typeof foldedGridOf>>;

/** The grid of a job's page, for its runs oldest first. Tests that are broken now come before all others. */
export async function foldedGridOf(inRange: readonly Run[], wanted: GridQuery["rows"], failing: readonly TestReport[]) {
  const runs = inRange.slice(-MAX_PAGE_RUNS);
  const { rows, passingTests } = await loadRows(runs, wanted);
  const kinds = new Map(failing.map(({ id, kind }) => [id, kind]));
  const isBroken = ({ test }: (typeof rows)[number]) => Number(kinds.get(test.testId) === "broken");
  const shown = rows
    .sort((a, b) => isBroken(b) - isBroken(a))
    .slice(0, wanted === "all" ? undefined : MAX_FAILING_ROWS);
  const withFlakes = rows.filter(({ flaky }) => flaky > 0);
  const namesakes = groupBy(shown, ({ test }) => withoutLabels(test.name));
  return {
    runs: runs.map((run): RunMark => markOf(run)),
    /** What each run tested: its PR, or else its commit. */
    revisions: runs.map(({ pull, commit }) => (pull ? `#${pull}` : (commit?.slice(0, 8) ?? ""))),
    columns: foldRuns(
      runs.map(({ outcome }, place) => ({
        outcome,
        isFlaky: withFlakes.some(({ cells }) => cells[place] === CELL.flaky),
      })),
    ),
    olderRuns: inRange.length - runs.length,
    passingTests,
    moreTests: rows.length - shown.length,
    tests: shown.map(({ test: { testId: id, name, classname }, cells }) => ({
      id,
      name: namesakes.get(withoutLabels(name))!.length === 1 ? withoutLabels(name) : `${name} (${classname})`,
      kind: kinds.get(id) ?? null,
      cells: encodeCells(cells),
    })),
  };
}

import type { Context } from "@/lib/config/context";
import type { Grid, GridQuery } from "@/lib/contracts/tests";
import { findLastRuns } from "@/lib/db/runs";
import { countCells, encodeCells } from "@/lib/domain/failure/test-history";
import { toIso } from "@/lib/base/time";
import { requireJob } from "./jobs";
import { windowOf } from "@/lib/domain/run/job-summary";
import { loadTestTable } from "../failure/test-table";

/** Tests by runs, with the rows that failed most first. */
export async function getGrid(context: Context, query: GridQuery): Promise<Grid> {
  const job = await requireJob(context, query.job);
  const { runs, older } = await findLastRuns(context, job.id, windowOf(job, query), query.runs);
  const rows = [...(await loadTestTable(runs)).rows.values()].map((row) => ({ ...row, ...countCells(row.cells) }));
  const shown = rows
    .filter(({ failed }) => failed > 0 || query.rows === "all")
    .sort(
      (a, b) => b.failed - b.flaky - (a.failed - a.flaky) || b.flaky - a.flaky || (a.test.name < b.test.name ? -1 : 1),
    );
  return {
    runs: runs.map(({ buildId, at, outcome, commit, pull }) => ({ buildId, at: toIso(at), outcome, commit, pull })),
    olderRuns: older,
    passingTests: rows.filter(({ failed }) => failed === 0).length,
    tests: shown.map(({ test, cells }) => ({ id: test.testId, name: test.name, cells: encodeCells(cells) })),
  };
}

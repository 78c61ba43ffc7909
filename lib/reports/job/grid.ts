import { LRUCache } from "lru-cache";
import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Grid, GridQuery, TestReport } from "@/lib/contracts/tests";
import type { RunMark } from "@/lib/contracts/timeline";
import { memoryOf } from "@/lib/db/client";
import type { Job } from "@/lib/db/jobs";
import { findLastRuns, findRuns } from "@/lib/db/runs";
import { countTests } from "@/lib/db/test-results";
import { CELL, countCells, encodeCells } from "@/lib/domain/failure/test-history";
import { foldRuns } from "@/lib/domain/run/fold-runs";
import { splitLegs } from "@/lib/domain/run/legs";
import type { Run } from "@/lib/domain/run/run";
import { withoutLabels } from "@/lib/domain/run/test-identity";
import { windowOf } from "@/lib/domain/run/window";
import { legInWords } from "@/lib/render/words/leg-words";
import { loadFailingTable, loadTestTable } from "../failure/test-table";
import { requireJob } from "./jobs";
import { markOf } from "./timeline";

const MAX_PAGE_RUNS = 2000;
/** One collapsed run can fail thousands of tests. */
const MAX_FAILING_ROWS = 200;
const COUNTS_KEPT = 1000;

/** A job whose tests' names are made up anew in each run has far too many to read them all. */
async function loadTests(job: Job, runs: readonly Run[], wanted: GridQuery["rows"]) {
  if (wanted === "all") {
    const { rows } = await loadTestTable(runs);
    return { rows, tests: rows.size };
  }
  const { rows, lists } = await loadFailingTable(runs);
  // Even counting them is most of such a grid's work, so it is done once for each version of the job.
  const counts = await memoryOf("test counts", () => new LRUCache<string, number>({ max: COUNTS_KEPT }));
  const key = shortHash([job.generation, job.version, runs.map(({ id }) => id)]);
  const tests = counts.get(key) ?? (await countTests(distinct(lists.flat())));
  counts.set(key, tests);
  return { rows, tests };
}

/** Those that failed most come first. */
async function loadRows(job: Job, runs: readonly Run[], wanted: GridQuery["rows"]) {
  const table = await loadTests(job, runs, wanted);
  const rows = [...table.rows.values()]
    .map((row) => ({ ...row, ...countCells(row.cells) }))
    .sort(
      (a, b) => b.failed - b.flaky - (a.failed - a.flaky) || b.flaky - a.flaky || (a.test.name < b.test.name ? -1 : 1),
    );
  return { rows, passingTests: table.tests - rows.filter(({ failed }) => failed > 0).length };
}

/** The names of a matrix's legs, and the runs of the one that is asked for, or else all. */
function chooseLeg(all: readonly Run[], leg: string | undefined) {
  const byName = groupBy(
    [...groupBy(all, ({ branch }) => branch).values()].flatMap((own) => splitLegs(own)),
    legInWords,
  );
  const legs = [...byName.keys()].filter(Boolean).sort();
  if (leg === undefined) return { legs, chosen: all };
  if (!legs.includes(leg)) throw new Problem("not-found", `These runs have no leg "${leg}".${didYouMean(leg, legs)}`);
  const own = new Set(byName.get(leg)!.flatMap(({ runs }) => runs));
  return { legs, chosen: all.filter((run) => own.has(run)) };
}

export async function getGrid(context: Context, query: GridQuery): Promise<Grid> {
  const job = await requireJob(context, query.job);
  const range = windowOf(job, query);
  const last = query.leg
    ? { runs: await findRuns(context, job.id, range), older: 0 }
    : await findLastRuns(context, job.id, range, query.runs);
  const { legs, chosen } = chooseLeg(last.runs, query.leg);
  const runs = chosen.slice(-query.runs);
  const { rows, passingTests } = await loadRows(job, runs, query.rows);
  return {
    runs: runs.map(({ buildId, at, outcome, commit, pull, labels }) => ({
      buildId,
      at: toIso(at),
      outcome,
      commit,
      pull,
      labels,
    })),
    legs,
    olderRuns: last.older + chosen.length - runs.length,
    passingTests,
    tests: rows.map(({ test, cells }) => ({ id: test.testId, name: test.name, cells: encodeCells(cells) })),
  };
}

export type FoldedGrid = Awaited<ReturnType<typeof foldedGridOf>>;

/** The grid of a job's page, for its runs oldest first. Tests that are broken now come before all others. */
export async function foldedGridOf(
  job: Job,
  all: readonly Run[],
  { rows: wanted, leg }: Pick<GridQuery, "rows" | "leg">,
  failing: readonly TestReport[],
) {
  const { legs, chosen: inRange } = chooseLeg(all, leg);
  const runs = inRange.slice(-MAX_PAGE_RUNS);
  const { rows, passingTests } = await loadRows(job, runs, wanted);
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
    legs,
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

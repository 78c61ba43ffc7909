import { refreshJobs } from "@/ingest/store/refresh-jobs";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { loadConfig } from "@/lib/config";
import { database, writeTransaction, type Database } from "@/lib/db/client";
import { databaseLocation } from "@/lib/db/location";
import { packCaseIds, packResults } from "@/lib/db/packing";
import { execute, select } from "@/lib/db/sql";
import { ERROR_RULES_VERSION } from "@/lib/domain/failure/describe-error";
import { shortHash } from "@/lib/base/hash";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { nameHashOf } from "@/lib/domain/run/test-identity";
import { DAY, toIso } from "@/lib/base/time";
import { failureText, SIZE, type Project } from "./pages-project";

type Run = Project["runs"][number];

const ROWS_AT_ONCE = 10_000;
const BYTE_COLUMNS = ["caseIds", "statuses", "milliseconds"];
/** Above every row ID of one fortnight. */
const ID_STEP = 1_000_000;

const isPostgres = () => databaseLocation().dialect === "postgresql";
const quoted = (columns: string[]) => columns.map((column) => `"${column}"`).join(", ");
const timeOf = (at: number) => toIso(at).replace("Z", "+00:00");
const bytesOf = (bytes: Uint8Array) => `${isPostgres() ? "\\x" : ""}${Buffer.from(bytes).toString("hex")}`;

/** Writes rows directly, since a sync of this size would take far longer than the measurement. */
async function insert<Item>(db: Database, table: string, items: Item[], rowOf: (item: Item) => object) {
  for (let start = 0; start < items.length; start += ROWS_AT_ONCE) {
    const rows = items.slice(start, start + ROWS_AT_ONCE).map(rowOf);
    const columns = Object.keys(rows[0]!);
    const cellOf = (column: string) =>
      BYTE_COLUMNS.includes(column) ? `unhex(value->>'${column}')` : `value->>'${column}'`;
    const source = isPostgres()
      ? `${quoted(columns)} FROM json_populate_recordset(null::"${table}", $1::json)`
      : `${columns.map(cellOf)} FROM json_each($1)`;
    await execute(db, `INSERT INTO "${table}" (${quoted(columns)}) SELECT ${source}`, JSON.stringify(rows));
  }
}

/** Foreign keys take much of a bulk load, and no reader uses them. SQLite's settings reach this connection alone. */
async function prepareForBulk(db: Database) {
  if (!isPostgres()) {
    for (const setting of ["foreign_keys = OFF", "synchronous = OFF", "cache_size = -500000"])
      await execute(db, `PRAGMA ${setting}`);
    return;
  }
  const keys = await select<{ owner: string; name: string }>(
    db,
    "SELECT conrelid::regclass::text AS owner, conname::text AS name FROM pg_constraint WHERE contype = 'f'",
  );
  for (const { owner, name } of keys) await execute(db, `ALTER TABLE ${owner} DROP CONSTRAINT "${name}"`);
}

export async function storeProject({ jobs, cases, runs, failures }: Project): Promise<void> {
  const listKey = ({ job, tests }: Run) => `${job.cases[0]!.id} ${tests}`;
  const lists = [...new Map(runs.map((run) => [listKey(run), run])).values()];
  const listIds = new Map(lists.map((run, index) => [listKey(run), index + 1]));
  const errors = [...new Map(failures.map(({ error }) => [error.id, error])).values()];
  // The rules are recorded first, as a command does, or every failure would be grouped again.
  await tidyDatabase(loadConfig());
  await prepareForBulk(await database());
  await writeTransaction(async (db) => {
    await insert(db, "Job", jobs, ({ id, name }) => ({ id, name }));
    await insert(db, "TestCase", cases, (test) => ({
      ...test,
      hash: shortHash(test.id),
      nameHash: nameHashOf(test.name),
      imported: false,
      suite: "e2e",
    }));
    await insert(db, "CaseList", lists, (run) => ({
      id: listIds.get(listKey(run)),
      hash: listKey(run),
      caseIds: bytesOf(packCaseIds(run.job.cases.slice(0, run.tests).map(({ id }) => id))),
    }));
    await insert(db, "ErrorGroup", errors, (error) => ({ ...error, rulesVersion: ERROR_RULES_VERSION }));
    await insert(db, "Run", runs, runRow);
    const withJunit = runs.filter(({ result }) => result !== "aborted");
    await insert(db, "RunDetail", withJunit, (run) => detailRow(run, listIds.get(listKey(run))!));
    await insert(
      db,
      "Failure",
      failures.toSorted((a, b) => a.run.id - b.run.id),
      failureRow,
    );
    if (!isPostgres()) return;
    for (const table of ["Job", "TestCase", "CaseList", "Run"])
      await select(db, `SELECT setval(pg_get_serial_sequence('"${table}"', 'id'), max(id)) FROM "${table}"`);
  });
  await analyse(jobs);
}

function runRow({ id, job, buildId, at, finishedAt, result, pull, commit, head, labels }: Run) {
  const { type, repo, branch } = job;
  const times = { at: timeOf(at), startedAt: timeOf(at), finishedAt: timeOf(finishedAt) };
  const state = { synthetic: true, origin: "bucket", fileCount: 4, digest: "", settled: true };
  const revision = { repo, branch, pull, commit, head };
  return {
    id,
    jobId: job.id,
    buildId,
    result,
    type,
    labels,
    rulesVersion: RULES_VERSION,
    ...times,
    ...revision,
    ...state,
  };
}

function detailRow({ id, tests, statuses: unusual }: Run, listId: number) {
  const { statuses, milliseconds } = packResults(
    Array.from({ length: tests }, (_, place) => ({ status: unusual.get(place) ?? "passed", seconds: 2 })),
  );
  const packed = { statuses: bytesOf(statuses), milliseconds: bytesOf(milliseconds) };
  return { runId: id, listId, reports: [], warnings: [], ...packed };
}

function failureRow({ run, test, flaky, error }: Project["failures"][number]) {
  const place = { runId: run.id, jobId: run.job.id, at: timeOf(run.at), caseId: test.id };
  return { ...place, flaky, errorId: error.id, message: failureText(error.title) };
}

/** Repeats the fortnight further back, each time with its own builds, PRs, commits and one-off errors. */
export async function repeatHistory({ jobs, failures }: Project, times: number): Promise<void> {
  const oneOffs = [...new Set(failures.filter(({ isOneOff }) => isOneOff).map(({ error }) => error.id))];
  await writeTransaction(async (db) => {
    await execute(db, "CREATE TEMPORARY TABLE one_off (id TEXT PRIMARY KEY)");
    await insert(db, "one_off", oneOffs, (id) => ({ id }));
    for (let copy = 1; copy < times; copy++) {
      const days = (copy * SIZE.span) / DAY;
      const earlier = (column: string) =>
        isPostgres()
          ? `"${column}" - interval '${days} days'`
          : `strftime('%Y-%m-%dT%H:%M:%f+00:00', "${column}", '-${days} days')`;
      const renamed = (column: string) => `"${column}" || '${copy}'`;
      const runId = `"runId" + ${copy * ID_STEP}`;
      const errorId = `CASE WHEN "errorId" IN (SELECT id FROM one_off) THEN ${renamed("errorId")} ELSE "errorId" END`;
      await copyRows(db, "ErrorGroup", "id IN (SELECT id FROM one_off)", { id: renamed("id") });
      await copyRows(db, "Run", `id <= ${SIZE.runs}`, {
        id: `id + ${copy * ID_STEP}`,
        buildId: `CAST(CAST("buildId" AS INTEGER) - ${copy * SIZE.runs} AS TEXT)`,
        pull: `pull + ${copy * 1000}`,
        ...Object.fromEntries(["at", "startedAt", "finishedAt"].map((column) => [column, earlier(column)])),
        ...Object.fromEntries(["commit", "head"].map((column) => [column, renamed(column)])),
      });
      await copyRows(db, "RunDetail", `"runId" <= ${SIZE.runs}`, { runId });
      await copyRows(db, "Failure", `id <= ${SIZE.failures}`, {
        id: `id + ${copy * ID_STEP}`,
        runId,
        at: earlier("at"),
        errorId,
      });
    }
  });
  await analyse(jobs);
}

async function copyRows(db: Database, table: string, where: string, changed: Record<string, string>) {
  const columns = Object.keys((await select<object>(db, `SELECT * FROM "${table}" LIMIT 1`))[0]!);
  const values = columns.map((column) => changed[column] ?? `"${column}"`);
  await execute(db, `INSERT INTO "${table}" (${quoted(columns)}) SELECT ${values} FROM "${table}" WHERE ${where}`);
}

/** What a sync does after storing runs, and what PostgreSQL would soon do by itself. */
async function analyse(jobs: Project["jobs"]) {
  if (isPostgres()) await execute(await database(), "VACUUM ANALYZE");
  await writeTransaction((db) =>
    refreshJobs(
      db,
      jobs.map(({ id }) => id),
    ),
  );
  await tidyDatabase(loadConfig());
}

export async function isAnalysed() {
  const unfinished = await select(
    await database(),
    `SELECT id FROM "Job" j WHERE NOT EXISTS (SELECT 1 FROM "JobLedger" h WHERE h."jobId" = j.id AND h.revision = j.revision) LIMIT 1`,
  );
  return unfinished.length === 0;
}

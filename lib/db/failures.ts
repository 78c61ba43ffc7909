import type { Range } from "../contracts/common";
import { database, inChunks } from "./client";
import { within } from "./runs";
import { contains, select } from "./sql";

/** A failure without its text, which can be large. */
export interface Failure {
  id: number;
  runId: number;
  jobId: number;
  at: number;
  /** `null` if the run failed outside any test. */
  caseId: number | null;
  flaky: boolean;
  errorId: string;
}

export interface FailureFilter extends Range {
  jobId?: number;
  errorIds?: readonly string[];
  caseIds?: readonly number[];
  runIds?: readonly number[];
}

const COLUMNS = { id: true, runId: true, jobId: true, at: true, caseId: true, flaky: true, errorId: true } as const;

/** Oldest first. Give at most one of the lists. */
export async function findFailures({ jobId, errorIds, caseIds, runIds, ...range }: FailureFilter): Promise<Failure[]> {
  const db = await database();
  const find = (more: object) => db.failure.findMany({ where: { jobId, at: within(range), ...more }, select: COLUMNS });
  const [column, values] = errorIds ? ["errorId", errorIds] : caseIds ? ["caseId", caseIds] : ["runId", runIds];
  const rows = await (values
    ? inChunks<unknown, Awaited<ReturnType<typeof find>>[number]>(values, (chunk) => find({ [column]: { in: chunk } }))
    : find({}));
  return rows.map((row) => ({ ...row, at: row.at.getTime() })).sort((a, b) => a.at - b.at || a.id - b.id);
}

export async function findMessages(failureIds: readonly number[]): Promise<Map<number, string>> {
  const db = await database();
  const rows = await inChunks(failureIds, (chunk) =>
    db.failure.findMany({ where: { id: { in: chunk } }, select: { id: true, message: true } }),
  );
  return new Map(rows.map(({ id, message }) => [id, message]));
}

export async function findErrorTitles(ids?: Iterable<string>): Promise<Map<string, string>> {
  const db = await database();
  const rows = await (ids
    ? inChunks([...new Set(ids)], (chunk) => db.errorGroup.findMany({ where: { id: { in: chunk } } }))
    : db.errorGroup.findMany());
  return new Map(rows.map(({ id, title }) => [id, title]));
}

/** A job's failures whose text or whose error's title holds these words, or whose error has this ID. */
export async function findFailuresSaying(jobId: number, words: string): Promise<{ runId: number; errorId: string }[]> {
  const rows = await select<{ runId: number; errorId: string }>(
    await database(),
    `SELECT DISTINCT f."runId", f."errorId" FROM "Failure" f JOIN "ErrorGroup" e ON e.id = f."errorId"
     WHERE f."jobId" = $1 AND (e.id = $2 OR ${contains("e.title", "$2")} OR ${contains("f.message", "$2")})`,
    jobId,
    words,
  );
  return rows.map(({ runId, errorId }) => ({ runId: Number(runId), errorId }));
}

/** The error that now holds the failures of this one, which is usually itself. */
export async function findError(id: string): Promise<{ id: string; title: string } | null> {
  const db = await database();
  for (const seen = new Set<string>(); !seen.has(id);) {
    seen.add(id);
    const group = await db.errorGroup.findUnique({
      where: { id },
      include: { failures: { take: 1, select: { id: true } } },
    });
    if (group?.failures.length) return { id, title: group.title };
    if (!group?.movedTo) break;
    id = group.movedTo;
  }
  return null;
}

/** When each error was first and last seen in all stored runs, of one job or of any. */
export async function findErrorSpans(errorIds: readonly string[], jobId?: number) {
  const db = await database();
  const rows = await inChunks(errorIds, async (chunk) => {
    const spans = await db.failure.groupBy({
      by: ["errorId"],
      where: { jobId, errorId: { in: chunk } },
      _min: { at: true },
      _max: { at: true },
    });
    return spans.map(({ errorId, _min, _max }) => [errorId, { firstSeen: _min.at!, lastSeen: _max.at! }] as const);
  });
  return new Map(rows);
}

import type { Range } from "@/lib/contracts/common";
import { database, inChunks } from "./client";
import { contains, jsonList, selectArrays, startedIn, timeCell, where } from "./sql";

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

type FailureRow = [number, number, number, number, number | null, boolean | number, string];

/** Oldest first. */
export async function findFailures({ jobId, errorIds, caseIds, runIds, ...range }: FailureFilter): Promise<Failure[]> {
  const [clause, ...values] = where({
    '"jobId" = ?': jobId,
    [`"errorId" IN ${jsonList("?", "text")}`]: JSON.stringify(errorIds),
    [`"caseId" IN ${jsonList("?", "int")}`]: JSON.stringify(caseIds),
    [`"runId" IN ${jsonList("?", "int")}`]: JSON.stringify(runIds),
    ...startedIn(range),
  });
  const columns = ['id, "runId", "jobId"', timeCell("at"), '"caseId", flaky, "errorId"'];
  return (await selectArrays<FailureRow>(columns, `"Failure" ${clause}`, ...values))
    .map(([id, runId, jobId, at, caseId, flaky, errorId]) => ({
      id,
      runId,
      jobId,
      at,
      caseId,
      flaky: !!flaky,
      errorId,
    }))
    .sort((a, b) => a.at - b.at || a.id - b.id);
}

export async function findMessages(failureIds: readonly number[]): Promise<Map<number, string>> {
  const db = await database();
  const rows = await inChunks(failureIds, (chunk) =>
    db.failure.findMany({ where: { id: { in: chunk } }, select: { id: true, message: true } }),
  );
  return new Map(rows.map(({ id, message }) => [id, message]));
}

export async function findErrorTitles(ids?: Iterable<string>): Promise<Map<string, string>> {
  const [clause, ...values] = where({ [`id IN ${jsonList("?", "text")}`]: ids && JSON.stringify([...new Set(ids)]) });
  return new Map(await selectArrays<[string, string]>(["id, title"], `"ErrorGroup" ${clause}`, ...values));
}

/** A job's failures whose text or whose error's title holds these words, or whose error has this ID. */
export async function findFailuresSaying(
  { id: jobId }: { id: number },
  words: string,
): Promise<{ runId: number; errorId: string }[]> {
  const rows = await selectArrays<[number, string]>(
    ['"runId", "errorId"'],
    `(SELECT DISTINCT f."runId", f."errorId" FROM "Failure" f JOIN "ErrorGroup" e ON e.id = f."errorId"
     WHERE f."jobId" = $1 AND (e.id = $2 OR ${contains("e.title", "$2")} OR ${contains("f.message", "$2")})) saying`,
    jobId,
    words,
  );
  return rows.map(([runId, errorId]) => ({ runId, errorId }));
}

/** The error that now holds the failures of this one, which is usually itself. */
export async function findError(id: string): Promise<{ id: string; title: string } | null> {
  const db = await database();
  for (const seen = new Set<string>(); !seen.has(id);) {
    seen.add(id);
    const error = await db.storedError.findUnique({ where: { id } });
    if (error && (await findLastJobHit({ errorId: id })) !== undefined) return { id, title: error.title };
    if (!error?.movedTo) break;
    id = error.movedTo;
  }
  return null;
}

/** The job in which an error, or a spelling of a test, was last seen. */
export async function findLastJobHit(subject: { errorId: string } | { caseId: number }): Promise<number | undefined> {
  const db = await database();
  return (await db.failure.findFirst({ where: subject, orderBy: { at: "desc" }, select: { jobId: true } }))?.jobId;
}

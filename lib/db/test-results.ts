import type { ReportSummary } from "../domain/run-record";
import { database, inChunks } from "./client";
import { unpackCaseIds } from "./packing";
import { jsonList, select } from "./sql";

/** One spelling of a test. */
export interface TestCase {
  id: number;
  testId: string;
  classname: string;
  name: string;
}

/** A run's tests as they are stored: place `i` of each array describes the case `caseIds[i]`. */
export interface PackedTests {
  /** Shared by all the runs that ran the same tests. */
  caseIds: readonly number[];
  statuses: Uint8Array;
  milliseconds: Uint8Array;
}

export async function findCases(ids: Iterable<number>): Promise<Map<number, TestCase>> {
  const sql = `SELECT id, "testId", classname, name FROM "TestCase" WHERE id IN ${jsonList("$1", "int")}`;
  const cases = await select<TestCase>(await database(), sql, JSON.stringify([...new Set(ids)]));
  return new Map(cases.map((testCase) => [Number(testCase.id), { ...testCase, id: Number(testCase.id) }]));
}

/** Every spelling of a test, newest last. */
export async function findSpellings(testId: string): Promise<TestCase[]> {
  const select = { id: true, testId: true, classname: true, name: true };
  return (await database()).testCase.findMany({ where: { testId }, select, orderBy: { id: "asc" } });
}

/** By run ID. Runs with no JUnit are absent. Durations are four fifths of the bytes, so they come only if asked for. */
export async function findPackedTests(
  runIds: readonly number[],
  withDurations = false,
): Promise<Map<number, PackedTests>> {
  const db = await database();
  const select = { runId: true, listId: true, statuses: true, milliseconds: withDurations };
  const details = await inChunks(runIds, (chunk) => db.runDetail.findMany({ where: { runId: { in: chunk } }, select }));
  const listIds = [...new Set(details.map(({ listId }) => listId))];
  const lists = await inChunks(listIds, (chunk) => db.caseList.findMany({ where: { id: { in: chunk } } }));
  const caseIdsOf = new Map(lists.map(({ id, caseIds }) => [id, unpackCaseIds(caseIds)]));
  return new Map(
    details.map(({ runId, listId, statuses, milliseconds = new Uint8Array() }) => [
      runId,
      { caseIds: caseIdsOf.get(listId)!, statuses, milliseconds },
    ]),
  );
}

export async function findReports(runId: number): Promise<{ reports: ReportSummary[]; warnings: string[] }> {
  const detail = await (
    await database()
  ).runDetail.findUnique({ where: { runId }, select: { reports: true, warnings: true } });
  return { reports: (detail?.reports ?? []) as ReportSummary[], warnings: (detail?.warnings ?? []) as string[] };
}

/** The jobs in which any of these cases has run. */
export async function findJobsOfCases(caseIds: readonly number[]): Promise<Set<number>> {
  const db = await database();
  const lists = await db.caseList.findMany({ select: { id: true, caseIds: true } });
  const listIds = lists
    .filter((list) => unpackCaseIds(list.caseIds).some((id) => caseIds.includes(id)))
    .map(({ id }) => id);
  const sql = `SELECT DISTINCT r."jobId" FROM "RunDetail" d JOIN "Run" r ON r.id = d."runId" WHERE d."listId" IN ${jsonList("$1", "int")}`;
  return new Set((await select<{ jobId: number }>(db, sql, JSON.stringify(listIds))).map(({ jobId }) => Number(jobId)));
}

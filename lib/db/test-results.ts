import { distinct } from "@/lib/base/collections";
import type { ReportSummary } from "@/lib/domain/run/run-record";
import { database, inChunks } from "./client";
import { unpackCaseIds, unpackSeconds } from "./packing";
import { hexCell, jsonList, selectArrays } from "./sql";

const CASES_AT_ONCE = 20_000;
/** The hash of the empty list with which retention once replaced a run's own. */
const LOST_LIST = "dropped";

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
  /** Empty unless asked for. */
  seconds: (number | null)[];
}

export async function findCases(ids: Iterable<number>): Promise<Map<number, TestCase>> {
  const condition = `id IN ${jsonList("$1", "int")}`;
  const cases = await inChunks(distinct(ids), (chunk) => selectCases(condition, chunk), CASES_AT_ONCE);
  return new Map(cases.map((testCase) => [testCase.id, testCase]));
}

/** How many tests these cases are spellings of. */
export async function countTests(caseIds: readonly number[]): Promise<number> {
  const source = `(SELECT count(DISTINCT "testId") AS tests FROM "TestCase" WHERE id IN ${jsonList("$1", "int")}) t`;
  return (await selectArrays<[number]>(["tests"], source, JSON.stringify(caseIds)))[0]![0];
}

async function selectCases(condition: string, list: Iterable<unknown>): Promise<TestCase[]> {
  const rows = await selectArrays<[number, string, string, string]>(
    ['id, "testId", classname, name'],
    `"TestCase" WHERE ${condition}`,
    JSON.stringify([...new Set(list)]),
  );
  return rows.map(([id, testId, classname, name]) => ({ id, testId, classname, name }));
}

/** Every spelling of one test or of several, newest last. */
export async function findSpellings(testIds: string | readonly string[]): Promise<TestCase[]> {
  return (await selectCases(`"testId" IN ${jsonList("$1", "text")}`, [testIds].flat())).sort((a, b) => a.id - b.id);
}

/** Every spelling of the test that has this ID, or once had it. */
export async function findSpellingsOfLink(id: string): Promise<TestCase[]> {
  const spellings = await findSpellings(id);
  if (spellings.length > 0) return spellings;
  const [moved] = await selectCases(`"formerTestId" IN ${jsonList("$1", "text")}`, [id]);
  return moved ? findSpellings(moved.testId) : [];
}

/** The suite of each of these cases, by its ID. */
export async function findSuites(caseIds: readonly number[]): Promise<Map<number, string>> {
  const source = `"TestCase" WHERE id IN ${jsonList("$1", "int")}`;
  return new Map(await selectArrays<[number, string]>(["id, suite"], source, JSON.stringify(caseIds)));
}

async function findLists(listIds: Iterable<number>): Promise<Map<number, number[]>> {
  const lists = await selectArrays<[number, string]>(
    ["id", hexCell('"caseIds"')],
    `"CaseList" WHERE id IN ${jsonList("$1", "int")} AND hash <> $2`,
    JSON.stringify([...new Set(listIds)]),
    LOST_LIST,
  );
  return new Map(lists.map(([id, caseIds]) => [id, unpackCaseIds(Buffer.from(caseIds, "hex"))]));
}

/** The cases that each of a job's runs ran, by run ID, and the IDs of the runs whose list is lost. */
export async function findCasesOfRuns(jobId: number) {
  const details = await selectArrays<[number, number]>(
    ['d."runId", d."listId"'],
    '"Run" r JOIN "RunDetail" d ON d."runId" = r.id WHERE r."jobId" = $1',
    jobId,
  );
  const lists = await findLists(details.map(([, listId]) => listId));
  return {
    casesOfRun: new Map(details.flatMap(([runId, listId]) => (lists.has(listId) ? [[runId, lists.get(listId)!]] : []))),
    lostLists: new Set(details.flatMap(([runId, listId]) => (lists.has(listId) ? [] : runId))),
  };
}

/** By run ID. Runs with no JUnit, or whose tests were dropped, are absent.
 * Durations are most of the work, so they come only if asked for. */
export async function findPackedTests(
  runIds: readonly number[],
  withDurations = false,
): Promise<Map<number, PackedTests>> {
  const columns = ['"runId", "listId"', hexCell("statuses"), withDurations ? hexCell("milliseconds") : "''"];
  const source = `"RunDetail" WHERE "runId" IN ${jsonList("$1", "int")} AND NOT "isDropped"`;
  const details = await inChunks(runIds, (chunk) =>
    selectArrays<[number, number, string, string]>(columns, source, JSON.stringify(chunk)),
  );
  const lists = await findLists(details.map(([, listId]) => listId));
  return new Map(
    details
      .filter(([, listId]) => lists.has(listId))
      .map(([runId, listId, statuses, milliseconds]) => [
        runId,
        {
          caseIds: lists.get(listId)!,
          statuses: Buffer.from(statuses, "hex"),
          seconds: withDurations ? unpackSeconds(Buffer.from(milliseconds, "hex")) : [],
        },
      ]),
  );
}

export async function findReports(runId: number): Promise<{ reports: ReportSummary[]; warnings: string[] }> {
  const detail = await (
    await database()
  ).runDetail.findUnique({ where: { runId }, select: { reports: true, warnings: true } });
  return { reports: (detail?.reports ?? []) as ReportSummary[], warnings: (detail?.warnings ?? []) as string[] };
}

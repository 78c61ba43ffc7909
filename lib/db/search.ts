import { setImmediate as letOthersRun } from "node:timers/promises";
import { distinct } from "@/lib/base/collections";
import { wordsOf } from "@/lib/domain/failure/matching";
import { database } from "./client";
import { findWordsCovered } from "./derived/error-words";
import { isLike, jsonList, likePattern, select, selectArrays, timeCell } from "./sql";

export interface Found {
  id: string;
  title: string;
}

/** An error, and one of its failures that matches. */
export interface FoundError extends Found {
  failureId: number;
}

/** Each query reads so many texts at most, so that a long search holds up no other reader. */
const TEXTS_AT_ONCE = 500;
const MAX_ERRORS_AT_ONCE = 1000;
const MAX_WORDS = 24;
const RECENT_FAILURES = 2000;
/** With no word to look up, every text would have to be read, so only this many of the latest are. */
const MAX_WORDLESS_FAILURES = 5000;

/** That each of the first `count` parameters is in one of the columns. */
const holdsAll = (columns: readonly string[], count: number): string =>
  Array.from({ length: count }, (_, index) => columns.map((column) => isLike(column, `$${index + 1}`)))
    .map((tests) => `(${tests.join(" OR ")})`)
    .join(" AND ") || "true";

type Candidate = [errorId: string, lastFailureId: number, isInTitle: boolean | number];

/** The errors that their stored words do not rule out: first those whose title has the words, then the latest. */
async function findCandidates(terms: readonly string[]): Promise<Candidate[]> {
  const words = distinct(terms.flatMap(wordsOf)).slice(0, MAX_WORDS).map(likePattern);
  const { upTo } = await findWordsCovered(await database());
  const columns = ["e.id", "w.last", holdsAll(["e.title"], words.length)];
  const covered = await selectArrays<Candidate>(
    columns,
    `(SELECT "errorId", "lastFailureId" AS last FROM "ErrorWords" WHERE ${holdsAll(["words"], words.length)}) w
     JOIN "ErrorGroup" e ON e.id = w."errorId"`,
    ...words,
  );
  // The LIMIT is never reached. It keeps SQLite from grouping by a walk over every failure's index entry.
  const newer = await selectArrays<Candidate>(
    columns,
    `(SELECT "errorId", max(id) AS last FROM (SELECT id, "errorId" FROM "Failure" WHERE id > $${words.length + 1}
      LIMIT ${2 ** 31}) f GROUP BY "errorId") w JOIN "ErrorGroup" e ON e.id = w."errorId"`,
    ...words,
    upTo,
  );
  const latest = new Map([...covered, ...newer].map((candidate) => [candidate[0], candidate]));
  return [...latest.values()].sort((a, b) => Number(b[2]) - Number(a[2]) || b[1] - a[1]);
}

type FailureOfError = [id: number, errorId: string];

const lastStoredFirst = (a: FailureOfError, b: FailureOfError) => b[0] - a[0];

/** Reads these failures in turn, but not those of an error that is already in `found`. */
async function addMatches(found: Map<string, FoundError>, failures: FailureOfError[], terms: readonly string[]) {
  for (let next = 0; next < failures.length;) {
    const ids: number[] = [];
    for (; next < failures.length && ids.length < TEXTS_AT_ONCE; next++)
      if (!found.has(failures[next]![1])) ids.push(failures[next]![0]);
    const rows = await selectArrays<[string, string, number]>(
      ["e.id, e.title, f.id"],
      `"Failure" f JOIN "ErrorGroup" e ON e.id = f."errorId"
       WHERE f.id IN ${jsonList(`$${terms.length + 1}`, "int")} AND ${holdsAll(["e.title", "f.message"], terms.length)}`,
      ...terms.map(likePattern),
      JSON.stringify(ids),
    );
    for (const [id, title, failureId] of rows)
      if (failureId > (found.get(id)?.failureId ?? 0)) found.set(id, { id, title, failureId });
    await letOthersRun();
  }
}

/** The errors with a failure that has every term, in its text or its error's title, out of all stored failures. */
export async function searchErrors(terms: readonly string[], limit: number): Promise<FoundError[]> {
  const candidates = await findCandidates(terms);
  const found = new Map<string, FoundError>();
  for (let start = 0, size = limit; start < candidates.length && found.size < limit;) {
    const batch = candidates.slice(start, (start += size));
    size = Math.min(MAX_ERRORS_AT_ONCE, 2 * size);
    // An error's failures are much alike, so its last usually settles it.
    await addMatches(
      found,
      batch.map(([errorId, lastFailureId]) => [lastFailureId, errorId]),
      terms,
    );
    const open = batch.flatMap(([errorId]) => (found.has(errorId) ? [] : errorId));
    if (open.length === 0) continue;
    const source = `"Failure" WHERE "errorId" IN ${jsonList("$1", "text")}`;
    const others = await selectArrays<FailureOfError>(['id, "errorId"'], source, JSON.stringify(open));
    await addMatches(found, others.sort(lastStoredFirst), terms);
  }
  return candidates.flatMap(([errorId]) => found.get(errorId) ?? []).slice(0, limit);
}

/** When the oldest failure that a search for these terms reads began, or `null` if it covers them all. */
export async function findSearchStart(terms: readonly string[]): Promise<number | null> {
  if (terms.some((term) => wordsOf(term).length > 0)) return null;
  const source = `(SELECT at FROM "Failure" ORDER BY at DESC LIMIT 2 OFFSET ${MAX_WORDLESS_FAILURES - 1}) f`;
  const times = (await selectArrays<[number]>([timeCell("at")], source)).flat();
  return times.length < 2 ? null : Math.max(...times);
}

/** The errors that have every term in their title or in one of the latest failures, the last stored first. */
export async function searchLatestErrors(terms: readonly string[], limit: number): Promise<FoundError[]> {
  const titled = await selectArrays<FailureOfError>(
    ['w."lastFailureId", e.id'],
    `"ErrorGroup" e JOIN "ErrorWords" w ON w."errorId" = e.id WHERE ${holdsAll(["e.title"], terms.length)}`,
    ...terms.map(likePattern),
  );
  const source = `(SELECT id, "errorId" FROM "Failure" ORDER BY at DESC LIMIT ${MAX_WORDLESS_FAILURES}) f`;
  const latest = await selectArrays<FailureOfError>(['id, "errorId"'], source);
  const found = new Map<string, FoundError>();
  await addMatches(found, [...titled.sort(lastStoredFirst).slice(0, limit), ...latest.sort(lastStoredFirst)], terms);
  return [...found.values()].sort((a, b) => b.failureId - a.failureId).slice(0, limit);
}

/** The errors that have failures. */
export async function findLiveErrors(): Promise<Found[]> {
  const source = `"ErrorGroup" e WHERE (SELECT 1 FROM "Failure" f WHERE f."errorId" = e.id LIMIT 1) = 1`;
  return (await selectArrays<[string, string]>(["id, title"], source)).map(([id, title]) => ({ id, title }));
}

/** The errors that Ginkgo's set-up has failed with, the latest first. */
export async function findSetUpErrors(limit: number): Promise<FoundError[]> {
  const rows = await select<FoundError>(
    await database(),
    `SELECT e.id, e.title, max(f.id) AS "failureId"
     FROM "TestCase" c JOIN "Failure" f ON f."caseId" = c.id JOIN "ErrorGroup" e ON e.id = f."errorId"
     WHERE c.name LIKE '[SynchronizedBeforeSuite]%' OR c.name = 'BeforeSuite'
     GROUP BY e.id, e.title ORDER BY max(f.at) DESC, e.id LIMIT $1`,
    limit,
  );
  return rows.map(({ id, title, failureId }) => ({ id, title, failureId: Number(failureId) }));
}

/** By the failure's ID. */
export async function findMatchedFailures(ids: readonly number[]) {
  const rows = await selectArrays<[number, string, string, number, string]>(
    ['f.id, j.name, r."buildId"', timeCell("f.at"), "f.message"],
    `"Failure" f JOIN "Run" r ON r.id = f."runId" JOIN "Job" j ON j.id = f."jobId" WHERE f.id IN ${jsonList("$1", "int")}`,
    JSON.stringify(ids),
  );
  return new Map(rows.map(([id, job, buildId, at, message]) => [id, { job, buildId, at, message }]));
}

/** Those that failed most lately come first. */
export async function searchTests(terms: readonly string[], limit: number): Promise<Found[]> {
  const matches = holdsAll(["name", "classname"], terms.length);
  const find = async (sql: string) =>
    select<Found>(await database(), `${sql} LIMIT $${terms.length + 1}`, ...terms.map(likePattern), limit);
  const recent = await find(
    `SELECT "testId" AS id, max(name) AS title
     FROM (SELECT "caseId" FROM "Failure" ORDER BY at DESC LIMIT ${RECENT_FAILURES}) f JOIN "TestCase" c ON c.id = f."caseId"
     WHERE ${matches} GROUP BY "testId" ORDER BY count(*) DESC, "testId"`,
  );
  // This query has no order, so that it can stop as soon as it has enough.
  const rest =
    recent.length < limit ? await find(`SELECT "testId" AS id, name AS title FROM "TestCase" WHERE ${matches}`) : [];
  rest.sort((a, b) => (a.title + a.id < b.title + b.id ? -1 : 1));
  return [...new Map([...recent, ...rest].map((found) => [found.id, found])).values()].slice(0, limit);
}

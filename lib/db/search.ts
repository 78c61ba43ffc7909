import { database } from "./client";
import { isLike, likePattern, select } from "./sql";

export interface Found {
  id: string;
  title: string;
}

/** Every title and name is searched, but failures' text only so far, or a search would read gigabytes. */
const NEWEST_FAILURES = 2000;
const TEXT_LENGTH = 4000;
const RECENT = `(SELECT "errorId", "caseId", substr(message, 1, ${TEXT_LENGTH}) AS text FROM "Failure" ORDER BY at DESC LIMIT ${NEWEST_FAILURES})`;

/** `rest` runs only if `recent` found too few. It has no order, so that it can stop as soon as it has enough. */
async function findInTurn([recent, rest]: readonly string[], words: string, limit: number): Promise<Found[]> {
  const find = async (sql?: string) => select<Found>(await database(), `${sql} LIMIT $2`, likePattern(words), limit);
  const first = await find(recent);
  const more =
    first.length < limit ? (await find(rest)).sort((a, b) => (a.title + a.id < b.title + b.id ? -1 : 1)) : [];
  return [...new Map([...first, ...more].map((found) => [found.id, found])).values()].slice(0, limit);
}

/** Errors whose title, or the text of whose recent failures, holds the words in any case. The most seen lately are first. */
export function searchErrors(words: string, limit: number): Promise<Found[]> {
  const queries = [
    `SELECT e.id, e.title FROM ${RECENT} f JOIN "ErrorGroup" e ON e.id = f."errorId"
     WHERE ${isLike("e.title", "$1")} OR ${isLike("f.text", "$1")} GROUP BY e.id, e.title ORDER BY count(*) DESC, e.id`,
    `SELECT id, title FROM "ErrorGroup" e WHERE ${isLike("title", "$1")}
     AND (SELECT 1 FROM "Failure" f WHERE f."errorId" = e.id LIMIT 1) = 1`,
  ];
  return findInTurn(queries, words, limit);
}

/** Those that failed most lately come first. */
export function searchTests(words: string, limit: number): Promise<Found[]> {
  const matches = `(${isLike("name", "$1")} OR ${isLike("classname", "$1")})`;
  const queries = [
    `SELECT "testId" AS id, max(name) AS title FROM ${RECENT} f JOIN "TestCase" c ON c.id = f."caseId"
     WHERE ${matches} GROUP BY "testId" ORDER BY count(*) DESC, "testId"`,
    `SELECT "testId" AS id, name AS title FROM "TestCase" c WHERE ${matches}`,
  ];
  return findInTurn(queries, words, limit);
}

import { database } from "./client";
import { contains, select } from "./sql";

export interface Found {
  id: string;
  title: string;
}

const holds = (column: string) => contains(`lower(${column})`, "lower($1)");

/** Errors whose title or whose failures' text holds the words, in any case. The most seen come first. */
export async function searchErrors(words: string, limit: number): Promise<Found[]> {
  const sql = `SELECT e.id, e.title FROM "ErrorGroup" e JOIN "Failure" f ON f."errorId" = e.id
    WHERE ${holds("e.title")} OR ${holds("f.message")} GROUP BY e.id, e.title ORDER BY count(*) DESC, e.id LIMIT $2`;
  return select<Found>(await database(), sql, words, limit);
}

/** Those that failed most come first. */
export async function searchTests(words: string, limit: number): Promise<Found[]> {
  const sql = `SELECT c."testId" AS id, max(c.name) AS title FROM "TestCase" c LEFT JOIN "Failure" f ON f."caseId" = c.id
    WHERE ${holds("c.name")} OR ${holds("c.classname")} GROUP BY c."testId" ORDER BY count(f.id) DESC, c."testId" LIMIT $2`;
  return select<Found>(await database(), sql, words, limit);
}

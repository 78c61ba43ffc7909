import { randomUUID } from "node:crypto";
import { database, type Database } from "../client";
import { readSetting, writeSetting } from "../settings";
import { execute, jsonArrays, jsonList, select } from "../sql";

const WORDS_VERSION = "error words version";

/** The ID up to which every failure's words are stored, and a version that changes when failures move. */
export async function findWordsCovered(db: Database): Promise<{ upTo: number; version: string | undefined }> {
  const version = await readSetting(db, WORDS_VERSION);
  const { _max } = await db.errorWords.aggregate({ _max: { lastFailureId: true } });
  return { upTo: _max.lastFailureId ?? 0, version };
}

/** For a writer that regroups or deletes failures, or must leave no trace of their text. */
export async function dropErrorWords(db: Database): Promise<void> {
  await db.errorWords.deleteMany();
  await writeSetting(db, WORDS_VERSION, randomUUID());
}

/** For a writer that files some failures under other errors. Says whether a tidy had already read any of them. */
export async function outdateSearchWords(db: Database, failureIds: readonly number[]): Promise<boolean> {
  const { upTo } = await findWordsCovered(db);
  const isAnyCovered = failureIds.some((id) => id <= upTo);
  await (isAnyCovered ? dropErrorWords(db) : writeSetting(db, WORDS_VERSION, randomUUID()));
  return isAnyCovered;
}

export async function findFailureTexts(afterId: number, count: number) {
  return (await database()).failure.findMany({
    where: { id: { gt: afterId } },
    orderBy: { id: "asc" },
    take: count,
    select: { id: true, errorId: true, message: true },
  });
}

export async function addErrorWords(
  db: Database,
  errors: ReadonlyMap<string, { words: ReadonlySet<string>; lastFailureId: number }>,
): Promise<void> {
  const stored = await select<{ errorId: string; words: string }>(
    db,
    `SELECT "errorId", words FROM "ErrorWords" WHERE "errorId" IN ${jsonList("$1", "text")}`,
    JSON.stringify([...errors.keys()]),
  );
  const known = new Map(stored.map(({ errorId, words }) => [errorId, words.split(" ")]));
  const rows = [...errors].map(([id, { words, lastFailureId }]) => {
    return [id, [...new Set([...(known.get(id) ?? []), ...words])].join(" "), lastFailureId];
  });
  await execute(
    db,
    // SQLite needs the WHERE to tell ON CONFLICT from a join.
    `INSERT INTO "ErrorWords" ("errorId", words, "lastFailureId")
     SELECT value->>0, value->>1, CAST(value->>2 AS INTEGER) FROM ${jsonArrays("$1")} WHERE true
     ON CONFLICT ("errorId") DO UPDATE SET words = excluded.words, "lastFailureId" = excluded."lastFailureId"`,
    JSON.stringify(rows),
  );
}

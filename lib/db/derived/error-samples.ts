import { randomUUID } from "node:crypto";
import { groupBy } from "@/lib/base/collections";
import type { JoinedError } from "@/lib/domain/failure/alike/join";
import type { Database } from "../client";
import { readSetting, writeSetting } from "../settings";
import {
  castCell,
  execute,
  jsonArrays,
  jsonList,
  jsonRows,
  selectArrays,
  selectLists,
  timeCell,
  timeInJson,
} from "../sql";

const SAMPLED = "errorsSampledUpTo";

/** The ID of the last failure that the samples cover, and a stamp that changes with every write to them. */
export async function findSampled(db: Database): Promise<{ upTo: number; stamp: string | undefined }> {
  const stamp = await readSetting(db, SAMPLED);
  return { upTo: parseInt(stamp ?? "0"), stamp };
}

export const saveSampled = (db: Database, upTo: number) => writeSetting(db, SAMPLED, `${upTo} ${randomUUID()}`);

export async function dropErrorSamples(db: Database): Promise<void> {
  await db.errorSample.deleteMany();
  await db.errorKey.deleteMany();
  await saveSampled(db, 0);
}

type Oldest = [id: number, errorId: string, at: number, testId: string | null];

/** For each error, as their text alone gives it, the oldest of the failures with these IDs. Several may be equally old. */
export async function findOldestFailures(afterId: number, upToId: number) {
  // The LIMIT is never reached. It keeps SQLite from grouping by a walk over every failure's index entry.
  const rows = await selectArrays<Oldest>(
    ['f.id, coalesce(f."ownErrorId", f."errorId")', timeCell("f.at"), 't."testId"'],
    `(SELECT "errorId", min(at) AS at FROM (SELECT "errorId", "ownErrorId", at FROM "Failure" WHERE id > $1 AND id <= $2
       LIMIT ${2 ** 31}) later GROUP BY "errorId", "ownErrorId") oldest
     CROSS JOIN "Failure" f LEFT JOIN "TestCase" t ON t.id = f."caseId" WHERE f."errorId" = oldest."errorId" AND f.at = oldest.at`,
    afterId,
    upToId,
  );
  return rows.map(([id, errorId, at, testId]) => ({ id, errorId, at, testId }));
}

type Row = [
  id: string,
  at: number,
  testId: string | null,
  words: string,
  title: string,
  rootId: string,
  isCompared: boolean | number,
];
const columns = () => ['s."errorId"', timeCell("s.at"), 's."testId", s.words, s.title, s."rootId", s."isCompared"'];
const errorOf = ([id, at, testId, words, title, rootId, isCompared]: readonly [...Row, ...unknown[]]) => {
  return { id, at, testId, words, title, rootId, isCompared: !!isCompared };
};
const findSamples = async (condition: string, ...values: unknown[]) =>
  (await selectArrays<Row>(columns(), `"ErrorSample" s WHERE ${condition}`, ...values)).map(errorOf);

export const findSamplesOf = (ids: readonly string[]) =>
  findSamples(`"errorId" IN ${jsonList("$1", "text")}`, JSON.stringify(ids));

export const findSamplesSince = (at: number) => findSamples("at >= $1", new Date(at));

/** Of the errors older than `at`, the roots that have one of these keys, and the first errors joined to them. */
export async function findErrorsWithKeys(keys: readonly string[], at: number): Promise<JoinedError[]> {
  const source = `"ErrorKey" WHERE key IN ${jsonList("$1", "text")}`;
  const keysOf = groupBy(
    await selectArrays<[string, string]>(['"errorId", key'], source, JSON.stringify(keys)),
    ([id]) => id,
  );
  const found = await findSamples(
    `"rootId" IN ${jsonList("$1", "text")} AND "isCompared" = true`,
    JSON.stringify([...keysOf.keys()]),
  );
  return found.flatMap((error) =>
    error.at < at ? { ...error, keys: keysOf.get(error.id)?.map(([, key]) => key) ?? [] } : [],
  );
}

export async function saveJoinedErrors(db: Database, errors: readonly JoinedError[]): Promise<void> {
  if (errors.length === 0) return;
  const ids = JSON.stringify(errors.map(({ id }) => id));
  for (const table of ["ErrorSample", "ErrorKey"])
    await execute(db, `DELETE FROM "${table}" WHERE "errorId" IN ${jsonList("$1", "text")}`, ids);
  const rows = errors.map(({ id, at, testId, words, title, rootId, isCompared }) => {
    return [id, timeInJson(new Date(at)), testId, words, title, rootId, isCompared ? "yes" : "no"];
  });
  await execute(
    db,
    `INSERT INTO "ErrorSample" ("errorId", at, "testId", words, title, "rootId", "isCompared")
     SELECT value->>0, ${castCell("value->>1", "timestamp")}, value->>2, value->>3, value->>4, value->>5, value->>6 = 'yes'
     FROM ${jsonArrays("$1")}`,
    JSON.stringify(rows),
  );
  await execute(
    db,
    `INSERT INTO "ErrorKey" (key, "errorId") SELECT pair.value->>0, pair.value->>1 FROM ${jsonArrays("$1")} AS pair`,
    JSON.stringify(errors.flatMap(({ id, keys }) => keys.map((key) => [key, id]))),
  );
}

/** Every error with one of these roots, with the title that it shows and the one that its own failures give. */
export async function findErrorsOfRoots(db: Database, rootIds: readonly string[]) {
  const source = `"ErrorSample" s JOIN "ErrorGroup" e ON e.id = s."errorId" WHERE s."rootId" IN ${jsonList("$1", "text")}`;
  const [rows] = await selectLists<[[...Row, string, string | null]]>(
    db,
    [jsonRows([...columns(), 'e.title, e."ownTitle"'], source)],
    JSON.stringify(rootIds),
  );
  return rows.map((row) => ({ ...errorOf(row), shownTitle: row[7], ownTitle: row[8] ?? row[7] }));
}

/** An own title is stored apart only while another is shown. */
export async function saveShownTitles(
  db: Database,
  titles: readonly (readonly [id: string, shown: string, own: string])[],
) {
  if (titles.length === 0) return;
  await execute(
    db,
    `UPDATE "ErrorGroup" SET title = value->>1, "ownTitle" = nullif(value->>2, value->>1) FROM ${jsonArrays("$1")}
     WHERE "ErrorGroup".id = value->>0`,
    JSON.stringify(titles),
  );
}

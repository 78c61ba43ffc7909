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
  // An error whose own failures were all deleted is not kept for its link, and leaves none of its own words.
  await execute(
    db,
    `UPDATE "ErrorGroup" SET "movedTo" = NULL, "ownTitle" = NULL WHERE id IN (
       SELECT "errorId" FROM "ErrorSample" s WHERE "failureId" IS NULL
       AND NOT EXISTS (SELECT 1 FROM "Failure" f WHERE f."ownErrorId" = s."errorId")
       AND NOT EXISTS (SELECT 1 FROM "Failure" f WHERE f."errorId" = s."errorId" AND f."ownErrorId" IS NULL))`,
  );
  await db.errorSample.deleteMany();
  await db.errorKey.deleteMany();
  await saveSampled(db, 0);
}

/** For each error, as their text alone gives it, the oldest of the failures that have an ID in this range or one of these
 * errors. Several may be equally old. */
export async function findOldestFailures(afterId: number, upToId: number, errorIds: readonly string[]) {
  const failures = [
    "id > $1 AND id <= $2",
    ...['"errorId"', '"ownErrorId"'].map((column) => `${column} IN ${jsonList("$3", "text")}`),
  ]
    .map(
      (condition) =>
        `SELECT id, at, "caseId", coalesce("ownErrorId", "errorId") AS own FROM "Failure" WHERE ${condition}`,
    )
    .join(" UNION ALL ");
  const rows = await selectArrays<[number, string, number, string | null]>(
    ["f.id, f.own", timeCell("f.at"), 't."testId"'],
    `(SELECT *, rank() OVER (PARTITION BY own ORDER BY at) AS place FROM (${failures}) chosen) f
     LEFT JOIN "TestCase" t ON t.id = f."caseId" WHERE f.place = 1`,
    afterId,
    upToId,
    JSON.stringify(errorIds),
  );
  return rows.map(([failureId, id, at, testId]) => ({ failureId, id, at, testId }));
}

type Row = [
  id: string,
  at: number,
  failureId: number | null,
  words: string,
  rootId: string,
  isCompared: boolean | number,
];
const columns = () => ['s."errorId"', timeCell("s.at"), 's."failureId", s.words, s."rootId", s."isCompared"'];
const errorOf = ([id, at, failureId, words, rootId, isCompared]: readonly [...Row, ...unknown[]]) => {
  return { id, at, failureId, words, rootId, isCompared: !!isCompared };
};
const findSamples = async (condition: string, ...values: unknown[]) =>
  (await selectArrays<Row>(columns(), `"ErrorSample" s WHERE ${condition}`, ...values)).map(errorOf);

export const findSamplesOf = (ids: readonly string[]) =>
  findSamples(`"errorId" IN ${jsonList("$1", "text")}`, JSON.stringify(ids));

export const findSamplesSince = (at: number) => findSamples("at >= $1", new Date(at));

/** Those whose failure was deleted, as when its run was read again. */
export const findLostSamples = () => findSamples('"failureId" IS NULL');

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

/** Stores these errors in place of their former samples, and of those of `lostIds`. */
export async function saveJoinedErrors(
  db: Database,
  errors: readonly (JoinedError & { failureId: number | null })[],
  lostIds: readonly string[],
): Promise<void> {
  const ids = [...lostIds, ...errors.map(({ id }) => id)];
  if (ids.length === 0) return;
  for (const table of ["ErrorSample", "ErrorKey"])
    await execute(db, `DELETE FROM "${table}" WHERE "errorId" IN ${jsonList("$1", "text")}`, JSON.stringify(ids));
  const rows = errors.map(({ id, at, failureId, words, rootId, isCompared }) => {
    return [id, timeInJson(new Date(at)), failureId, words, rootId, isCompared ? "yes" : "no"];
  });
  await execute(
    db,
    // A failure may have been deleted since it was read.
    `INSERT INTO "ErrorSample" ("errorId", at, "failureId", words, "rootId", "isCompared")
     SELECT value->>0, ${castCell("value->>1", "timestamp")}, (SELECT f.id FROM "Failure" f WHERE f.id = CAST(value->>2 AS INTEGER)),
       value->>3, value->>4, value->>5 = 'yes' FROM ${jsonArrays("$1")}`,
    JSON.stringify(rows),
  );
  await execute(
    db,
    `INSERT INTO "ErrorKey" (key, "errorId") SELECT value->>0, value->>1 FROM ${jsonArrays("$1")}`,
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
  return rows.map((row) => ({ ...errorOf(row), shownTitle: row[6], ownTitle: row[7] ?? row[6] }));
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

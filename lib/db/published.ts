import { database, writeTransaction } from "./client";
import { writeSetting } from "./settings";
import { selectArrays } from "./sql";

const PRIVATE_SOURCE = "private-source ";
const TEXT_LENGTH = 500;

/** It is remembered, since a source may be named only on the command line, or later leave the config. `home` is the
 * bucket or directory that it lies in. */
export const rememberPrivateSource = (url: string, home: string): Promise<void> =>
  writeTransaction((db) => writeSetting(db, PRIVATE_SOURCE + url, home));

const isWithin = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);

/** The sources that were ever synced as private, and of which a job or a run is stored. A job names only the source
 * that synced it last, so each run's own bucket counts too. */
export async function findPrivateSources(): Promise<string[]> {
  const db = await database();
  const settings = await db.setting.findMany({ where: { key: { startsWith: PRIVATE_SOURCE } } });
  if (settings.length === 0) return [];
  const ofJobs = (await db.job.groupBy({ by: ["source"] })).map(({ source }) => source);
  const buckets = (await db.run.groupBy({ by: ["bucket"] })).flatMap(({ bucket }) => bucket ?? []);
  return settings.flatMap(({ key, value: home }) => {
    const url = key.slice(PRIVATE_SOURCE.length);
    // A directory may hold several copied buckets, or be a part of one.
    const hasRuns = buckets.some((bucket) => isWithin(bucket, home) || isWithin(home, bucket));
    return hasRuns || ofJobs.includes(url) ? url : [];
  });
}

/** Every error that has a failure, with the start of its newest message. The last seen is first. */
export async function findErrorEntries() {
  const newest = (cell: string) =>
    `(SELECT ${cell} FROM "Failure" f WHERE f."errorId" = e.id ORDER BY at DESC LIMIT 1)`;
  const rows = await selectArrays<[string, string, string, string]>(
    ["id", "title", "text", "CAST(seen AS TEXT)"],
    `(SELECT id, title, ${newest(`substr(message, 1, ${TEXT_LENGTH})`)} AS text, ${newest("at")} AS seen
      FROM "ErrorGroup" e) errors WHERE seen IS NOT NULL`,
  );
  return lastSeenFirst(rows);
}

/** Every test, with its class as its text. The last to fail is first. */
export async function findTestEntries() {
  const rows = await selectArrays<[string, string, string, string]>(
    ["id", "title", "text", "coalesce(CAST(seen AS TEXT), '')"],
    `(SELECT "testId" AS id, max(name) AS title, max(classname) AS text,
        max((SELECT max(at) FROM "Failure" f WHERE f."caseId" = c.id)) AS seen
      FROM "TestCase" c GROUP BY "testId") tests`,
  );
  return { tests: lastSeenFirst(rows), everFailed: rows.filter(([, , , seen]) => seen).length };
}

const lastSeenFirst = (rows: [id: string, title: string, text: string, seen: string][]) =>
  rows
    .sort((a, b) => (a[3] === b[3] ? (a[0] < b[0] ? -1 : 1) : a[3] < b[3] ? 1 : -1))
    .map(([id, title, text]) => ({ id, title, text }));

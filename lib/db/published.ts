import { groupBy } from "@/lib/base/collections";
import { aliasedMatcher, type Config } from "@/lib/config";
import { INDEXED_TEXT } from "@/lib/contracts/site/search-index";
import { database, inChunks, writeTransaction } from "./client";
import { findJobs } from "./jobs";
import { writeSetting } from "./settings";
import { selectArrays } from "./sql";

const PRIVATE_SOURCE = "private-source ";

/** It is remembered, since a source may be named only on the command line, or later leave the config. `home` is the
 * bucket or directory that it lies in. */
export const rememberPrivateSource = (url: string, home: string): Promise<void> =>
  writeTransaction((db) => writeSetting(db, PRIVATE_SOURCE + url, home));

const isWithin = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);
/** A directory may hold several copied buckets, or be a part of one. */
const overlap = (bucket: string, home: string) => isWithin(bucket, home) || isWithin(home, bucket);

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
    const hasRuns = buckets.some((bucket) => overlap(bucket, home));
    return hasRuns || ofJobs.includes(url) ? url : [];
  });
}

/** The jobs with a run that is not known to be public: one from a private source, or an upload that the config does
 * not call public. `isUploaded` tells the second kind. */
export async function findPrivateJobs(config: Config): Promise<{ name: string; isUploaded: boolean }[]> {
  const db = await database();
  const settings = await db.setting.findMany({ where: { key: { startsWith: PRIVATE_SOURCE } } });
  const urls = [
    ...settings.map(({ key }) => key.slice(PRIVATE_SOURCE.length)),
    ...config.sources.flatMap((source) => (source.private ? source.url : [])),
  ];
  const homes = [...settings.map(({ value }) => value), ...urls];
  const isPublicUpload = aliasedMatcher(config.publicUploads, config);
  const kinds = await db.run.groupBy({ by: ["jobId", "origin", "bucket", "synthetic"] });
  // A pulled run may hold files that its job uploaded.
  const joined = await db.run.groupBy({ by: ["jobId"], where: { origin: "api", uploads: { some: {} } } });
  const kindsOf = groupBy(kinds, ({ jobId }) => jobId);
  return (await db.job.findMany({ select: { id: true, name: true, source: true }, orderBy: { name: "asc" } })).flatMap(
    ({ id, name, source }) => {
      const own = kindsOf.get(id) ?? [];
      const isUploaded =
        (own.some(({ origin, synthetic }) => origin === "upload" && !synthetic) ||
          joined.some(({ jobId }) => jobId === id)) &&
        !isPublicUpload(name);
      const isClosed =
        urls.some((url) => url === source) ||
        own.some(({ bucket }) => bucket !== null && homes.some((home) => overlap(bucket, home)));
      return isUploaded || isClosed ? { name, isUploaded } : [];
    },
  );
}

/** Gives the names of the jobs that have had one of these errors. */
export async function findJobsOfErrors(errorIds: readonly string[]): Promise<(errorId: string) => string[]> {
  const db = await database();
  const pairs = await inChunks(errorIds, async (ids) => {
    const found = await db.failure.groupBy({ by: ["errorId", "jobId"], where: { errorId: { in: ids } } });
    return found;
  });
  const nameOf = new Map((await findJobs()).map(({ id, name }) => [id, name]));
  return (id) => pairs.flatMap(({ errorId, jobId }) => (errorId === id ? (nameOf.get(jobId) ?? []) : []));
}

/** Every error that has a failure, with the start of its newest message. The last seen is first. */
export async function findErrorEntries() {
  const newest = (cell: string) =>
    `(SELECT ${cell} FROM "Failure" f WHERE f."errorId" = e.id ORDER BY at DESC LIMIT 1)`;
  const rows = await selectArrays<[string, string, string, string]>(
    ["id", "title", "text", "CAST(seen AS TEXT)"],
    `(SELECT id, title, ${newest(`substr(message, 1, ${INDEXED_TEXT})`)} AS text, ${newest("at")} AS seen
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

import { shortHash } from "@/lib/base/hash";
import { DAY } from "@/lib/base/time";
import { database, writeTransaction } from "@/lib/db/client";
import { jsonList, jsonRows, selectArrays, selectLists, timeCell } from "@/lib/db/sql";
import type { JobType, Origin, Result } from "@/lib/domain/run/run";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import type { PartialListing, RunToVisit } from "../sources/prow/lister";

/** What a sync needs of a stored run to tell whether to read it again. */
export interface KnownRun {
  id: number;
  buildId: string;
  at: number;
  finishedAt: number | null;
  result: Result | null;
  origin: Origin;
  bucket: string | null;
  path: string | null;
  fingerprint: string | null;
  settled: boolean;
  rulesVersion: number;
  /** Its files may yet change, or are still there to be read by newer rules. */
  needsVisit: boolean;
}

type Cells<Keys extends (keyof KnownRun)[]> = { [Index in keyof Keys]: KnownRun[Keys[Index]] };
type Row = [
  ...Cells<["id", "buildId", "at", "finishedAt", "result", "origin", "bucket", "path", "fingerprint", "rulesVersion"]>,
  settled: boolean | number,
  needsVisit: boolean | number,
];

const OLDER_RULES = Array.from({ length: RULES_VERSION }, (_, version) => version);
/** Each is one stretch of an index, or a few, so that the settled past is never walked. */
const REASONS_TO_VISIT = [
  "settled = false",
  `settled = true AND "rulesVersion" IN (${OLDER_RULES}) AND fingerprint > ''`,
];
const NEEDS_VISIT = `(origin = 'bucket' AND (${REASONS_TO_VISIT.join(" OR ")}))`;

/** The jobs that hold runs which their source lists under the name `$1`. It steps through an index from job to job. */
const HOLDERS = `(WITH RECURSIVE filed(id) AS (
    SELECT min("jobId") FROM "Run" WHERE "formerJob" = $1
    UNION ALL SELECT (SELECT min("jobId") FROM "Run" WHERE "formerJob" = $1 AND "jobId" > filed.id) FROM filed WHERE id IS NOT NULL)
  SELECT id, name, revision FROM "Job" WHERE id IN (SELECT id FROM filed UNION SELECT id FROM "Job" WHERE name = $1)) holder`;

/** Those runs, wherever an alias has filed them. CROSS JOIN has SQLite start from the jobs. */
const LISTED_RUNS = `${HOLDERS} CROSS JOIN "Run" WHERE "jobId" = holder.id AND coalesce("formerJob", holder.name) = $1`;

/** By build ID. The database outlives the bucket, so only the runs that were just listed are read. */
export async function findKnownRuns(job: string, listed: readonly { buildId: string }[]) {
  const columns = [
    '"Run".id, "buildId"',
    ...["at", '"finishedAt"'].map(timeCell),
    'result, origin, bucket, path, fingerprint, "rulesVersion", settled',
    NEEDS_VISIT,
  ];
  const source = `${LISTED_RUNS} AND "buildId" IN ${jsonList("$2", "text")}`;
  const rows = await selectArrays<Row>(columns, source, job, JSON.stringify(listed.map(({ buildId }) => buildId)));
  const runs = rows.map(
    ([
      id,
      buildId,
      at,
      finishedAt,
      result,
      origin,
      bucket,
      path,
      fingerprint,
      rulesVersion,
      settled,
      needsVisit,
    ]): KnownRun => {
      const state = { fingerprint, rulesVersion, settled: Boolean(settled), needsVisit: Boolean(needsVisit) };
      return { id, buildId, at, finishedAt, result, origin, bucket, path, ...state };
    },
  );
  return new Map(runs.map((run) => [run.buildId, run]));
}

export async function findRunsToVisit(bucket: string): Promise<RunToVisit[]> {
  const parts = REASONS_TO_VISIT.map(
    (reason) => `SELECT coalesce("formerJob", name) AS listed, "buildId", path, at, "Run".type
      FROM "Run" CROSS JOIN "Job" WHERE "Job".id = "jobId" AND ${reason} AND origin = 'bucket' AND bucket = $1`,
  );
  const rows = await selectArrays<[string, string, string, number, JobType | null]>(
    ['listed, "buildId", path', timeCell("at"), "type"],
    `(${parts.join(" UNION ALL ")}) waiting`,
    bucket,
  );
  return rows.map(([job, buildId, path, at, type]) => ({ job, buildId, path, at, type }));
}

/** The stored runs that a listing from `cursor` does not show. A `since` such as 90d moves with every round, so its own
 * day is counted apart. */
export async function countRunsBehind({ since = 0, ...listing }: PartialListing): Promise<number> {
  const nextDay = Math.ceil(since / DAY) * DAY;
  const onFirstDay = since < nextDay ? await countBehind(listing, { from: since, to: nextDay - 1 }) : 0;
  return onFirstDay + (await countBehindSince(listing, nextDay));
}

async function countBehind({ bucket, job, cursor }: PartialListing, { from, to }: { from: number; to?: number }) {
  const times = [from, ...(to === undefined ? [] : [to])].map((time) => new Date(time));
  const condition = `bucket = $2 AND "buildId" < $3 AND at >= $4 ${to === undefined ? "" : "AND at <= $5"}`;
  const source = `(SELECT count(*) AS runs FROM ${LISTED_RUNS} AND ${condition}) counted`;
  return (await selectArrays<[number]>(["runs"], source, job, bucket, cursor, ...times))[0]![0];
}

/** Counting takes as long as the job's past is, so the count is kept with the listing until the job or the cursor
 * changes. */
async function countBehindSince(listing: PartialListing, since: number): Promise<number> {
  const { scope, job, cursor } = listing;
  const [versions, [kept]] = await selectLists<[[number, number], [string | null, number]]>(
    await database(),
    [
      jsonRows(["id, revision"], HOLDERS),
      jsonRows(['"countedFor", "runsBehind"'], '"Listing" WHERE job = $1 AND bucket = $2'),
    ],
    job,
    scope,
  );
  const countedFor = shortHash([versions.sort(), cursor, since]);
  if (kept?.[0] === countedFor) return kept[1];

  const runsBehind = await countBehind(listing, { from: since });
  // A count that could not be kept is made again, and a database that takes no writes shows in the sync itself.
  await writeTransaction((db) =>
    db.listing.updateMany({ where: { bucket: scope, job }, data: { countedFor, runsBehind } }),
  ).catch(() => {});
  return runsBehind;
}

export async function findRunPaths(job: string): Promise<string[]> {
  return (await selectArrays<[string]>(["path"], `${LISTED_RUNS} AND path IS NOT NULL`, job)).flat();
}

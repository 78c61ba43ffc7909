import { jsonList, selectArrays, timeCell } from "@/lib/db/sql";
import type { Origin, Result } from "@/lib/domain/run/run";
import { RULES_VERSION } from "@/lib/domain/run/run-record";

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

const NEEDS_VISIT = `(origin = 'bucket' AND (NOT settled OR ("rulesVersion" < ${RULES_VERSION} AND fingerprint IS NOT NULL)))`;

/** The runs that meet a condition and that their source lists under the name `$1`, wherever an alias has filed them.
 * In two parts, since each can use an index. */
const listedRuns = (condition: string) =>
  `(SELECT * FROM "Run" WHERE "jobId" = (SELECT id FROM "Job" WHERE name = $1) AND coalesce("formerJob", '') = '' AND ${condition}
    UNION ALL SELECT * FROM "Run" WHERE "formerJob" = $1 AND ${condition}) listed`;

async function selectKnown(condition: string, job: string, value: string): Promise<KnownRun[]> {
  const columns = [
    'id, "buildId"',
    ...["at", '"finishedAt"'].map(timeCell),
    'result, origin, bucket, path, fingerprint, "rulesVersion", settled',
    NEEDS_VISIT,
  ];
  return (await selectArrays<Row>(columns, listedRuns(condition), job, value)).map(
    ([id, buildId, at, finishedAt, result, origin, bucket, path, fingerprint, rulesVersion, settled, needsVisit]) => {
      const state = { fingerprint, rulesVersion, settled: Boolean(settled), needsVisit: Boolean(needsVisit) };
      return { id, buildId, at, finishedAt, result, origin, bucket, path, ...state };
    },
  );
}

/** By build ID. The database outlives the bucket, so only the runs that were just listed are read. */
export async function findKnownRuns(job: string, listed: readonly { buildId: string }[]) {
  const buildIds = JSON.stringify(listed.map(({ buildId }) => buildId));
  const runs = await selectKnown(`"buildId" IN ${jsonList("$2", "text")}`, job, buildIds);
  return new Map(runs.map((run) => [run.buildId, run]));
}

export const findRunsToVisit = (job: string, bucket: string): Promise<KnownRun[]> =>
  selectKnown(`bucket = $2 AND ${NEEDS_VISIT}`, job, bucket);

/** The runs that need no visit, and that a listing from `cursor` does not show. */
export async function countRunsBehind(job: string, bucket: string, cursor: string, since = 0): Promise<number> {
  const behind = listedRuns(`bucket = $2 AND "buildId" < $3 AND at >= $4 AND NOT ${NEEDS_VISIT}`);
  const source = `(SELECT count(*) AS runs FROM ${behind}) counted`;
  return (await selectArrays<[number]>(["runs"], source, job, bucket, cursor, new Date(since)))[0]![0];
}

export async function findRunPaths(job: string): Promise<string[]> {
  return (await selectArrays<[string]>(["path"], listedRuns("path IS NOT NULL"), job)).flat();
}

/** The presubmit jobs, as their bucket names them, that have a run which needs a visit. */
export async function findPresubmitsToVisit(bucket: string): Promise<string[]> {
  const source = `(SELECT DISTINCT coalesce("formerJob", name) AS listed FROM "Run" JOIN "Job" ON "Job".id = "jobId"
    WHERE bucket = $1 AND "Run".type = 'presubmit' AND ${NEEDS_VISIT}) waiting`;
  return (await selectArrays<[string]>(["listed"], source, bucket)).flat();
}

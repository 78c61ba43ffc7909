import type { Database } from "@/lib/db/client";
import { jsonArrays, jsonRows, selectLists, timeCell } from "@/lib/db/sql";
import type { Origin, Result } from "@/lib/domain/run/run";

/** What decides whether another reading of a stored run replaces it. */
export interface ExistingRun {
  id: number;
  jobId: number;
  buildId: string;
  formerJob: string | null;
  origin: Origin;
  result: Result | null;
  bucket: string | null;
  url: string | null;
  fileCount: number;
  digest: string;
  at: number;
  finishedAt: number | null;
  storedAt: number | null;
  hasDetail: boolean;
}

const PLAIN = ["id", "jobId", "buildId", "formerJob", "origin", "result", "bucket", "url", "fileCount", "digest"];
const TIMES = ["at", "finishedAt", "storedAt"];

type Place = Pick<ExistingRun, "jobId" | "buildId">;

/** For each place, these columns of the run that is stored there, if one is. */
async function selectAt(db: Database, places: readonly Place[], columns: string[]): Promise<(unknown[] | undefined)[]> {
  if (places.length === 0) return [];
  // CROSS JOIN has SQLite start from the places.
  const source = `${jsonArrays("$1")} CROSS JOIN "Run" WHERE "jobId" = CAST(value->>1 AS INTEGER) AND "buildId" = value->>2`;
  const [rows] = await selectLists<[[number, ...unknown[]]]>(
    db,
    [jsonRows(["CAST(value->>0 AS INTEGER)", ...columns], source)],
    JSON.stringify(places.map(({ jobId, buildId }, index) => [index, jobId, buildId])),
  );
  const found = Array<unknown[] | undefined>(places.length).fill(undefined);
  for (const [index, ...cells] of rows) found[index] = cells;
  return found;
}

export async function findExistingRuns(db: Database, places: readonly Place[]): Promise<(ExistingRun | undefined)[]> {
  const rows = await selectAt(db, places, [
    ...PLAIN.map((name) => `"Run"."${name}"`),
    ...TIMES.map((name) => timeCell(`"${name}"`)),
    'EXISTS (SELECT 1 FROM "RunDetail" WHERE "runId" = "Run".id)',
  ]);
  const names = [...PLAIN, ...TIMES];
  const runOf = (row: unknown[]) =>
    ({
      ...Object.fromEntries(names.map((name, index) => [name, row[index]])),
      hasDetail: Boolean(row.at(-1)),
    }) as ExistingRun;
  return rows.map((row) => row && runOf(row));
}

/** Every place must hold a run. */
export const findRunIds = async (db: Database, places: readonly Place[]): Promise<number[]> =>
  (await selectAt(db, places, ['"Run".id'])).map((row) => Number(row![0]));

import { distinct } from "@/lib/base/collections";
import type { Database } from "@/lib/db/client";
import { outdateSearchWords } from "@/lib/db/derived/error-words";
import { newVersion } from "@/lib/db/jobs";
import { execute, jsonArrays } from "@/lib/db/sql";
import { saveErrorLinks } from "../store/error-links";

export interface FiledFailure {
  id: number;
  jobId: number;
  /** The error that its text alone gives. */
  errorId: string;
  filedAs: string;
}

/** Files each failure under the error that its own is joined to, or back under its own, and has links follow. Says
 * whether any moved. */
export async function refileFailures(
  db: Database,
  failures: readonly FiledFailure[],
  roots: ReadonlyMap<string, string>,
): Promise<boolean> {
  const rootOf = (errorId: string) => roots.get(errorId) ?? errorId;
  const moved = failures.filter(({ errorId, filedAs }) => rootOf(errorId) !== filedAs);
  if (moved.length === 0) return false;
  await execute(
    db,
    `UPDATE "Failure" SET "errorId" = value->>1, "ownErrorId" = nullif(value->>2, value->>1) FROM ${jsonArrays("$1")}
     WHERE "Failure".id = CAST(value->>0 AS INTEGER)`,
    JSON.stringify(moved.map(({ id, errorId }) => [id, rootOf(errorId), errorId])),
  );
  const links = moved.map(({ filedAs, errorId }) => [filedAs, roots.get(filedAs) ?? rootOf(errorId)] as const);
  await saveErrorLinks(db, new Map([...links, ...roots]));
  const ids = moved.map(({ id }) => id);
  // What was found of issues is kept by error, and is added to only for new failures.
  if (await outdateSearchWords(db, ids)) await execute(db, `UPDATE "Issue" SET signs = NULL WHERE signs IS NOT NULL`);
  for (const id of distinct(moved.map(({ jobId }) => jobId)))
    await db.job.updateMany({ where: { id }, data: { revision: newVersion() } });
  return true;
}

import { distinct, groupBy } from "@/lib/base/collections";
import { inChunks, type Database } from "@/lib/db/client";
import { outdateSearchWords } from "@/lib/db/derived/error-words";
import { newVersion } from "@/lib/db/jobs";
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
  for (const [ownId, own] of groupBy(moved, ({ errorId }) => errorId)) {
    const data = { errorId: rootOf(ownId), ownErrorId: rootOf(ownId) === ownId ? null : ownId };
    await inChunks(own, async (some) => [
      await db.failure.updateMany({ where: { id: { in: some.map(({ id }) => id) } }, data }),
    ]);
  }
  await saveErrorLinks(db, roots);
  await outdateSearchWords(
    db,
    moved.map(({ id }) => id),
  );
  for (const id of distinct(moved.map(({ jobId }) => jobId)))
    await db.job.updateMany({ where: { id }, data: { revision: newVersion() } });
  return true;
}

import { inChunks, writeTransaction } from "@/lib/db/client";
import { refreshJobs } from "@/ingest/store/refresh-jobs";
import { databaseProblem } from "./run-writer";

export interface Move {
  id: number;
  bucket: string;
  path: string;
  /** The run's new link, given its old one. */
  relink(url: string | null): string | null;
}

const MOVES_IN_A_WRITE = 200;

/** Records that settled runs are now kept in another bucket. Their content is the same, so nothing is read again. */
export async function moveRuns(moves: readonly Move[]): Promise<void> {
  for (let start = 0; start < moves.length; start += MOVES_IN_A_WRITE) {
    const byId = new Map(moves.slice(start, start + MOVES_IN_A_WRITE).map((move) => [move.id, move]));
    await writeTransaction(async (db) => {
      const select = { id: true, jobId: true, url: true } as const;
      const runs = await inChunks([...byId.keys()], (ids) => db.run.findMany({ where: { id: { in: ids } }, select }));
      for (const { id, url } of runs) {
        const { bucket, path, relink } = byId.get(id)!;
        await db.run.updateMany({ where: { id }, data: { bucket, path, url: relink(url) } });
      }
      await refreshJobs(
        db,
        runs.map((run) => run.jobId),
      );
    }).catch((cause: unknown) => Promise.reject(databaseProblem(cause)));
  }
}

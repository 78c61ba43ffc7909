import { database, writeTransaction } from "@/lib/db/client";
import { findRuns } from "@/lib/db/runs";
import { changePointsOf } from "@/lib/reports/change-points";

const JOBS_AT_ONCE = 100;

/** Works out where the rate shifted for each job whose runs have changed. No transaction is held while it does. */
export async function storeChangePoints(): Promise<void> {
  const client = await database();
  const jobs = await client.job.findMany({
    where: { NOT: { analysed: { equals: client.job.fields.revision } } },
    select: { id: true, revision: true },
  });
  while (jobs.length > 0) {
    const updates: Parameters<typeof client.job.updateMany>[0][] = [];
    for (const { id, revision } of jobs.splice(0, JOBS_AT_ONCE)) {
      updates.push({
        where: { id, revision },
        data: { analysed: revision, changePoints: changePointsOf(await findRuns(id)) },
      });
    }
    await writeTransaction(async (db) => {
      for (const update of updates) await db.job.updateMany(update);
    });
  }
}

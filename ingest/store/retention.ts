import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { packResults } from "@/lib/db/packing";
import { selectArrays } from "@/lib/db/sql";
import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";

/** Few enough that other writers wait only briefly. */
const RUNS_AT_ONCE = 500;

/** Drops each test's result and duration from runs older than `retentionDays`, and says how many runs that was.
 *
 * Failures keep their rows and text: without them an old error would count as not seen, and could not be grouped
 * again. So does the list of its tests, which runs share: a verdict asks whether a run reached them. The run keeps its fingerprint and digest, so a sync finds it unchanged and brings nothing back. */
export async function dropOldDetail({ retentionDays }: Pick<Config, "retentionDays">): Promise<number> {
  if (retentionDays === undefined) return 0;
  const cutOff = new Date(Math.max(0, Date.now() - retentionDays * DAY));
  const due = { run: { at: { lt: cutOff } }, isDropped: false };
  const warning =
    `This run's passed tests and test durations were dropped after ${plural(retentionDays, "day")}, as retentionDays asks. ` +
    "Its outcome and its errors still count.";

  let dropped = 0;
  // Looked for outside the transaction, so that the usual case takes no lock.
  const first = await findFirstDue(cutOff);
  if (first === null) return 0;
  for (let last = first - 1; ;) {
    const found = await (
      await database()
    ).runDetail.findMany({
      where: { ...due, runId: { gt: last } },
      select: { runId: true },
      orderBy: { runId: "asc" },
      take: RUNS_AT_ONCE,
    });
    if (found.length === 0) return dropped;
    last = found.at(-1)!.runId;
    dropped += await writeTransaction(async (db) => {
      const details = await db.runDetail.findMany({
        where: { ...due, runId: { in: found.map(({ runId }) => runId) } },
        select: { runId: true, warnings: true },
      });
      const emptied = { isDropped: true, ...packResults([]) };
      for (const same of groupBy(details, ({ warnings }) => JSON.stringify(warnings)).values()) {
        const where = { runId: { in: same.map(({ runId }) => runId) } };
        await db.runDetail.updateMany({
          where,
          data: { ...emptied, warnings: [warning, ...(same[0]!.warnings as string[])] },
        });
        // Their hashes stay, so that a repeated upload is still known for one.
        await db.uploadPart.updateMany({ where, data: { report: new Uint8Array() } });
      }
      return details.length;
    });
  }
}

/** Goes by an index, so the runs that are done already cost nothing. */
async function findFirstDue(cutOff: Date): Promise<number | null> {
  // The sum keeps the databases from walking every run in the order of their IDs.
  const source = `(SELECT min("runId" + 0) AS run FROM "RunDetail"
    WHERE "isDropped" = false AND (SELECT at FROM "Run" WHERE id = "runId") < $1) earliest`;
  return (await selectArrays<[number | null]>(["run"], source, cutOff))[0]![0];
}

import type { Config } from "@/lib/config";
import { database, writeTransaction, type Database } from "@/lib/db/client";
import { DROPPED_LIST } from "@/lib/db/dropped-detail";
import { packCaseIds, packResults } from "@/lib/db/packing";
import { selectArrays } from "@/lib/db/sql";
import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import { refreshJobs } from "./job-summaries";

/** Few enough that other writers wait only briefly. */
const RUNS_AT_ONCE = 500;

/** Drops each test's result and duration from runs older than `retentionDays`, and says how many runs that was.
 *
 * Failures keep their rows and text: without them an old error would count as not seen, and could not be grouped
 * again. The run keeps its fingerprint and digest, so a sync finds it unchanged and brings nothing back. */
export async function dropOldDetail({ retentionDays }: Pick<Config, "retentionDays">): Promise<number> {
  if (retentionDays === undefined) return 0;
  const cutOff = new Date(Math.max(0, Date.now() - retentionDays * DAY));
  const due = { run: { at: { lt: cutOff } }, list: { hash: { not: DROPPED_LIST } } };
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
        select: { runId: true, warnings: true, run: { select: { jobId: true } } },
      });
      const emptied = { listId: await droppedListId(db), ...packResults([]) };
      for (const same of groupBy(details, ({ warnings }) => JSON.stringify(warnings)).values()) {
        const where = { runId: { in: same.map(({ runId }) => runId) } };
        await db.runDetail.updateMany({
          where,
          data: { ...emptied, warnings: [warning, ...(same[0]!.warnings as string[])] },
        });
        // Their hashes stay, so that a repeated upload is still known for one.
        await db.uploadPart.updateMany({ where, data: { report: new Uint8Array() } });
      }
      await refreshJobs(
        db,
        details.map(({ run }) => run.jobId),
      );
      return details.length;
    });
  }
}

/** Goes by the index of lists, on either side of the dropped one, so the runs that are done already cost nothing. */
async function findFirstDue(cutOff: Date): Promise<number | null> {
  const dropped = 'coalesce((SELECT id FROM "CaseList" WHERE hash = $1), 0)';
  const sides = ["<", ">"].map(
    (side) => `SELECT "runId" FROM "RunDetail" WHERE "listId" ${side} ${dropped}
      AND (SELECT at FROM "Run" WHERE id = "runId") < $2`,
  );
  // The sum keeps the databases from walking every run in the order of their IDs.
  const source = `(SELECT min("runId" + 0) AS run FROM (${sides.join(" UNION ALL ")}) due) earliest`;
  return (await selectArrays<[number | null]>(["run"], source, DROPPED_LIST, cutOff))[0]![0];
}

async function droppedListId(db: Database): Promise<number> {
  const list =
    (await db.caseList.findUnique({ where: { hash: DROPPED_LIST } })) ??
    (await db.caseList.create({ data: { hash: DROPPED_LIST, caseIds: packCaseIds([]) } }));
  return list.id;
}

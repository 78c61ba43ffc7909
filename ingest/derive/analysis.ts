import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Config } from "@/lib/config";
import { writeTransaction } from "@/lib/db/client";
import { findLedgerStamps, packLedgers, saveLedgers } from "@/lib/db/ledgers";
import { findRuns } from "@/lib/db/runs";
import { execute, jsonArrays, selectArrays } from "@/lib/db/sql";
import { changePointsOf } from "@/lib/reports/job/shifts";
import { ledgerRules, workOutLedgers } from "@/lib/history/ledgers";

const JOBS_AT_ONCE = 50;

/** Works out the change points and the ledgers of each job that has changed. No transaction is held while it does. */
export async function storeAnalysis(config: Config): Promise<void> {
  const stored = await findLedgerStamps(ledgerRules(config));
  const jobs = (await selectArrays<[number, number, number]>(["id, revision, analysed"], '"Job"')).filter(
    ([id, revision, analysed]) =>
      analysed !== revision || stored.get(id)?.revision !== revision || !stored.get(id)?.fits,
  );
  while (jobs.length > 0) {
    const results: { changePoints: string; ledgers: ReturnType<typeof packLedgers> }[] = [];
    for (const [id, revision] of jobs.splice(0, JOBS_AT_ONCE)) {
      // An upload does this inside the server.
      await letOthersRun();
      const runs = await findRuns({ now: Date.now() }, id);
      const ledgers = packLedgers(await workOutLedgers({ id, revision }, runs, config));
      results.push({ changePoints: JSON.stringify(changePointsOf(runs)), ledgers });
    }
    await writeTransaction(async (db) => {
      await saveLedgers(
        db,
        results.map(({ ledgers }) => ledgers),
      );
      await execute(
        db,
        `UPDATE "Job" SET analysed = revision, "changePoints" = value->2 FROM ${jsonArrays("$1")}
         WHERE "Job".id = CAST(value->>0 AS INTEGER) AND revision = CAST(value->>1 AS INTEGER)`,
        `[${results.map(({ changePoints, ledgers }) => `[${ledgers.jobId},${ledgers.revision},${changePoints}]`)}]`,
      );
    });
  }
}

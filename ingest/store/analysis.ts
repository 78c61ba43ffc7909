import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { findLedgerStamps, packLedgers, saveLedgers } from "@/lib/db/ledgers";
import { findRuns } from "@/lib/db/runs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { execute, jsonArrays, selectArrays } from "@/lib/db/sql";
import { shortHash } from "@/lib/domain/hash";
import { changePointsOf } from "@/lib/reports/change-points";
import { ledgerRules, workOutLedgers } from "@/lib/reports/ledgers";

const JOBS_AT_ONCE = 50;
/** The hash of the tests that imported ones had joined when ledgers were last made. */
const IMPORTS_ANALYSED_AS = "importsAnalysedAs";

/** Works out the change points and the ledgers of each job that has changed. No transaction is held while it does. */
export async function storeAnalysis(config: Config): Promise<void> {
  await noteJoinedImports();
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
      const runs = await findRuns(id);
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

/** An imported test that joins another takes its ID, which changes the history of every job that has imported runs. */
async function noteJoinedImports(): Promise<void> {
  const source = `"TestCase" WHERE imported = true AND classname <> ''`;
  const joined = await selectArrays<[number, string]>(['id, "testId"'], source);
  const stamp = shortHash(joined.sort(([a], [b]) => a - b));
  if (stamp === ((await readSetting(await database(), IMPORTS_ANALYSED_AS)) ?? shortHash([]))) return;
  await writeTransaction(async (db) => {
    await db.job.updateMany({ where: { runs: { some: { origin: "import" } } }, data: { revision: { increment: 1 } } });
    await writeSetting(db, IMPORTS_ANALYSED_AS, stamp);
  });
}

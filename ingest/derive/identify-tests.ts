import { database, writeTransaction, type Database } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { execute, jsonArrays } from "@/lib/db/sql";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { testIdOf, withoutHook, withoutLabels } from "@/lib/domain/run/test-identity";

const IDENTIFIED_BY = "testsIdentifiedBy";
const CASES_AT_ONCE = 2000;

/** Gives stored tests the IDs that today's rules would, so that their old runs and their new ones are one history. */
export async function identifyTests(): Promise<void> {
  const db = await database();
  if (Number((await readSetting(db, IDENTIFIED_BY)) ?? 0) >= RULES_VERSION) return;
  for (let after = 0; ;) {
    const cases = await db.testCase.findMany({
      where: { imported: false, id: { gt: after } },
      select: { id: true, testId: true, classname: true, name: true },
      orderBy: { id: "asc" },
      take: CASES_AT_ONCE,
    });
    if (cases.length === 0) break;
    after = cases.at(-1)!.id;
    const moves = cases.flatMap(({ testId, classname, name }) => {
      const id = testIdOf(withoutHook(classname), withoutLabels(withoutHook(name)));
      // Two tests that differ only in their labels keep them in their IDs.
      return testId === id || (withoutHook(name) === name && testId === testIdOf(classname, name))
        ? []
        : [[testId, id] as const];
    });
    if (moves.length > 0) await writeTransaction((tx) => moveTests(tx, new Map(moves)));
  }
  await writeTransaction((tx) => writeSetting(tx, IDENTIFIED_BY, String(RULES_VERSION)));
}

async function moveTests(db: Database, moves: Map<string, string>): Promise<void> {
  await execute(
    db,
    `UPDATE "TestCase" SET "formerTestId" = coalesce("formerTestId", "testId"), "testId" = value->>1
     FROM ${jsonArrays("$1")} WHERE "testId" = value->>0`,
    JSON.stringify([...moves]),
  );
  await db.job.updateMany({ data: { revision: newVersion() } });
}

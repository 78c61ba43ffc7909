import { setImmediate } from "node:timers/promises";
import type { Database } from "@/lib/db/client";
import { findCasesVersion } from "@/lib/db/forget";
import { packCaseIds } from "@/lib/db/packing";
import { execute, jsonArrays, jsonList, select } from "@/lib/db/sql";
import { shortHash } from "@/lib/base/hash";
import type { TestResult } from "@/lib/domain/run/run-record";
import { nameHashOf, testIdOf } from "@/lib/domain/run/test-identity";

const MAX_REMEMBERED = 100_000;
const ROWS_AT_ONCE = 2000;

/** Gives tests and lists of tests their row ids, remembering them, since most runs repeat the last one's. */
export class CaseCatalogue {
  private readonly caseIds = new Map<string, number>();
  private readonly listIds = new Map<string, number>();
  private checked?: { db: Database; version: string | undefined };

  /** After a rollback, remembered rows may not exist. */
  forget(): void {
    this.caseIds.clear();
    this.listIds.clear();
  }

  async idsOf(db: Database, tests: readonly TestResult[], imported: boolean): Promise<number[]> {
    await this.checkOnce(db);
    const ids: number[] = [];
    for (let start = 0; start < tests.length; start += ROWS_AT_ONCE) {
      if (this.caseIds.size + this.listIds.size > MAX_REMEMBERED) this.forget();
      const keyed = tests.slice(start, start + ROWS_AT_ONCE).map((test) => ({
        test,
        key: [imported, test.suite, test.classname, test.name, test.identity === test.name].join("\n"),
      }));
      // The tests of several runs come together, and repeat each other.
      const unknown = new Map(keyed.flatMap(({ key, test }) => (this.caseIds.has(key) ? [] : [[key, test] as const])));
      if (unknown.size > 0) await this.insert(db, unknown, imported);
      for (const { key } of keyed) ids.push(this.caseIds.get(key)!);
    }
    return ids;
  }

  async listIdOf(db: Database, ascendingIds: readonly number[]): Promise<number> {
    const hash = shortHash(ascendingIds);
    if (!this.listIds.has(hash)) {
      const list =
        (await db.caseList.findUnique({ where: { hash }, select: { id: true } })) ??
        (await db.caseList.create({ data: { hash, caseIds: packCaseIds(ascendingIds) }, select: { id: true } }));
      this.listIds.set(hash, list.id);
    }
    return this.listIds.get(hash)!;
  }

  /** `flakeproof forget` may have deleted remembered rows since the last transaction. */
  private async checkOnce(db: Database): Promise<void> {
    if (db === this.checked?.db) return;
    const version = await findCasesVersion(db);
    if (version !== this.checked?.version) this.forget();
    this.checked = { db, version };
  }

  private async insert(db: Database, cases: ReadonlyMap<string, TestResult>, imported: boolean): Promise<void> {
    const keyByHash = new Map<string, string>();
    const rows = Array.from(cases, ([key, { suite, classname, name, identity }]) => {
      const hash = shortHash(key);
      keyByHash.set(hash, key);
      return [hash, testIdOf(classname, identity), nameHashOf(name), suite, classname, name];
    });
    // Known rows are filtered out rather than left to conflict, which would use up PostgreSQL's ids.
    await execute(
      db,
      `INSERT INTO "TestCase" (hash, "testId", "nameHash", suite, classname, name, imported)
       SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5, ${imported} FROM ${jsonArrays("$1")}
       WHERE NOT EXISTS (SELECT 1 FROM "TestCase" known WHERE known.hash = value->>0)`,
      JSON.stringify(rows),
    );
    const stored = await select<{ id: number; hash: string }>(
      db,
      `SELECT id, hash FROM "TestCase" WHERE hash IN ${jsonList("$1", "text")}`,
      JSON.stringify([...keyByHash.keys()]),
    );
    for (const { id, hash } of stored) this.caseIds.set(keyByHash.get(hash)!, Number(id));
    // The SQLite driver never waits, and frees a statement with its values only when the event loop turns.
    await setImmediate();
  }
}

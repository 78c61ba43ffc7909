import { copyFileSync, renameSync, rmSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { database, disconnect, writeTransaction } from "@/lib/db/client";
import { openConnection } from "@/lib/db/connection";
import { databaseLocation } from "@/lib/db/location";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { freshDatabase, POSTGRES_SERVER } from "../support/database";

const failing = (text) => `<testsuite><testcase name="a"><failure>${text}</failure></testcase></testsuite>`;
function upload(build, text = "Boom") {
  const body = uploadForm({ job: "e2e", build: String(build), result: "failed" }, { "junit.xml": failing(text) });
  // With its length, as a client sends it.
  return callApi("/runs", { method: "POST", body, headers: { authorization: "Bearer t", "content-length": "99999" } });
}
const builds = async () => (await getJson("/jobs/e2e/runs")).items.map(({ buildId }) => buildId);
const onWriter = (sql) => writeTransaction((db) => db.$queryRawUnsafe(sql));

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "t");
  expect((await upload(0)).status).toBe(201);
});

test("readers are answered while twelve uploads wait for another's write lock", async () => {
  const other = await openConnection(databaseLocation());
  await other.run(POSTGRES_SERVER ? "BEGIN; SELECT pg_advisory_xact_lock(460137001)" : "BEGIN IMMEDIATE");
  let stored = 0;
  const uploads = Array.from({ length: 12 }, (_, index) => upload(index + 1).finally(() => stored++));
  await sleep(500);
  // The lock is only given up after these answers, so a reader that waited for it would never finish.
  expect([await builds(), (await getJson("/health")).status, stored]).toEqual([["0"], "ok", 0]);
  await other.close();
  expect((await Promise.all(uploads)).map(({ status }) => status)).toEqual(Array(12).fill(201));
  expect(await builds()).toHaveLength(13);
});

async function expectRefusal(answer, why) {
  expect(await answer.json()).toMatchObject({ status: 503, code: "database", detail: expect.stringMatching(why) });
  expect(await getJson("/health")).toMatchObject({ status: "degraded", databaseError: expect.stringMatching(why) });
  expect(await builds()).toEqual(["0"]);
}

test("a read-only database refuses uploads, is still read, and health says why", async () => {
  if (POSTGRES_SERVER) {
    const name = new URL(process.env.DATABASE_URL).pathname.slice(1);
    await (await database()).$executeRawUnsafe(`ALTER DATABASE ${name} SET default_transaction_read_only = on`);
    await disconnect();
    expect((await getJson("/health")).databaseError).toMatch(/read-only/);
  } else {
    await onWriter("PRAGMA query_only = ON");
  }
  await expectRefusal(await upload(1), /read-only/);
});

describe.skipIf(POSTGRES_SERVER)("an SQLite file", () => {
  test("that is full refuses uploads until it has room again", async () => {
    await onWriter("PRAGMA max_page_count = 1");
    await expectRefusal(await upload(1, randomBytes(15_000).toString("hex")), /disk is full.*Free some space/);
    await onWriter("PRAGMA max_page_count = 1000000");
    expect((await upload(1)).status).toBe(201);
    expect(await getJson("/health")).toMatchObject({ status: "ok", databaseError: null });
  });

  test.each([
    ["deleted", (file) => rmSync(file)],
    ["replaced", (file) => (copyFileSync(file, `${file}.new`), renameSync(`${file}.new`, file))],
  ])("that was %s takes no upload, and health says why without its path", async (_, spoil) => {
    spoil(databaseLocation().file);
    for (const answer of [await upload(1), await callApi("/health")]) {
      const { status, detail } = await answer.json();
      expect([status, detail]).toEqual([
        503,
        expect.stringMatching(/^The database file was deleted or replaced[^/]+$/),
      ]);
    }
  });
});

import { cpSync, createReadStream } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { restoreBackup } from "@/ingest/backup/restore";
import { importRows } from "@/ingest/import/import-rows";

import { loadConfig } from "@/lib/config";
import { HOUR, toIso } from "@/lib/base/time";
import { getJson } from "../support/api";
import { chunksOf } from "../support/bytes";
import { freshDatabase, ROOT, temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";
import { hourly, runAt, setConfig, START, storeRuns } from "../support/stored-runs";
import { march, setNow, syncFixture } from "../support/sync-fixture";

const change = { id: "fix", mergedAt: toIso(START + 2 * HOUR), jobs: ["ci"], error: "no quota" };
const boots = (result) => ({ tests: { boots: result } });
const comparison = async () => (await getJson("/changes/fix")).comparisons[0];
const breakdown = (query = "") => getJson(`/changes/fix/breakdown?job=ci${query}`);

beforeEach(async () => {
  await freshDatabase();
  setConfig({ changes: [change] });
});

test("a verdict that was just given follows a new run, and a run that was read again", async () => {
  await storeRuns(hourly("ci", 3, (hour) => boots(hour < 2 ? "no quota" : null)));
  expect(await comparison()).toMatchObject({ after: { passed: 1, failed: 0 }, error: { after: { failed: 0 } } });
  await storeRuns([runAt("ci", 3, boots("no quota"))], { tidy: false });
  expect(await comparison()).toMatchObject({ after: { passed: 1, failed: 1 }, error: { after: { failed: 1 } } });
  expect((await breakdown()).errors).toMatchObject([{ title: "no quota", after: { hit: 1 } }]);

  await storeRuns([runAt("ci", 3, boots("lease lost"))], { tidy: false });
  expect(await comparison()).toMatchObject({ after: { passed: 1, failed: 1 }, error: { after: { failed: 0 } } });
  expect((await breakdown()).errors).toMatchObject([
    { title: "no quota", after: { hit: 0 } },
    { title: "lease lost", after: { hit: 1 } },
  ]);
});

test("a breakdown follows its dates and the config's error names", async () => {
  await storeRuns(hourly("ci", 4, (hour) => boots(hour < 2 ? "lease lost" : null)));
  expect((await breakdown()).tests).toMatchObject([{ before: { hit: 2 } }]);
  expect((await breakdown(`&from=${toIso(START + HOUR)}`)).tests).toMatchObject([{ before: { hit: 1 } }]);
  setConfig({ changes: [change], errors: [{ name: "Leases", pattern: "lease" }] });
  await storeRuns([]);
  expect((await breakdown()).errors).toMatchObject([{ title: "Leases" }]);
});

test.each(["e2e", ""])(
  "an imported test takes the ID of one with the classname '%s' that comes later",
  async (classname) => {
    const test = [{ name: "e2e boots", failed: true, failure_text: "no quota" }];
    const row = JSON.stringify({ path: "gs://b/logs/ci/1", started: START / 1000, result: "FAILURE", test });
    await importRows([{ name: "rows.json", open: () => chunksOf(row) }], loadConfig());
    const shown = async () => [(await breakdown()).tests, (await getJson("/tests?job=ci")).items];
    expect(await shown()).toMatchObject([[{ title: "e2e boots" }], [{ name: "e2e boots" }]]);
    await storeRuns([runAt("other", 0, boots({ classname }))]);
    const [{ id }] = (await getJson("/jobs/other/runs/0")).tests;
    expect(await shown()).toMatchObject([[{ id, title: "boots" }], [{ id, name: "boots" }]]);
  },
);

test("a running run becomes lost with nothing stored", async () => {
  await storeRuns([runAt("ci", 3, { result: null })]);
  setNow(START + 26 * HOUR);
  expect((await comparison()).after.excluded).toMatchObject({ running: 1, lost: 0 });
  setNow(START + 27 * HOUR);
  expect((await comparison()).after.excluded).toMatchObject({ running: 0, lost: 1 });
});

test("a restored backup replaces a job that had the same ID and revision", async () => {
  const [prisma, file] = [path.join(ROOT, "prisma"), path.join(temporaryFolder(), "backup")];
  await storeRuns([runAt("ci", 0)]);
  await backUpToFile(prisma, file);
  await freshDatabase();
  await storeRuns([runAt("ci", 0, boots("no quota"))]);
  expect((await comparison()).before).toMatchObject({ passed: 0, failed: 1 });
  await restoreBackup(prisma, { name: file, input: createReadStream(file) }, { force: true });
  expect((await comparison()).before).toMatchObject({ passed: 1, failed: 0 });
});

test("a compared run's link follows it into a renamed bucket", async () => {
  const { root, bucket, sync } = await syncFixture();
  const link = async () => (await getJson("/compare/runs?job=ci&at=2020-01-01")).items[0].url;
  bucket.addRun({ job: "ci", at: march(1) });
  await sync({ deck: "https://deck.example" });
  expect(await link()).not.toContain("/renamed/");
  cpSync(bucket.folder, prowBucket(root, "renamed").folder, { recursive: true });
  expect(await sync({ url: "gs://renamed", deck: "https://deck.example", full: true })).toMatchObject({
    unchanged: 1,
  });
  expect(await link()).toContain("/renamed/");
});

import { beforeEach, expect, test } from "vitest";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { RunWriter } from "@/ingest/store/run-writer";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { database } from "@/lib/db/client";
import { callApi, getJson, setConfig } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { prowBucket } from "../support/prow-bucket";
import { runAt, storeRuns } from "../support/stored-runs";

const jobs = async () => (await getJson("/jobs")).items.map(({ name }) => name).sort();
const errors = async () => (await getJson("/errors")).items.map(({ title }) => title).sort();
const own = { tests: { shared: "no route", own: "out of quota" } };

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([
    runAt("kept", 1, { tests: { shared: "no route", passes: null } }),
    runAt("old-a", 1, { tests: { shared: null } }),
    runAt("old-a", 2, own),
    runAt("old-[ab]", 3),
  ]);
});

test("a dry run lists what would go, and changes nothing", async () => {
  const before = await dumpDatabase();
  expect(await flakeproof(["forget", "old-*", "--dry-run"])).toMatchObject({
    status: 0,
    stdout:
      "old-[ab]: 1 run, and the job\nold-a: 2 runs, and the job\nWould forget 3 runs of 2 jobs. Nothing was deleted.\n",
  });
  expect(await dumpDatabase()).toEqual(before);
});

test("what another process forgot is gone at once from one that has it in memory, and leaves no orphan", async () => {
  expect([await jobs(), await errors()]).toEqual([
    ["kept", "old-[ab]", "old-a"],
    ["no route", "out of quota"],
  ]);
  expect((await flakeproof(["forget", "old-a", "2"])).stdout).toBe("old-a: 1 run\nForgot 1 run of 1 job.\n");
  expect(await errors()).toEqual(["no route"]);
  expect((await callApi("/jobs/old-a/runs/2")).status).toBe(404);

  expect(JSON.parse((await flakeproof(["forget", "old-*", "--json"])).stdout).runs).toBe(2);
  expect(await jobs()).toEqual(["kept"]);
  expect((await getJson("/jobs/kept/runs/1")).tests.map(({ name }) => name)).toEqual(["shared", "passes"]);
  const db = await database();
  const tables = [db.run, db.runDetail, db.caseList, db.failure, db.storedError, db.testCase];
  expect(await Promise.all(tables.map((table) => table.count()))).toEqual([1, 1, 1, 1, 1, 2]);
});

test("a name is not taken for a glob, and a former name takes only its own runs", async () => {
  await forgetRuns({ job: "old-[ab]" }, loadConfig());
  expect(await jobs()).toEqual(["kept", "old-a"]);
  setConfig({ aliases: { former: "kept" } });
  await storeRuns([runAt("former", 9)]);
  expect(await forgetRuns({ job: "former" }, loadConfig())).toMatchObject([{ job: "kept", runs: 1, isWhole: false }]);
});

test.each([
  [["kepd"], /No stored job matches "kepd". Did you mean "kept"/],
  [["kept", "7"], /No stored build of "kept" matches "7"/],
])("%j matches nothing, which is a wrong call", async (args, said) => {
  expect(await flakeproof(["forget", ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(said) });
});

test("a sync that is under way can still store the tests that were forgotten", async () => {
  const results = [];
  const writer = new RunWriter(loadConfig(), (_, result) => results.push(result));
  await writer.add(runAt("old-a", 5, own)).then(() => writer.flush());
  await forgetRuns({ job: "old-a" }, loadConfig());
  await writer.add(runAt("kept", 6, own)).then(() => writer.flush());
  expect(results).toEqual(["added", "added"]);
  expect((await getJson("/jobs/kept/runs/6")).tests).toHaveLength(2);
});

test("a followed job is said to come back, and does; init says how to drop one that is no longer followed", async () => {
  const [first, second] = [prowBucket(temporaryFolder(), "ci"), prowBucket(temporaryFolder(), "other")];
  for (const job of ["ci-capz-e2e", "ci-capz-unit"]) first.addRun({ job, at: "2026-03-01" });
  second.addRun({ job: "ci-mine", at: "2026-03-01" });
  setConfig({ sources: [{ url: first.folder }] });
  const sync = () => syncSources(loadConfig().sources, loadConfig());
  await sync();
  expect((await flakeproof(["forget", "ci-capz-e2e"])).stderr).toMatch(/follows ci-capz-e2e, so the next sync reads/);
  expect(await sync()).toMatchObject({ added: 1 });

  expect((await flakeproof(["init", second.folder, "--force"])).stderr).toContain("flakeproof forget 'ci-capz-*'\n");
  expect(await flakeproof(["forget", "ci-capz-*"])).toMatchObject({ status: 0, stderr: "" });
  expect((await getJson("/health")).sources.map(({ url }) => url)).toEqual([second.folder]);
});

test("forgetting whole jobs first writes a backup, which brings everything back", async () => {
  const before = await dumpDatabase();
  const { backup } = JSON.parse((await flakeproof(["forget", "*", "--json"])).stdout);
  expect(await jobs()).toEqual([]);
  expect(await flakeproof(["restore", backup, "--force"])).toMatchObject({ status: 0 });
  expect(await dumpDatabase()).toEqual(before);
});

test("nothing is forgotten if the backup cannot be written, unless none is wanted", async () => {
  const refused = await flakeproof(["forget", "kept", "--backup", temporaryFolder()]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("Nothing was forgotten") });
  expect(await jobs()).toContain("kept");
  const { stdout } = await flakeproof(["forget", "kept", "--no-backup", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ runs: 1, backup: null });
});

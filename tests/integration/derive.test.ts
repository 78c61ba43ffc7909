import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { keepTidy } from "@/ingest/derive/keep-tidy";
import { recordRules } from "@/ingest/derive/rules";
import { loadConfig } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { getJson } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { SOON } from "../support/running-command";
import { hourly, runAt, setConfig, storeRuns } from "../support/stored-runs";

const RULES = {
  aliases: { old: "new" },
  errors: [{ name: "Quota", pattern: "quota" }],
  variants: [{ test: "(?<step>boots)" }],
};
const NO_CONFIG = { env: { FLAKEPROOF_CONFIG: "" } };
const failing = (job, hour, message = "no quota") => runAt(job, hour, { tests: { boots: message } });
const errors = async () =>
  (await getJson("/errors?from=2020-01-01")).items.map(
    ({ title, failures, jobs }) => `${failures} ${title} in ${jobs}`,
  );
const idOfError = async () => (await getJson("/errors")).items[0].id;

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("an upload from a folder with no config files its run by the recorded rules, and undoes none", async () => {
  setConfig(RULES);
  await storeRuns([failing("old", 0)]);
  const rulesOfHistories = async () => (await database()).jobHistory.findMany({ select: { rules: true } });
  const before = await rulesOfHistories();
  const file = path.join(temporaryFolder(), "junit.xml");
  writeFileSync(file, '<testsuite><testcase name="boots"><failure>out of quota</failure></testcase></testsuite>');
  const upload = await flakeproof(["upload", "--job", "old", "--build", "7", "--result", "failed", file], NO_CONFIG);
  expect(upload).toMatchObject({ status: 0, stdout: expect.stringMatching(/^new build 7/) });
  expect([await errors(), await rulesOfHistories()]).toEqual([["2 Quota in new"], before]);
});

test("a command that only reads applies its config file first, and without one changes nothing", async () => {
  await storeRuns([failing("old", 0)]);
  setConfig(RULES);
  const digest = async (options?) => JSON.parse((await flakeproof(["digest", "--json"], options)).stdout);
  const named = { complete: true, worstErrors: [{ title: "Quota", jobs: ["new"] }] };
  expect(await digest()).toMatchObject(named);
  const before = await dumpDatabase();
  expect(await digest(NO_CONFIG)).toMatchObject(named);
  expect(await dumpDatabase()).toEqual(before);
});

test("a server applies edits to errors and aliases by itself, and takes them back", async () => {
  await storeRuns([failing("old", 0)]);
  const id = await idOfError();
  onTestFinished(keepTidy());
  setConfig(RULES);
  await expect.poll(errors, SOON).toEqual(["1 Quota in new"]);
  const namedId = await idOfError();
  expect(await getJson(`/errors/${id}`)).toMatchObject({ id: namedId });
  setConfig({});
  await expect.poll(errors, SOON).toEqual(["1 no quota in old"]);
  expect(await getJson(`/errors/${namedId}`)).toMatchObject({ id });
});

test("a new failure has its name as soon as it is stored", async () => {
  setConfig(RULES);
  await storeRuns([]);
  await storeRuns([failing("old", 0)], { tidy: false });
  expect(await errors()).toEqual(["1 Quota in new"]);
});

test("runs that an alias cannot move are not written again and again", async () => {
  await storeRuns([failing("old", 0), failing("new", 0)]);
  setConfig(RULES);
  await storeRuns([]);
  const before = await dumpDatabase();
  await storeRuns([]);
  expect(await dumpDatabase()).toEqual(before);
});

test("a link to an error that newer rules split leads to its largest part", async () => {
  await storeRuns(hourly("ci", 450, (hour) => ({ tests: { boots: hour < 300 ? "no quota" : "lease lost" } })));
  await writeTransaction(async (db) => {
    await db.storedError.create({ data: { id: "former", title: "it failed", rulesVersion: 0 } });
    await db.failure.updateMany({ data: { errorId: "former" } });
  });
  await recordRules(loadConfig());
  expect(await getJson("/errors")).toMatchObject({ complete: false });
  await storeRuns([]);
  expect(await getJson("/errors/former")).toMatchObject({ title: "no quota", failures: 300, complete: true });
});

test("a link to an error follows a run that is read again with another text", async () => {
  await storeRuns([failing("ci", 0, "see the log")]);
  const id = await idOfError();
  await storeRuns([failing("ci", 0, "no quota")]);
  expect(await getJson(`/errors/${id}`)).toMatchObject({ title: "no quota" });
});

test("a test that older rules gave another ID joins its newer runs, and its link follows", async () => {
  await storeRuns([failing("ci", 0)]);
  await writeTransaction(async (db) => {
    await db.testCase.updateMany({ data: { testId: "former", hash: "former" } });
    await db.setting.delete({ where: { key: "testsIdentifiedBy" } });
  });
  await storeRuns([failing("ci", 1)]);
  const { items } = await getJson("/tests");
  expect(items).toMatchObject([{ name: "boots", failed: 2 }]);
  expect(await getJson("/tests/former")).toMatchObject({ id: items[0].id, failed: 2 });
});

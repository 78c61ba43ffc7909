import { beforeEach, expect, test, vi } from "vitest";
import { dropOldDetail } from "@/ingest/store/retention";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { syncSources } from "@/ingest/sync/sync";
import { runRound } from "@/ingest/work/rounds";
import { loadConfig } from "@/lib/config";
import { database } from "@/lib/db/client";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { dumpDatabase } from "../support/database-dump";
import { buildIdAt, junit } from "../support/prow-bucket";
import { march, setNow, syncFixture } from "../support/sync-fixture";

/** On 31 March this keeps the runs from the 11th on. */
const KEEP = { retentionDays: 20 };
const CONFIG = { changes: [{ id: "fix", mergedAt: march(9), jobs: ["e2e"], error: "on node-3" }] };
const FAILING_DAYS = [1, 2, 4, 6, 7, 12];
const runOn = (day) => getJson(`/jobs/e2e/runs/${buildIdAt(march(day))}`);
let fixture;

beforeEach(async () => {
  fixture = await syncFixture();
  setNow(march(31));
  setConfig(CONFIG);
  for (let day = 1; day <= 14; day++) {
    const failure = FAILING_DAYS.includes(day) ? "the disk is full on node-3" : null;
    const files = {
      "artifacts/junit.xml": junit({ boots: null, scales: failure }),
      "artifacts/junit_cut.xml": day === 1 ? "<testsuite><t" : null,
    };
    fixture.bucket.addRun({ job: "e2e", at: march(day), result: failure ? "FAILURE" : "SUCCESS", files });
  }
  await fixture.sync();
});

test.each([[{}], [{ retentionDays: 30 }], [{ retentionDays: 36_500 }]])("%j drops nothing", async (config) => {
  const before = await dumpDatabase();
  expect(await dropOldDetail(config)).toBe(0);
  expect(await dumpDatabase()).toEqual(before);
});

test("an old run loses its passes, keeps its warnings, and says so once", async () => {
  const kept = await runOn(11);
  expect([await dropOldDetail(KEEP), await dropOldDetail(KEEP)]).toEqual([10, 0]);
  expect(await runOn(10)).toMatchObject({ outcome: "passed", tests: [], reports: [{ passed: 2 }] });
  expect((await runOn(1)).warnings).toEqual([
    expect.stringContaining("dropped after 20 days"),
    expect.stringContaining("junit_cut.xml"),
  ]);
  expect((await runOn(1)).tests).toMatchObject([
    { name: "scales", status: "failed", message: "the disk is full on node-3" },
  ]);
  expect(await runOn(11)).toEqual(kept);
});

test("verdicts and errors stay as they were, also when errors are grouped again", async () => {
  const [{ id }] = (await getJson("/errors")).items;
  async function answers() {
    const { failures, runs, firstSeen, timeline, byJob, samples, tests } = await getJson(`/errors/${id}`);
    const { errors } = await getJson(`/tests/${tests[0].id}`);
    const lists = await Promise.all(["/jobs", "/jobs/e2e/runs", "/changes/fix", "/errors"].map(getJson));
    return [...lists, { failures, runs, firstSeen, timeline, byJob, samples, tests, errors }];
  }
  const before = await answers();
  expect(before[2].comparisons[0].error).toMatchObject({ before: { failed: 5, passed: 3 }, after: { failed: 1 } });
  expect(before[4]).toMatchObject({ tests: [{ name: "scales", hit: 6 }], errors: [{ id, hit: 6 }] });
  await dropOldDetail(KEEP);
  expect(await answers()).toEqual(before);
  setConfig({ ...CONFIG, errors: [{ name: "Another", pattern: "matches nothing" }] });
  await tidyDatabase(loadConfig());
  expect(await answers()).toEqual(before);
});

test("a test's counts stay as they were, and so does a verdict for which its passes decide what was clean", async () => {
  const files = { "artifacts/junit.xml": junit({ boots: "no route", scales: null }) };
  fixture.bucket.addRun({ job: "e2e", at: march(8, "18:00"), result: "FAILURE", files });
  await fixture.sync();
  const answers = () => Promise.all(["/tests", "/changes/fix", "/changes/fix/breakdown?job=e2e"].map(getJson));
  const before = await answers();
  expect(before[1].overall.before).toEqual({ hits: 5, runs: 9, unreached: 0 });
  await dropOldDetail(KEEP);
  await tidyDatabase(loadConfig());
  expect(await answers()).toEqual(before);
});

test("links to an error and a test that only dropped runs had still lead somewhere", async () => {
  const [{ id, errorId }] = (await runOn(1)).tests;
  await dropOldDetail({ retentionDays: 1 });
  expect(await getJson(`/errors/${errorId}`)).toMatchObject({ runs: 6, byJob: [{ hit: 6, runs: 14 }] });
  expect(await getJson(`/tests/${id}`)).toMatchObject({ name: "scales", passed: 8, failed: 6 });
});

test("what a server does between syncs drops nothing, and a round does though it has no source", async () => {
  setConfig({ ...KEEP, sources: [] });
  await tidyDatabase(loadConfig());
  expect((await runOn(10)).tests).toHaveLength(2);
  await runRound((config) => syncSources(config.sources, config));
  expect((await runOn(10)).tests).toEqual([]);
});

test("no sync brings it back", async () => {
  await dropOldDetail(KEEP);
  const { runs } = await dumpDatabase();
  await fixture.sync();
  expect(fixture.downloads().filter((name) => name.includes("junit"))).toEqual([]);
  expect(await fixture.sync({ full: true })).toMatchObject({ added: 0, updated: 0 });
  expect((await dumpDatabase()).runs).toEqual(runs);
});

test("an old upload loses its files; it may be repeated, but not added to", async () => {
  vi.stubEnv("FLAKEPROOF_TOKEN", "sesame");
  async function upload(tests, result = "passed") {
    const body = uploadForm({ job: "up", build: "1", result, startedAt: march(1) }, { "junit.xml": junit(tests) });
    return (await callApi("/runs", { method: "POST", body, headers: { authorization: "Bearer sesame" } })).status;
  }
  await upload({ boots: "no route" });
  await dropOldDetail(KEEP);
  const before = await dumpDatabase();
  expect([
    await upload({ boots: "no route" }),
    await upload({ scales: null }),
    await upload({ boots: "no route" }, "failed"),
  ]).toEqual([200, 409, 409]);
  expect(await dumpDatabase()).toEqual(before);
  expect((await (await database()).uploadPart.findMany()).map(({ report }) => report.length)).toEqual([0, 0]);
});

import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { HOUR, toIso } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { findJobs } from "@/lib/db/jobs";
import { loadHistory } from "@/lib/history";
import { getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";
import { hourly, START, storeRuns } from "../support/stored-runs";

const at = (hour) => toIso(START + hour * HOUR);
const stopped = async (query = "") => (await getJson(`/board${query}`)).stoppedTests;
const STEADY = { boots: null, serves: null };

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

/** `extra` gives the tests that a run has beside the steady ones, and `rest` anything else about it. */
const store = (extra, rest = () => ({})) =>
  storeRuns(hourly("ci-e2e", 20, (hour) => ({ branch: "main", tests: { ...STEADY, ...extra(hour) }, ...rest(hour) })));

test.each([
  { name: "a test that passed and is now skipped", extra: (hour) => hour < 15 && { drains: null }, found: ["drains"] },
  { name: "after a single pass without it", extra: (hour) => hour < 19 && { drains: null }, found: ["drains"] },
  { name: "a test that failed in every run", extra: (hour) => hour < 4 && { drains: "stuck" }, found: ["drains"] },
  {
    name: "a Ginkgo spec that ran once",
    extra: (hour) => hour < 1 && { "[It] drains": "stuck" },
    found: ["[It] drains"],
  },
  {
    name: "a test that another replaced",
    extra: (hour) => ({ [hour < 9 ? "drains" : "migrates"]: null }),
    found: ["drains"],
  },
  { name: "not one that runs again", extra: (hour) => (hour < 5 || hour > 18) && { drains: null }, found: [] },
  { name: "not one that runs now and then", extra: (hour) => hour % 5 === 0 && { drains: null }, found: [] },
  { name: "not one that is listed when it fails", extra: (hour) => hour > 3 && hour < 9 && { build: "no" }, found: [] },
  {
    name: "not a step that follows failures",
    extra: (hour) => [3, 5, 6].includes(hour) && { boots: "no quota", gathers: null },
    found: [],
  },
  { name: "not a suite's set-up", extra: (hour) => hour < 9 && { "[BeforeSuite]": null }, found: [] },
  {
    name: "not a test that was renamed",
    extra: (hour) => ({ [hour < 9 ? "TestDrainsANodeV1" : "TestDrainsANodeQuicklyV2"]: null }),
    found: [],
  },
  {
    name: "not tests that collapsed runs never reached",
    extra: (hour) => (hour < 15 ? { drains: null } : { boots: "no quota" }),
    found: [],
  },
  {
    name: "not where passes carry no JUnit",
    extra: () => ({ boots: "no quota" }),
    rest: (hour) => (hour < 5 ? {} : { tests: {} }),
    found: [],
  },
  {
    name: "not a test that one PR added",
    extra: (hour) => hour > 4 && hour < 9 && { drains: null },
    rest: (hour) => ({ pull: hour > 4 && hour < 9 ? 100 : hour + 1 }),
    found: [],
  },
  {
    name: "not a test that one PR removes",
    extra: (hour) => hour < 17 && { drains: null },
    rest: (hour) => ({ pull: Math.min(hour, 17) + 1 }),
    found: [],
  },
  {
    name: "a test that no PR runs any more",
    extra: (hour) => hour < 17 && { drains: null },
    rest: (hour) => ({ pull: hour + 1 }),
    found: ["drains"],
  },
])("stopped: $name", async ({ extra, rest, found }) => {
  await store(extra, rest);
  expect((await stopped()).map(({ name }) => name)).toEqual(found);
});

describe("a job that goes green by skipping its failing test", () => {
  const change = { id: "fix", mergedAt: at(10), jobs: ["ci-e2e"] };
  beforeEach(() => store((hour) => hour < 10 && { drains: hour > 0 ? "stuck pod" : null, logs: null }));

  test("is told on the board, the branch and the test, from when it happened", async () => {
    const expected = [
      { job: "ci-e2e", name: "drains", since: at(10), wasFailing: true },
      { job: "ci-e2e", name: "logs", since: at(10), wasFailing: false },
    ];
    const tests = await stopped();
    expect(tests).toMatchObject(expected);
    expect((await getJson("/branches/main")).stoppedTests).toMatchObject(expected);
    expect((await getJson(`/tests/${tests[0].id}`)).stopped).toMatchObject([expected[0]]);
    expect(await stopped(`?asOf=${at(10)}`)).toEqual([]);
  });

  test("is told in the job's comparison and the change's verdict", async () => {
    setConfig({ changes: [change] });
    const warning = 'But "drains", which failed before, stopped running from';
    const comparison = await getJson(`/compare?job=ci-e2e&at=${at(10)}`);
    expect(comparison).toMatchObject({ verdict: "improved", stoppedTests: [{ name: "drains", since: at(10) }] });
    expect(comparison.summary).toContain(warning);
    const { overall } = await getJson("/changes/fix");
    expect(overall.summary).toContain(warning);
    expect(overall.nextStep).toMatch(/^Run the tests that stopped again/);
  });

  test.each([11, 30])("promises no end of its error, as of hour %i", async (hour) => {
    setConfig({ changes: [{ ...change, error: "stuck pod" }] });
    const { overall } = await getJson(`/changes/fix?asOf=${at(hour)}`);
    expect(overall).toMatchObject({ verdict: "inconclusive", headline: "No longer tested", runsNeeded: null });
  });
});

describe.skipIf(noData)("on real runs", () => {
  async function syncAndFind(url) {
    setConfig({ sources: [{ url }] });
    await syncSources(loadConfig().sources, loadConfig());
    return (await loadHistory(currentContext(), await findJobs(), { from: 0 })).findStoppedTests();
  }

  test("CAPZ's runs that failed in their set-up stop no test", async () => {
    expect(await syncAndFind(`${BUCKETS}/kubernetes-ci-logs`)).toEqual([]);
  }, 60_000);

  test("OpenShift dropped one step, and neither its renamed step nor promote-release's failures are taken for more", async () => {
    expect(await syncAndFind(`${BUCKETS}/origin-ci-test`)).toMatchObject([
      { job: expect.stringContaining("azure-serial"), name: expect.stringContaining("Create the release image") },
    ]);
  }, 180_000);

  test("a release job's specs are found once its reports are edited to skip them", async () => {
    const job = "logs/periodic-cluster-api-provider-azure-capi-e2e-v1beta1-release-1-23";
    const bucket = mkdtempSync(path.join(tmpdir(), "skipped-"));
    onTestFinished(() => rmSync(bucket, { recursive: true }));
    cpSync(`${BUCKETS}/kubernetes-ci-logs/${job}`, `${bucket}/${job}`, { recursive: true });
    // The self-hosted spec failed in the first two runs, and the quick-start spec only in the first.
    const skipped = /(<testcase [^>]*(?:self-hosted|quick-start) spec[^>]*?)(?:\/>|>[^]*?<\/testcase>)/g;
    for (const build of readdirSync(`${bucket}/${job}`).filter(Number).sort().slice(2)) {
      const file = `${bucket}/${job}/${build}/artifacts/junit.e2e_suite.1.xml`;
      const xml = readFileSync(file, "utf8");
      rmSync(file);
      writeFileSync(file, xml.replace(skipped, "$1><skipped/></testcase>"));
    }
    const found = await syncAndFind(bucket);
    expect(found).toMatchObject([
      { name: expect.stringContaining("self-hosted"), wasFailing: true },
      { name: expect.stringContaining("quick-start"), wasFailing: false },
    ]);
    expect(toIso(found[0].since)).toMatch(/^2026-05-12/);
  });
});

import { createReadStream, readdirSync } from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { importRows } from "@/ingest/import/import-rows";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { junit, prowBucket } from "../support/prow-bucket";
import { BUCKETS, DATA, noData } from "../support/shared-data";
import { setNow, syncFixture } from "../support/sync-fixture";

const CAPZ = "cluster-api-provider-azure";
const REPO = `kubernetes-sigs/${CAPZ}`;
const PERIODIC = `periodic-${CAPZ}-apiversion-upgrade-main`;
const HA = "/changes/ha-management-cluster";
const TESTS = ["an old", "the latest"].flatMap((version) =>
  ["", "AKS "].map(
    (kind) =>
      `[It] Running the Cluster API E2E tests API Version Upgrade upgrade from ${version} version of v1beta1 to current, and scale ${kind}workload clusters created in the old version Should create a management cluster and then upgrade all the providers`,
  ),
);
/** As the real jobs write it, so that its tests are the same ones. */
const reportOf = (names, failure = null) => ({
  "artifacts/junit.xml": junit(Object.fromEntries(names.map((name) => [name, failure]))).replaceAll(
    '"e2e"',
    '"capz-e2e"',
  ),
});
const DAY = 86_400_000;

afterEach(() => vi.unstubAllEnvs());

/** With no config, syncs a stand-in bucket of invented runs that begin on 28 September. */
async function firstStart() {
  const { root } = await syncFixture();
  setNow("2026-12-26T09:00Z");
  const bucket = prowBucket(root, "kubernetes-ci-logs");
  for (let index = 0; index < 44; index++) {
    const at = Date.UTC(2026, 8, 28) + 2 * index * DAY;
    const failure = index % 11 === 5 ? "the rate limiter's deadline passed" : null;
    const run = {
      result: failure ? "FAILURE" : "SUCCESS",
      files: reportOf(TESTS, failure),
    };
    bucket.addRun({ ...run, at, job: PERIODIC });
    const under = `pr-logs/pull/kubernetes-sigs_${CAPZ}/${7000 + index}`;
    if (index < 12) bucket.addRun({ ...run, at: at + 60 * DAY, job: `pull-${CAPZ}-apiversion-upgrade`, under });
  }
  await syncSources(loadConfig().sources, loadConfig());
}

test("the first start answers with then and now, on the recorded baseline", async () => {
  await firstStart();
  const { overall, comparisons } = await getJson(HA);
  expect(overall).toMatchObject({
    subject: "error",
    verdict: "improved",
    before: { hits: 5, runs: 14 },
    after: { hits: 0, runs: 40, unreached: 4 },
    gap: { from: "2026-06-18T01:04:46.000Z", to: "2026-09-28T00:00:00.000Z" },
    summary: expect.stringMatching(/^Gone: comparing then and now.*5 of 14 runs then \(recorded\).*#6492/),
  });
  expect(comparisons).toMatchObject([
    { type: "presubmit", verdict: "no-data", claims: [{ rate: 0.2 }], after: { passed: 11, failed: 1 } },
    { job: PERIODIC, before: { passed: 9, failed: 5, recorded: true }, after: { passed: 40, failed: 4 } },
  ]);
  const chart = await (await callApi(`${HA}/chart.svg`)).text();
  for (const words of ["64% (recorded)", "91% passed after (40 of 44)", "#6492", "No runs stored"])
    expect(chart).toContain(words);
});

describe.skipIf(noData)("with real runs", () => {
  test("Aster's 14 replace the baseline", async () => {
    await firstStart();
    const files = readdirSync(path.join(DATA, "aster")).map((name) => ({
      name,
      open: () => createReadStream(path.join(DATA, "aster", name)),
    }));
    await importRows(files, loadConfig());
    const { overall, comparisons } = await getJson(HA);
    expect(overall).toMatchObject({
      verdict: "improved",
      recorded: false,
      before: { hits: 5, runs: 14 },
      after: { runs: 40, unreached: 4 },
    });
    expect(comparisons[1].before).toMatchObject({ passed: 9, failed: 5, recorded: false });
  });

  test("the BYO breakage is gone after 3 clean runs in each job that it hit, each from its own merge", async () => {
    await freshDatabase();
    const backports = [
      { branch: "release-1.23", pull: 6371, mergedAt: "2026-06-16T04:45:22Z" },
      { branch: "release-1.24", pull: 6370, mergedAt: "2026-06-16T12:27:24Z" },
    ];
    const change = { id: "byo", repo: REPO, pull: 6359, branch: "main", mergedAt: "2026-06-16T01:43:20Z", backports };
    setConfig({ changes: [{ ...change, error: "aks_byo_node.go" }] });
    const sync = (url) => syncSources([{ url, private: false, synthetic: false }], loadConfig());
    await sync(path.join(BUCKETS, "kubernetes-ci-logs"));
    const jobs = ["main", "v1beta1-release-1-24"].map((ending) => `periodic-${CAPZ}-e2e-aks-${ending}`);
    const first = await getJson("/changes/byo");
    expect(first.overall).toMatchObject({
      before: { hits: 3, runs: 3 },
      runsNeeded: 6,
      waitingFor: jobs.map((job) => ({ job, runs: 3 })),
    });
    expect(first.comparisons.find(({ job }) => job === jobs[1])).toMatchObject({
      at: "2026-06-16T12:27:24.000Z",
      branch: "release-1.24",
      before: { passed: 0, failed: 1 },
    });

    const invented = prowBucket(temporaryFolder(), "invented");
    const files = reportOf((await getJson(`/errors/${first.errorId}`)).tests.map(({ name }) => name));
    const overallAfterRunsOn = async (...days) => {
      for (const day of days) for (const job of jobs) invented.addRun({ job, files, at: Date.UTC(2026, 5, day) });
      await sync(invented.folder);
      return (await getJson("/changes/byo")).overall;
    };
    expect(await overallAfterRunsOn(17, 19)).toMatchObject({
      verdict: "inconclusive",
      evidence: { improved: expect.closeTo(11.2052, 3) },
    });
    expect(await overallAfterRunsOn(21)).toMatchObject({
      headline: "Gone",
      evidence: { improved: expect.closeTo(23.4692, 3) },
    });
  });
});

test.skipIf(noData)("the BYO fix, declared on main alone, is of a breakage that two branches had", async () => {
  await freshDatabase();
  const change = { id: "byo", repo: REPO, pull: 6359, branch: "main", mergedAt: "2026-06-16T01:43:20Z" };
  setConfig({ changes: [{ ...change, error: "aks_byo_node.go" }] });
  await syncSources(
    [{ url: path.join(BUCKETS, "kubernetes-ci-logs"), private: false, synthetic: false }],
    loadConfig(),
  );
  const { summary } = (await getJson("/changes/byo")).overall;
  expect(summary).toMatch(/a breakage that began on 8 Jun 2026, and was seen on main and release-1\.24/);
  expect(summary).not.toMatch(/will not settle/);
});

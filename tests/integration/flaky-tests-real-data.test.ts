import { beforeAll, describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";

const CAPZ = "periodic-cluster-api-provider-azure";

describe.skipIf(noData)("on CAPZ's real runs", () => {
  let tests;
  beforeAll(async () => {
    await freshDatabase();
    setConfig({ sources: [{ url: `${BUCKETS}/kubernetes-ci-logs` }] });
    await syncSources(loadConfig().sources, loadConfig());
    tests = (await getJson("/tests?limit=100")).items;
  });

  test("the node pool test, whose BYO nodes never join, is broken since 8 June", () => {
    expect(tests.filter(({ kind }) => kind === "broken")).toMatchObject([
      { name: expect.stringContaining("node pool tests"), brokenSince: { buildId: "2064006217113538560" } },
    ]);
  });

  test("the AKS tests that failed only all together are not flaky", () => {
    const aks = tests.filter(
      ({ jobs, name }) => jobs.some((job) => job.includes("e2e-aks")) && !name.includes("node pool tests"),
    );
    expect(aks.length).toBeGreaterThanOrEqual(3);
    for (const { kind, failed, collapsed } of aks) expect([kind, collapsed]).toEqual(["rare", failed]);
  });

  test("a failure links to CAPZ's source, but not to Cluster API's in the module cache", async () => {
    const [own] = (await getJson(`/jobs/${CAPZ}-e2e-aks-main/runs/2064006217113538560`)).tests;
    expect(own.sourceUrl).toMatch(
      /^https:\/\/github.com\/kubernetes-sigs\/cluster-api-provider-azure\/blob\/d48dcb\w+\/test\/e2e\/aks_byo_node.go#L175$/,
    );
    const [other] = (await getJson(`/jobs/${CAPZ}-apiversion-upgrade-main/runs/2057402926837534720`)).tests;
    expect(other).toMatchObject({ source: expect.stringContaining("clusterctl/client.go:190"), sourceUrl: null });
  });
});

import { beforeAll, describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { loadConfig } from "@/lib/config";
import { listErrorRuns, listErrors } from "@/lib/reports/failure/errors";
import { getPattern } from "@/lib/reports/failure/pattern";
import { search } from "@/lib/reports/failure/search";
import { getTest, listTests } from "@/lib/reports/failure/tests";
import { getVariants, listVariantRuns } from "@/lib/reports/job/variants";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";

const UPGRADE = "periodic-cluster-api-provider-azure-apiversion-upgrade-main";
const PROMOTE = "promote-release-openshift-machine-os-content-e2e-aws-4.5";
const NVIDIA = "pull-ci-rh-ecosystem-edge-nvidia-ci-main-4.14-stable-nvidia-gpu-operator-e2e-master";

describe.skipIf(noData)("on the real runs", () => {
  const sync = (more) => syncSources([{ url: BUCKETS, jobs: [UPGRADE, PROMOTE, NVIDIA], ...more }], loadConfig());
  let tooRecent;
  beforeAll(async () => {
    await freshDatabase();
    tooRecent = await sync({ since: "2100-01-01" });
    await sync();
  });

  test("a since that leaves nothing says so", () => {
    expect(tooRecent).toMatchObject({ added: 0, warnings: [expect.stringContaining("no run since 2100-01-01")] });
  });

  test("each error's count of failed runs leads to that many failed runs", async () => {
    for (const { id, failedRuns } of (await listErrors(currentContext(), { limit: 5 })).items) {
      const { items } = await listErrorRuns(currentContext(), { id, recent: "all", only: "failed", limit: 1000 });
      expect(items.map(({ outcome }) => outcome)).toEqual(Array(failedRuns).fill("failed"));
    }
  });

  test("each variant's failures lead to their runs", async () => {
    const { matrix } = await getVariants(currentContext(), { job: UPGRADE });
    expect(matrix.cells.reduce((sum, { failed }) => sum + failed, 0)).toBe(9);
    for (const { row, column, failed } of matrix.cells) {
      const label = [`${matrix.rows}=${row}`, `${matrix.columns}=${column}`];
      expect(
        (await listVariantRuns(currentContext(), { job: UPGRADE, label, only: "failed", limit: 100 })).items,
      ).toHaveLength(failed);
    }
  });

  test("a test that is reported only when it fails is held against all the job's runs", async () => {
    const [{ id }] = (await listTests(currentContext(), { job: PROMOTE, limit: 1 })).items;
    expect(await getTest(currentContext(), { id, job: PROMOTE })).toMatchObject({ passed: 0, jobRuns: 868 + 93 });
  });

  test("runs that left no trace are no pattern", async () => {
    const run = ["2089886081158746112", "2086270704621195264"].map((buildId) => `${NVIDIA}/${buildId}`);
    expect((await getPattern(currentContext(), { run })).summary).toMatch(/^Nothing to compare/);
  });

  test.each([
    ["6329", { changes: [{ id: "ha-management-cluster" }] }],
    ["cluster HA", { changes: [{ id: "ha-management-cluster" }] }],
    ["apiversion upgrade", { jobs: [UPGRADE] }],
    [UPGRADE.replace("azure", "azrue"), { jobs: [UPGRADE] }],
    ["nvidia-ci#626", { runs: [{ pull: 626 }] }],
  ])("a search for %s finds it", async (q, found) => {
    expect(await search(currentContext(), { q })).toMatchObject(found);
  });
});

import { beforeAll, describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { loadConfig } from "@/lib/config";
import { findRuns } from "@/lib/db/runs";
import { isCounted } from "@/lib/domain/run/run";
import { HOUR, MINUTE } from "@/lib/base/time";
import { getComparisonBreakdown } from "@/lib/reports/comparison/breakdown";
import { listChangePoints } from "@/lib/reports/job/shifts";
import { listErrors } from "@/lib/reports/failure/errors";
import { requireJob } from "@/lib/reports/job/jobs";
import { getRunDetail } from "@/lib/reports/job/run-detail";
import { getVariants } from "@/lib/reports/job/variants";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";
import { runAt, storeRuns } from "../support/stored-runs";

const CAPZ = "periodic-cluster-api-provider-azure-";
const PROMOTE = "promote-release-openshift-machine-os-content-e2e-aws-4.5";
const ALL = { from: 0, limit: 1000 };

const countedRuns = async (job) =>
  (await findRuns(currentContext(), (await requireJob(currentContext(), job)).id)).filter(isCounted);

async function changePointPlaces(job) {
  const buildIds = (await countedRuns(job)).map(({ buildId }) => buildId);
  return (await listChangePoints(currentContext(), { job, ...ALL })).items.map(({ buildId }) =>
    buildIds.indexOf(buildId),
  );
}

const distanceTo = (places, wanted) => Math.min(...places.map((place) => Math.abs(place - wanted)));

describe.skipIf(noData)("in real runs", () => {
  beforeAll(async () => {
    await freshDatabase();
    await syncSources([{ url: BUCKETS, private: false, synthetic: false }], loadConfig());
  });

  test("the apiversion-upgrade job has three errors, led by the deployment that is not ready", async () => {
    const { items } = await listErrors(currentContext(), { job: `${CAPZ}apiversion-upgrade-main`, limit: 100 });
    expect(items.map(({ failures }) => failures)).toEqual([7, 1, 1]);
    expect(items[0]).toMatchObject({
      title: 'deployment "azureserviceoperator-controller-manager" is not ready after 5m0s',
      runs: 5,
      failedRuns: 5,
    });
  });

  test("each of CAPZ's errors is one group, across tests and jobs", async () => {
    const errors = (await listErrors(currentContext(), ALL)).items.filter(({ jobs }) =>
      jobs.some((job) => job.startsWith(CAPZ)),
    );
    const ofTests = errors.filter(({ title }) => !title.includes("no failed test"));
    // Counted by reading the 51 messages.
    const expected = {
      "Failed to apply the cluster template": 25,
      "is not ready after 5m0s": 7,
      "was not initialized in time": 5,
      "to provision": 4,
      "aks_byo_node.go": 3,
      "connection refused": 1,
      "control plane machines to exist": 1,
      "nodes to be created": 1,
      '"calico-kube-controllers" not found': 1,
      '"csi-azuredisk-controller" not found': 1,
      "status code 504": 1,
      "didn't stay stable": 1,
    };
    const wordsIn = (title) => Object.keys(expected).find((words) => title.includes(words)) ?? title;
    expect(ofTests.map(({ title, failures }) => [wordsIn(title), failures]).sort()).toEqual(
      Object.entries(expected).sort(),
    );
  });

  test("both edges of the promote-release outage are found to within 3 runs", async () => {
    const [runs, places] = [await countedRuns(PROMOTE), await changePointPlaces(PROMOTE)];
    expect(places).toHaveLength(2);
    for (const edge of ["1278805118308847616", "1280331867102384128"]) {
      const place = runs.findIndex(({ buildId }) => buildId === edge);
      expect(distanceTo(places, place)).toBeLessThanOrEqual(3);
    }
  });

  test("both edges of azure-serial's 53 failures in a row are found to within 3 runs", async () => {
    const job = "release-openshift-ocp-installer-e2e-azure-serial-4.5";
    const marks = (await countedRuns(job)).map(({ outcome }) => outcome[0]).join("");
    const [start, places] = [marks.indexOf("f".repeat(53)), await changePointPlaces(job)];
    expect(start).toBeGreaterThan(0);
    expect(distanceTo(places, start)).toBeLessThanOrEqual(3);
    expect(distanceTo(places, start + 53)).toBeLessThanOrEqual(3);
  });

  test("what ended with the outage is gone, although the passed runs list no tests", async () => {
    const { at } = (await countedRuns(PROMOTE)).find(({ buildId }) => buildId === "1280331867102384128");
    const { errors, tests } = await getComparisonBreakdown(currentContext(), { job: PROMOTE, at });
    expect(errors[0].trend).toMatch(/^(gone|reduced)$/);
    expect([...errors, ...tests].map(({ trend }) => trend)).not.toContain("no-longer-run");
  });

  test("the default config splits CAPZ by branch, starting version and AKS", async () => {
    const { labels, matrix } = await getVariants(currentContext(), {
      job: `${CAPZ}*`,
      from: 0,
      rows: "from",
      columns: "cluster",
    });
    const valuesOf = (name) => labels.find(({ label }) => label === name).values;
    const branches = valuesOf("branch").map(({ value, passed, failed }) => [value, passed, failed]);
    expect(branches.sort()).toEqual([
      ["main", 73, 16],
      ["release-1-23", 20, 5],
      ["release-1-24", 22, 2],
    ]);
    expect(matrix.cells.map(({ row, column }) => `${row} ${column}`).sort()).toEqual([
      "latest AKS",
      "latest self-managed",
      "old AKS",
      "old self-managed",
    ]);
  });

  test.each([
    { minutes: 135, isRunning: false, outlier: true },
    { minutes: 135, isRunning: true, outlier: true },
    { minutes: 112, isRunning: false, outlier: false },
    { minutes: 112, isRunning: true, outlier: false },
  ])("an e2e-aks-main run of $minutes min, running: $isRunning, is slow: $outlier", async (row) => {
    const { minutes, isRunning, outlier } = row;
    const [job, buildId] = [`${CAPZ}e2e-aks-main`, `${minutes}${Number(isRunning)}`];
    const at = Date.now() - (isRunning ? minutes * MINUTE : 5 * HOUR);
    await storeRuns([runAt(job, 0, { buildId, at, minutes, result: isRunning ? null : "failed" })]);
    const { duration } = await getRunDetail(currentContext(), { job, buildId });
    expect(duration.outlier).toBe(outlier);
    if (outlier) expect(duration.summary).toBe("2 h 15 min: longer than all 12 recent passes (median 1 h 44 min)");
  });
});

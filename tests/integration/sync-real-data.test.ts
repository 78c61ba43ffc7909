import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { database } from "@/lib/db/client";
import { freshDatabase } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { startGcs } from "../support/gcs-stand-in";
import { BUCKETS, noData } from "../support/shared-data";

const CAPZ = "periodic-cluster-api-provider-azure-";
const nvidia = (version) => `pull-ci-rh-ecosystem-edge-nvidia-ci-main-${version}-stable-nvidia-gpu-operator-e2e-master`;

/** As the data's README gives them. */
const COUNTS = {
  [`${CAPZ}apiversion-upgrade-main`]: { passed: 9, failed: 5 },
  [`${CAPZ}aks-mgmt-e2e-main`]: { passed: 13, failed: 1 },
  [`${CAPZ}capi-e2e-main`]: { passed: 12, failed: 2 },
  [`${CAPZ}capi-e2e-v1beta1-release-1-23`]: { passed: 10, failed: 3 },
  [`${CAPZ}capi-e2e-v1beta1-release-1-24`]: { passed: 12 },
  [`${CAPZ}e2e-aks-main`]: { passed: 12, failed: 2 },
  [`${CAPZ}e2e-aks-v1beta1-release-1-23`]: { passed: 10, failed: 2 },
  [`${CAPZ}e2e-aks-v1beta1-release-1-24`]: { passed: 10, failed: 2 },
  [`${CAPZ}e2e-workload-upgrade-1-32-1-33-main`]: { passed: 15, failed: 2 },
  [`${CAPZ}e2e-workload-upgrade-1-33-1-34-main`]: { passed: 12, failed: 4 },
  "promote-release-openshift-machine-os-content-e2e-aws-4.5": { passed: 868, failed: 93, unfinished: 7 },
  "release-openshift-ocp-installer-e2e-azure-serial-4.5": { passed: 180, failed: 202, unfinished: 5 },
  [nvidia("4.14")]: { passed: 153, failed: 45, aborted: 4, error: 1 },
  [nvidia("4.20")]: { passed: 50, failed: 14, aborted: 2 },
};
const RUNS = 1762;

async function syncTwice(urls, betweenSyncs = () => {}) {
  await freshDatabase();
  const config = parseConfig(JSON.stringify({ sources: urls.map((url) => ({ url })) }), "test.yaml");
  const first = await syncSources(config.sources, config);
  expect(first).toMatchObject({ complete: true, jobs: 14, added: RUNS, updated: 0, failed: 0, errors: [] });

  const stored = await dumpDatabase();
  const counts = {};
  for (const { job, result } of stored.runs) {
    counts[job] ??= {};
    counts[job][result ?? "unfinished"] = (counts[job][result ?? "unfinished"] ?? 0) + 1;
  }
  expect(counts).toEqual(COUNTS);

  const failures = stored.runs
    .filter(({ job }) => job === `${CAPZ}apiversion-upgrade-main`)
    .flatMap((run) => run.failures);
  expect(failures).toHaveLength(9);
  expect(failures.filter(({ message }) => message.includes("is not ready after 5m0s"))).toHaveLength(7);

  const revisions = async () => (await database()).job.findMany({ select: { revision: true }, orderBy: { id: "asc" } });
  const revisionsBefore = await revisions();
  betweenSyncs();
  const second = await syncSources(config.sources, config);
  expect(second).toMatchObject({ complete: true, added: 0, updated: 0, unchanged: RUNS, failed: 0 });
  expect(await dumpDatabase()).toEqual(stored);
  expect(await revisions()).toEqual(revisionsBefore);
}

describe.skipIf(noData)("real buckets give their recorded counts, and a second sync changes nothing", () => {
  test("as a directory", () => syncTwice([BUCKETS]));

  test("through GCS, with short and empty pages", async () => {
    const gcs = await startGcs({ root: BUCKETS, pageSize: 37, emptyPages: true });
    onTestFinished(gcs.close);
    vi.stubEnv("STORAGE_EMULATOR_HOST", gcs.url);
    await syncTwice(
      readdirSync(BUCKETS).map((name) => `gs://${name}`),
      () => gcs.requests.splice(0),
    );
    expect(gcs.requests.filter(({ kind }) => kind === "read")).toEqual([]);
  });
});

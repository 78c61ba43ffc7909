import { beforeAll, describe, expect, test } from "vitest";
import { withHindsight } from "@/bench/backtest-method";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { loadConfig } from "@/lib/config";
import { findRuns } from "@/lib/db/runs";
import { isCounted } from "@/lib/domain/run/run";
import { requireJob } from "@/lib/reports/job/jobs";

import { getJson } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";
import { BUCKETS, noData } from "../support/shared-data";

const PERIODIC = "periodic-cluster-api-provider-azure-apiversion-upgrade-main";
const PRESUBMIT = "pull-cluster-api-provider-azure-apiversion-upgrade";
const PROMOTE = "promote-release-openshift-machine-os-content-e2e-aws-4.5";
const SERIAL = "release-openshift-ocp-installer-e2e-azure-serial-4.5";
const OUTAGE_EDGES = ["1278805118308847616", "1280331867102384128"];

const sync = (url) => syncSources([{ url, private: false, synthetic: false }], loadConfig());
const haComparison = async (name) =>
  (await getJson("/changes/ha-management-cluster")).comparisons.find(({ job }) => job === name);

describe.skipIf(noData)("on real runs, with no config", () => {
  beforeAll(async () => {
    await freshDatabase();
    await sync(BUCKETS);
  });

  test("the HA change has a baseline for the periodic job, and nothing after", async () => {
    expect(await haComparison(PERIODIC)).toMatchObject({
      verdict: "no-data",
      greensNeeded: 15,
      before: { passed: 9, failed: 5, recorded: false },
      after: { passed: 0, failed: 0, rate: null, interval: null },
      error: { before: { passed: 9, failed: 5 } },
      claims: [],
    });
  });

  test("the HA change says that no run after it is stored, and quotes no pace for a silent job", async () => {
    expect((await getJson("/changes/ha-management-cluster")).overall).toMatchObject({
      verdict: "no-data",
      before: { hits: 5, runs: 14 },
      // By the reference values, 12 clean runs give 19.99 and 13 give 24.2.
      runsNeeded: 13,
      summary:
        "No data: no run after the change is stored. Before it, the error was in 5 of 14 runs. 13 clean runs would be enough to call it.",
      nextStep: "Sync or import newer runs: the newest that is stored is from 11 Jun 2026.",
    });
  });

  test("a test that is listed only when it fails is counted against the job's passes", async () => {
    // Of 88 runs before and 568 after, 6 and 1 failed without it.
    const { tests } = await getJson(`/compare/breakdown?job=${PROMOTE}&at=2020-07-07T02:44:42Z`);
    expect(tests[0]).toMatchObject({ before: { runs: 82 }, after: { runs: 567 } });
    expect(["gone", "reduced"]).toContain(tests[0].trend);
  });

  test("two greens on the PR, after an invented 10 of 50, leave the presubmit one green short", async () => {
    const bucket = prowBucket(temporaryFolder(), "invented");
    const onPull = (pull) => ({
      job: PRESUBMIT,
      under: `pr-logs/pull/kubernetes-sigs_cluster-api-provider-azure/${pull}`,
    });
    for (let index = 0; index < 50; index++)
      bucket.addRun({
        ...onPull(6200 + index),
        at: Date.UTC(2026, 4, 15, 8 * index),
        result: index % 5 === 2 ? "SUCCESS" : "FAILURE",
      });
    bucket.addRun({ ...onPull(6329), id: "2061535087366770688", at: "2026-06-01T19:47Z" });
    bucket.addRun({ ...onPull(6329), id: "2061568060594065408", at: "2026-06-01T21:58Z" });
    await sync(bucket.folder);
    expect(await haComparison(PRESUBMIT)).toMatchObject({
      verdict: "inconclusive",
      greensNeeded: 1,
      evidence: { improved: expect.closeTo(8.765152, 5) },
      before: { passed: 10, failed: 40 },
      after: { passed: 2, failed: 0 },
      pulls: { before: 50, after: 1 },
      checks: expect.arrayContaining([
        expect.objectContaining({ check: "without-own-pull", verdict: "no-data", survives: false }),
      ]),
    });
    expect(await haComparison(PERIODIC)).toMatchObject({ before: { passed: 9, failed: 5 }, after: { passed: 0 } });
  });

  test("the end of the outage is an improvement, and its edges are the change points", async () => {
    expect(await getJson(`/compare?job=${PROMOTE}&at=2020-07-07T02:44:42Z`)).toMatchObject({
      verdict: "improved",
      before: { passed: 2, failed: 86 },
      after: { passed: 567, failed: 1 },
    });
    expect((await getJson(`/jobs/${PROMOTE}/changepoints`)).items.map(({ buildId }) => buildId)).toEqual(OUTAGE_EDGES);
  });

  test("under 3% of splits far from a shift get a verdict with hindsight", async () => {
    const histories = [];
    for (const job of [PROMOTE, SERIAL]) {
      const runs = (await findRuns(currentContext(), (await requireJob(currentContext(), job)).id)).filter(isCounted);
      histories.push({
        starts: runs.map(({ at }) => at / 1000),
        passed: runs.map(({ outcome }) => outcome === "passed"),
      });
    }
    const { splits, called } = withHindsight(histories, 3);
    expect(splits).toBeGreaterThan(400);
    expect(called / splits).toBeLessThan(0.03);
  });
});

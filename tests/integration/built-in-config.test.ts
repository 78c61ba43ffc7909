import { expect, test } from "vitest";
import { database } from "@/lib/db/client";
import { flakeproof, startServer } from "../support/cli";
import { temporaryFolder } from "../support/database";
import { writeFiles } from "../support/folders";
import { prowBucket } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

const CAPZ = "periodic-cluster-api-provider-azure-e2e-main";
const UPLOAD = ["upload", "--job", "e2e", "--build", "1", "--result", "passed"];
const storedJobs = async () => (await (await database()).job.findMany()).map(({ name }) => name).sort();

async function fixture() {
  const { root, bucket, gcs } = await syncFixture();
  const capz = prowBucket(root, "kubernetes-ci-logs");
  capz.addRun({ job: CAPZ, at: march(1) });
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  function syncWithFile(config) {
    const cwd = temporaryFolder();
    writeFiles(cwd, { "flakeproof.yaml": config });
    return flakeproof(["sync"], { cwd });
  }
  return { capz, gcs, syncWithFile };
}

test.each([
  { name: "another project's runs", config: "sources: [{ url: gs://ci }]", jobs: ["ci-e2e"] },
  { name: "CAPZ's, by a config file", config: "sources: [{ url: gs://kubernetes-ci-logs }]", jobs: [CAPZ] },
  { name: "a source that was named", args: ["sync", "gs://ci"], jobs: ["ci-e2e"] },
  { name: "only uploads", args: UPLOAD, jobs: ["e2e"] },
])("a sync with no config adds nothing to a database of $name", async ({ config, args, jobs }) => {
  const { gcs, syncWithFile } = await fixture();
  expect(await (config ? syncWithFile(config) : flakeproof(args))).toMatchObject({ status: 0 });
  gcs.requests.length = 0;
  expect(await flakeproof(["sync"])).toMatchObject({ status: 2, stderr: expect.stringContaining("did not make this") });
  expect([await storedJobs(), gcs.requests]).toEqual([jobs, []]);
});

test("the built-in config keeps a database that it made, until a config file syncs it", async () => {
  const { capz, syncWithFile } = await fixture();
  await flakeproof(["sync"]);
  await flakeproof(["sync", "gs://ci"]);
  capz.addRun({ job: CAPZ, at: march(2) });
  expect((await flakeproof(["sync"])).stdout).toContain("1 run added");
  await syncWithFile("sources: [{ url: gs://ci }]");
  expect(await flakeproof(["sync"])).toMatchObject({ status: 2 });
});

test("it knows one that it made before it kept a record", async () => {
  await fixture();
  await flakeproof(["sync"]);
  expect(await (await database()).setting.deleteMany({ where: { key: "syncedByBuiltIn" } })).toEqual({ count: 1 });
  await flakeproof(UPLOAD);
  expect(await flakeproof(["sync"])).toMatchObject({ status: 0 });
});

test("a server drops the built-in change once its database holds only uploads", async () => {
  await fixture();
  const statusAt = async (server) => (await fetch(`${server}/api/v1/changes/ha-management-cluster`)).status;
  const server = await startServer();
  expect(await statusAt(server)).toBe(200);
  await flakeproof(UPLOAD);
  await expect.poll(() => statusAt(server), { timeout: 60_000, interval: 500 }).toBe(404);
});

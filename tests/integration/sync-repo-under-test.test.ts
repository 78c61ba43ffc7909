import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { parseAddress } from "@/ingest/sources/prow/address";
import { database } from "@/lib/db/client";
import { flakeproof } from "../support/cli";
import { temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";
import { startTestGrid } from "../support/testgrid-stand-in";

const KUBERNETES = "kubernetes/kubernetes";
const [FIRST, SECOND, RELEASED] = ["a".repeat(40), "b".repeat(40), "0123456789abcd"];
const VERSION = `v1.37.0-alpha.1.512+${RELEASED}`;
const CONTAINERD = { org: "containerd", repo: "containerd", base_ref: "main" };
const KUBE = { org: "kubernetes", repo: "kubernetes", base_ref: "master" };

function filesOf({ clones = [], labels = {}, version }) {
  const timestamp = Date.parse(march(1)) / 1000;
  const repos = Object.fromEntries(clones.map(({ org, repo, base_ref }) => [`${org}/${repo}`, base_ref]));
  const named = Object.entries(labels).map(([key, value]) => [`prow.k8s.io/refs.${key}`, value]);
  return {
    "started.json": { timestamp, ...(clones.length > 0 && { repos, "repo-commit": FIRST }) },
    "finished.json": { timestamp: timestamp + 60, result: "SUCCESS", metadata: { "job-version": version } },
    "prowjob.json": { metadata: { labels: Object.fromEntries(named) }, spec: { type: "periodic", extra_refs: clones } },
    "clone-records.json": clones.map((refs, index) => ({ refs, final_sha: [FIRST, SECOND][index] })),
  };
}

test.each([
  ["clones nothing", { labels: KUBE, version: VERSION }, [KUBERNETES, "master", RELEASED]],
  ["has only the repo's label", { labels: { repo: "kubernetes" }, version: VERSION }, [KUBERNETES, null, RELEASED]],
  ["has a version with no commit", { labels: KUBE, version: "v1.37.0" }, [KUBERNETES, "master", null]],
  [
    "clones a tool",
    { clones: [CONTAINERD], labels: { ...CONTAINERD, repo: "kubernetes" }, version: VERSION },
    [KUBERNETES, null, RELEASED],
  ],
  ["clones its repo second", { clones: [CONTAINERD, KUBE], labels: KUBE }, [KUBERNETES, "master", SECOND]],
  [
    "has Prow's own labels",
    { clones: [CONTAINERD, KUBE], labels: CONTAINERD, version: VERSION },
    ["containerd/containerd", "main", FIRST],
  ],
  ["clones nothing, in a source with a repo", { source: KUBERNETES, version: VERSION }, [KUBERNETES, null, RELEASED]],
  [
    "clones its source's repo second",
    { source: KUBERNETES, clones: [CONTAINERD, KUBE], labels: CONTAINERD },
    [KUBERNETES, "master", SECOND],
  ],
  [
    "gives a version that is not its repo's",
    { source: "containerd/containerd", clones: [KUBE, CONTAINERD], version: VERSION },
    ["containerd/containerd", "main", SECOND],
  ],
  [
    "has nothing to do with its source's repo",
    { source: "acme/widget", clones: [CONTAINERD], version: VERSION },
    ["containerd/containerd", "main", FIRST],
  ],
  ["names no repo at all", {}, [null, null, null]],
])("a periodic that %s", async (_, run, [repo, branch, commit]) => {
  const { bucket, sync } = await syncFixture();
  bucket.addRun({ job: "ci-e2e", at: march(1), files: filesOf(run) });
  await sync({ repo: run.source });
  expect(await (await database()).run.findMany()).toMatchObject([{ repo, branch, commit }]);
});

test("OpenShift's closed bucket leads to its public one", async () => {
  const [OLD, NEW, DECK] = ["test-platform-results", "test-platform-results-public", "https://prow.ci.openshift.org"];
  const { root, gcs, sync } = await syncFixture({ faults: ({ bucket }) => (bucket === NEW ? undefined : 401) });
  prowBucket(root, NEW).addRun({ job: "pull-e2e", at: march(1), under: "pr-logs/pull/openshift_api/7" });
  const testgrid = await startTestGrid({ release: { e2e: "origin-ci-test/pr-logs/directory/pull-e2e" } });
  onTestFinished(() => testgrid.close());
  async function sourcesFor(...args) {
    const cwd = temporaryFolder();
    await flakeproof(["init", ...args], { cwd, env: { FLAKEPROOF_TESTGRID_URL: testgrid.url } });
    return parse(readFileSync(path.join(cwd, "flakeproof.yaml"), "utf8")).sources;
  }
  const pullHistory = `${DECK}/pr-history?org=openshift&repo=api&pr=7`;
  const jobHistory = `${DECK}/job-history/gs/${OLD}/pr-logs/directory/pull-e2e`;
  for (const link of [pullHistory, jobHistory, `${testgrid.url}/release`])
    expect(await sourcesFor(link), link).toEqual([{ url: `gs://${NEW}`, deck: DECK, jobs: ["pull-e2e"] }]);
  expect(gcs.requests.filter(({ bucket }) => bucket !== NEW)).toEqual([]);
  expect(parseAddress(pullHistory)).toMatchObject({ bucket: NEW });
  expect(await sourcesFor(jobHistory, "--private")).toMatchObject([{ url: `gs://${OLD}` }]);
  expect((await sync({ url: `gs://${OLD}` })).errors).toEqual([expect.stringContaining(`now in gs://${NEW}`)]);
});

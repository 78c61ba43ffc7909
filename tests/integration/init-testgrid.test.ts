import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findDashboardJobs, parseTestGridLink } from "@/ingest/sources/testgrid";
import { parseConfig } from "@/lib/config/parse";
import { flakeproof } from "../support/cli";
import { temporaryFolder } from "../support/database";
import { startTestGrid } from "../support/testgrid-stand-in";

const LINK = "https://testgrid.example/sig-widget";
const TABS = {
  "e2e main & more": "kubernetes-ci-logs/logs/ci-widget-e2e",
  "pr-e2e": "kubernetes-ci-logs/pr-logs/directory/pull-widget-e2e",
  "pr-e2e-again": "kubernetes-ci-logs/pr-logs/directory/pull-widget-e2e",
  vendor: "vendor-ci/prow/logs/ci-widget-arm[64],vendor-ci/prow/logs/ci-widget-s390x/",
  conformance: "k8s-conformance-vendor/periodic-logs/widget",
  "brand-new": null,
};

async function fixture() {
  const testgrid = await startTestGrid({ "sig-widget": TABS, empty: {} });
  vi.stubEnv("FLAKEPROOF_TESTGRID_URL", testgrid.url);
  onTestFinished(() => void (testgrid.close(), vi.unstubAllEnvs()));
  const cwd = temporaryFolder();
  return {
    testgrid,
    cwd,
    find: (link, jobs?, http?) => findDashboardJobs(parseTestGridLink(link), jobs, { firstRetryDelay: 1, ...http }),
    init: (link) => flakeproof(["init", link], { cwd, env: { FLAKEPROOF_CONFIG: "", DATABASE_URL: "" } }),
    config: () => parseConfig(readFileSync(path.join(cwd, "flakeproof.yaml"), "utf8"), "flakeproof.yaml"),
  };
}

test("several dashboards become a group each, and those named so block", async () => {
  const testgrid = await startTestGrid({
    "master-blocking": { e2e: "bucket/logs/ci-e2e" },
    "master-non-blocking": { e2e: "bucket/logs/ci-e2e", slow: "bucket/logs/ci-slow" },
  });
  vi.stubEnv("FLAKEPROOF_TESTGRID_URL", testgrid.url);
  onTestFinished(() => void (testgrid.close(), vi.unstubAllEnvs()));
  const cwd = temporaryFolder();
  const links = ["master-blocking", "master-non-blocking"].map((name) => `https://testgrid.example/${name}`);
  await flakeproof(["init", ...links], { cwd, env: { FLAKEPROOF_CONFIG: "", DATABASE_URL: "" } });
  expect(parseConfig(readFileSync(path.join(cwd, "flakeproof.yaml"), "utf8"), "flakeproof.yaml")).toMatchObject({
    sources: [{ url: "gs://bucket", jobs: ["ci-e2e", "ci-slow"] }],
    groups: [
      { name: "master-blocking", jobs: ["ci-e2e"], blocking: true },
      { name: "master-non-blocking", jobs: ["ci-e2e", "ci-slow"], blocking: false },
    ],
  });
});

test("init fills in a dashboard's jobs, buckets and tabs, and names the tabs that it leaves out", async () => {
  const { testgrid, init, config } = await fixture();
  const { status, stdout, stderr } = await init(`${LINK}#Summary`);
  expect([status, stdout]).toEqual([0, expect.stringContaining("follows 4 jobs of sig-widget")]);
  expect(stderr.match(/(?<=Warning: The tab ")[^"]+/g)).toEqual(["brand-new", "conformance"]);
  expect(config().sources).toMatchObject([
    { url: "gs://kubernetes-ci-logs", deck: "https://prow.k8s.io", jobs: ["ci-widget-e2e", "pull-widget-e2e"] },
    { url: "gs://vendor-ci/prow", jobs: ["ci-widget-arm\\[64\\]", "ci-widget-s390x"] },
  ]);
  expect(config().testgrid).toEqual({
    "ci-widget-e2e": `${LINK}#e2e%20main%20%26%20more`,
    "pull-widget-e2e": `${LINK}#pr-e2e`,
    "ci-widget-arm[64]": `${LINK}#vendor`,
    "ci-widget-s390x": `${LINK}#vendor`,
  });
  expect(testgrid.requests).toHaveLength(1 + 6);
});

test.each([
  { link: `${LINK}#pr-e2e&width=20&show-stale-tests=`, found: ["pull-widget-e2e"] },
  { link: `${LINK}/#e2e%20main%20%26%20more`, found: ["ci-widget-e2e"] },
  { link: " testgrid.k8s.example/sig-widget#pr-e2e ", found: ["pull-widget-e2e"] },
  { link: LINK, jobs: ["*-e2e"], found: ["ci-widget-e2e", "pull-widget-e2e"] },
])("$link gives $found", async ({ link, jobs, found }) => {
  const { find } = await fixture();
  expect(Object.keys((await find(link, jobs)).testgrid)).toEqual(found);
});

test.each(["https://prow.example/job-history/gs/ci/logs/testgrid-e2e", "gs://testgrid/logs", "testgrid/copy"])(
  "%s is no TestGrid link",
  (link) => expect(parseTestGridLink(link)).toBeNull(),
);

test.each([
  { link: "https://testgrid.example/", says: "names no dashboard" },
  { link: "https://testgrid.example/sig", says: 'no dashboard "sig"' },
  { link: "https://testgrid.example/empty", says: "group of dashboards" },
  { link: `${LINK}#pr-e2`, says: 'Did you mean "pr-e2e"?' },
  { link: `${LINK}#conformance`, says: "is in a Prow bucket" },
  { link: LINK, jobs: ["unit"], says: 'matches "unit"' },
])("a wrong link is told: $says", async ({ link, jobs, says }) => {
  const { find } = await fixture();
  await expect(async () => find(link, jobs)).rejects.toThrow(says);
});

test.each([
  { fault: 403, says: "answered HTTP 403" },
  { fault: 503, says: "answered HTTP 503" },
  { fault: "html", says: "not TestGrid's data" },
  { fault: "cut", says: "no usable answer" },
  { fault: "silence", says: "sent less than", http: { idleTimeout: 200 } },
])("$fault from TestGrid is a failure, not an empty dashboard", async ({ fault, says, http }) => {
  const { testgrid, find } = await fixture();
  for (const failing of ["summary", "table"]) {
    testgrid.faults = ({ route }) => (route === failing ? fault : undefined);
    const failure = { code: "source-unavailable", message: expect.stringContaining(says) };
    await expect(find(LINK, undefined, http)).rejects.toMatchObject(failure);
  }
});

test("a refused dashboard writes nothing, and one refused tab costs only that tab", async () => {
  const { testgrid, cwd, init, config } = await fixture();
  testgrid.faults = () => 403;
  expect([(await init(LINK)).status, readdirSync(cwd)]).toEqual([1, []]);
  testgrid.faults = ({ tab }) => (tab === "vendor" ? 403 : undefined);
  expect(await init(LINK)).toMatchObject({ status: 1, stderr: expect.stringContaining('"vendor" was left out') });
  expect(config().sources.map(({ url }) => url)).toEqual(["gs://kubernetes-ci-logs"]);
});

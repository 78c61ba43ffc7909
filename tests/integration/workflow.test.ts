import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { planInstall } from "@/cli/pages/install";
import { workflowText } from "@/cli/pages/workflow";
import { flakeproof } from "../support/cli";
import { ROOT, temporaryFolder } from "../support/database";
import { writeFiles } from "../support/folders";
import { startGcs } from "../support/gcs-stand-in";
import { junit, prowBucket } from "../support/prow-bucket";
import { startRepository } from "../support/repository-stand-in";
import { march } from "../support/sync-fixture";
import { startTestGrid } from "../support/testgrid-stand-in";
import { runWorkflow } from "../support/workflow-runner";

const REPO = "Acme/dashboard";
const WORKFLOW = ".github/workflows/flakeproof.yaml";
const LINK = "gs://ci/logs/ci-e2e";

const ACTIONLINT = process.env.FLAKEPROOF_TEST_ACTIONLINT || "actionlint";
const noActionlint = spawnSync(ACTIONLINT, ["--version"]).status !== 0;
if (noActionlint)
  console.warn("actionlint was not found, so its test is skipped. Set FLAKEPROOF_TEST_ACTIONLINT to its path.");

function repository(origin = `git@github.com:${REPO}.git`) {
  const root = temporaryFolder();
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  if (origin) execFileSync("git", ["remote", "add", "origin", origin], { cwd: root });
  const init = (args, { cwd = root, env = {} } = {}) =>
    flakeproof(["init", ...args], { cwd, env: { FLAKEPROOF_CONFIG: "", DATABASE_URL: "", ...env } });
  return { root, init, read: (file) => readFileSync(path.join(root, file), "utf8") };
}

test("the workflow's own steps keep a dashboard's history from run to run", { timeout: 600_000 }, async () => {
  const buckets = temporaryFolder();
  const bucket = prowBucket(buckets, "ci");
  const addRun = (day) =>
    bucket.addRun({ job: "ci-e2e", at: march(day), files: { "artifacts/junit.xml": junit({ boots: null }) } });
  const [gcs, github, testgrid] = await Promise.all([
    startGcs({ root: buckets }),
    startRepository(REPO),
    startTestGrid({ widget: { e2e: "ci/logs/ci-e2e" } }),
  ]);
  onTestFinished(() => Promise.all([gcs, github, testgrid].map((server) => server.close())));

  const { root, init } = repository();
  // This package stands for flakeproof, whose own dependencies would need a registry.
  writeFiles(root, {
    "tool/package.json": JSON.stringify({
      name: "flakeproof",
      version: "0.0.0",
      bin: "run.sh",
      scripts: { install: "exit 1" },
    }),
    "tool/run.sh": `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/dist/cli.js" "$@"\n`,
  });
  const args = ["https://testgrid.example/widget", "--pages", "--install", "./tool"];
  expect(await init(args, { env: { FLAKEPROOF_TESTGRID_URL: testgrid.url } })).toMatchObject({ status: 0 });
  const run = (inputs?) =>
    runWorkflow(root, { github, inputs, env: { STORAGE_EMULATOR_HOST: gcs.url, npm_config_offline: "true" } });
  const published = (file) => fetch(`${github.siteUrl}/${file}`).then((response) => response.text());
  const failedSteps = ({ steps }) => Object.keys(steps).filter((name) => steps[name].outcome === "failure");
  const publishedRuns = async () =>
    [...new Set((await published("api/v1/jobs/ci-e2e/runs.csv")).match(/\d{19}/g))].sort();
  const idsOf = (runs) => runs.map(({ id }) => id);

  const runs = [1, 2, 3].map(addRun);
  const first = await run();
  expect(failedSteps(first), JSON.stringify(first.steps)).toEqual([]);
  expect(first.steps["Restore the database"].output).toContain("first run");
  expect(await publishedRuns()).toEqual(idsOf(runs));
  expect(await published("index.html")).toContain('href="/dashboard/jobs/ci-e2e/"');

  for (const dropped of runs.slice(0, 2)) bucket.remove(dropped.path);
  runs.push(addRun(4));
  const second = await run();
  expect(failedSteps(second), JSON.stringify(second.steps)).toEqual([]);
  expect(second.steps["Sync, notify and comment"].output).toContain("1 run added");
  expect(await publishedRuns()).toEqual(idsOf(runs));

  const saved = github.names();
  expect(saved).toHaveLength(2);
  github.faults = ({ kind }) => (kind === "download" ? 404 : undefined);
  gcs.requests.length = 0;
  const third = await run();
  expect(failedSteps(third)).toEqual(["Restore the database"]);
  expect([third.hasFailed, github.artifacts.length]).toEqual([true, 2]);
  expect([github.names(), gcs.requests]).toEqual([saved, []]);

  github.faults = undefined;
  gcs.options.faults = () => 403;
  const withSourceDown = await run();
  expect(failedSteps(withSourceDown)).toEqual(["Sync, notify and comment", "Fail if the sync did"]);
  expect(withSourceDown.hasFailed).toBe(true);
  expect(await publishedRuns()).toEqual(idsOf(runs));
  expect(await published("index.html")).toContain("gs://ci");
  expect(withSourceDown.steps["Save the database"].output).toContain("Saved 4 runs");

  gcs.options.faults = undefined;
  github.releases.length = 0;
  const withoutRelease = await run();
  expect(failedSteps(withoutRelease)).toEqual(["Restore the database"]);
  expect(withoutRelease.steps["Restore the database"].output).toContain('"afresh" ticked');
  expect(await publishedRuns()).toEqual(idsOf(runs));
  expect(failedSteps(await run({ afresh: true }))).toEqual([]);
  expect(await publishedRuns()).toEqual(idsOf(runs.slice(2)));
});

describe("init --pages", () => {
  test.skipIf(noActionlint)("writes a workflow that actionlint finds nothing in", async () => {
    const { root, init } = repository();
    await init([LINK, "--install", "git+https://git.example/flakeproof#v1"]);
    const lint = spawnSync(ACTIONLINT, ["-verbose"], { cwd: root, encoding: "utf8" });
    expect(lint).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining("flakeproof.yaml") });
  });

  test("packs this flakeproof for the workflow, and says what is left", async () => {
    const { root, init, read } = repository();
    const { status, stdout } = await init([LINK, "--pages"]);
    expect(status).toBe(0);
    expect(stdout.match(/^ +\d\. .*/gm)).toEqual([
      expect.stringContaining("https://github.com/Acme/dashboard/settings/pages"),
      expect.stringContaining(`Commit flakeproof.yaml, ${WORKFLOW} and .github/flakeproof.tgz`),
      expect.stringContaining("Run workflow"),
    ]);
    expect(parse(read("flakeproof.yaml"))).toMatchObject({ publicUrl: "https://acme.github.io/dashboard" });
    expect(read(WORKFLOW)).toContain('PACKAGE: "./.github/flakeproof.tgz"');
    const packed = execFileSync("tar", ["-tzf", ".github/flakeproof.tgz"], { cwd: root, encoding: "utf8" });
    expect(packed.split("\n")).toEqual(
      expect.arrayContaining(
        ["dist/cli.js", ".next/standalone/.next/BUILD_ID", "dist/lock.json", "prisma/schema.prisma"].map(
          (file) => `package/${file}`,
        ),
      ),
    );
  });

  test("refuses a --url that is not the config's publicUrl, and writes nothing", async () => {
    const { root, init } = repository();
    writeFiles(root, { "flakeproof.yaml": "publicUrl: https://old.example/ci/\n" });
    const refused = await init(["--install", "a", "--url", "https://new.example/ci"]);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/old\.example.*new\.example/) });
    expect(readdirSync(root).sort()).toEqual([".git", "flakeproof.yaml"]);
    expect(await init(["--install", "a", "--url", "https://old.example/ci"])).toMatchObject({ status: 0 });
  });

  test.each([
    { spec: undefined, pin: /cp dist\/lock.json package-lock.json\nnpm ci / },
    { spec: "https://files.example/flakeproof.tgz", pin: /--before 2026-03-01T12:00:00/ },
    { spec: "vendor/flakeproof.tgz", pin: /--before 2026-03-01T12:00:00/ },
    { spec: "github:acme/flakeproof#abc1234", pin: /git checkout .*\nnpm ci / },
  ])("installs $spec pinned, on a supported Node, with no install scripts", ({ spec, pin }) => {
    const text = workflowText({ config: "a.yaml", install: planInstall(spec, Date.parse(march(1))) });
    const { steps } = parse(text).jobs.dashboard;
    const { run } = steps.find(({ name }) => name === "Install flakeproof");
    expect(run).toMatch(pin);
    expect(run.match(/^npm (ci|install) .*/gm)).toEqual([expect.stringContaining("--ignore-scripts")]);
    expect(steps.find(({ uses }) => uses?.includes("setup-node")).with["node-version"]).toBe(24);
  });

  test("keeps a config in a subfolder when given no link, and replaces nothing unless forced", async () => {
    const { root, init, read } = repository(null);
    const config = "sources: [{ url: gs://ci, private: true }]\n";
    writeFiles(root, { "ci: health/flakeproof.yaml": config });
    const inside = { cwd: path.join(root, "ci: health") };
    expect(await init([LINK, "--install", "a"], inside)).toMatchObject({ status: 2 });
    expect(readdirSync(root).sort()).toEqual([".git", "ci: health"]);

    const { stdout } = await init(["--install", "a"], inside);
    expect(stdout).toMatch(/--include-private[^]*Add "publicUrl: /);
    expect(parse(read(WORKFLOW)).jobs.dashboard.env.FLAKEPROOF_CONFIG).toBe("ci: health/flakeproof.yaml");
    expect([(await init(["--install", "b"], inside)).status, read(WORKFLOW)]).toEqual([
      2,
      expect.stringContaining('"a"'),
    ]);
    await init(["--install", "b", "--force"], inside);
    expect([read(WORKFLOW), read("ci: health/flakeproof.yaml")]).toEqual([expect.stringContaining('"b"'), config]);
  });
});

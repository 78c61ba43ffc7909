// Packs the project, installs the tarball in an empty folder, and uses it there as a user would.
// Given a package (a tarball, or git+file://…), it installs that instead.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./tools.mjs";

const BUCKETS = path.resolve(process.env.FLAKEPROOF_TEST_DATA ?? path.join(ROOT, "../shared/data"), "buckets");
/** The sum of the counts in the data's README. */
const REAL_RUNS = 1762;
const TIMEOUT = 15 * 60_000;

const folder = fs.mkdtempSync(path.join(tmpdir(), "flakeproof-package-"));
const home = path.join(folder, "home");
const bin = path.join(home, "node_modules/.bin/flakeproof");
// Nothing listens on port 1, so no real host is reached.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^(FLAKEPROOF_|DATABASE_URL$|GITHUB_TOKEN$)/.test(key)),
  ),
  STORAGE_EMULATOR_HOST: "http://127.0.0.1:1",
  GITHUB_API_URL: "http://127.0.0.1:1",
};

const run = (command, args, options) =>
  execFileSync(command, args, {
    cwd: home,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", 2],
    timeout: TIMEOUT,
    ...options,
  });
const flakeproof = (args, options) => JSON.parse(run(bin, [...args, "--json"], options));

function pack() {
  const [{ filename, size }] = JSON.parse(run("npm", ["pack", "--json", "--pack-destination", folder], { cwd: ROOT }));
  console.log(`Packed ${filename}, ${(size / 1e6).toFixed(1)} MB.`);
  return path.join(folder, filename);
}

async function checkDemo() {
  const server = spawn(bin, ["demo", "--port", "0"], {
    cwd: home,
    env,
    stdio: ["ignore", "pipe", 2],
    timeout: TIMEOUT,
  });
  const exit = once(server, "exit");
  try {
    let address;
    for await (const line of createInterface(server.stdout)) if ((address = /http:\/\/[\d.:]+/.exec(line)?.[0])) break;
    assert(address, "The demo ended before it gave its address.");
    server.stdout.resume();
    async function get(location) {
      const response = await fetch(address + location);
      assert.equal(response.status, 200, `${location} answered ${response.status}.`);
      return response.text();
    }

    const { comparisons } = JSON.parse(await get("/api/v1/changes/ha-management-cluster"));
    assert.deepEqual(
      comparisons.map(({ verdict }) => verdict),
      ["improved", "improved"],
    );
    assert.match(await get("/"), /synthetic/i);
    const page = await get("/changes/ha-management-cluster");
    assert.match(page, /Improved/);
    const assets = new Set(page.match(/\/_next\/static\/[^"\\]+\.(js|css)/g));
    assert(assets.size > 0, "The page names no script or style.");
    for (const asset of assets) await get(asset);
    console.log(`The demo serves the API, its pages and their ${assets.size} scripts and styles.`);
  } finally {
    server.kill();
    await exit;
  }
}

function checkRealRuns() {
  const { complete, added } = flakeproof(["sync", BUCKETS]);
  assert.deepEqual({ complete, added }, { complete: true, added: REAL_RUNS });
  const [{ before }] = flakeproof(["verdict", "ha-management-cluster"]).comparisons;
  assert.deepEqual([before.passed, before.failed], [9, 5]);
  flakeproof(["backup", "backup.gz"]);
  assert.equal(
    flakeproof(["restore", "backup.gz"], { env: { ...env, DATABASE_URL: "file:copy.db" } }).rows.Run,
    REAL_RUNS,
  );
  console.log(`It syncs, backs up and restores ${REAL_RUNS} real runs.`);
}

function checkPublishing() {
  fs.writeFileSync(path.join(home, "junit.xml"), '<testsuite><testcase name="boots"/></testsuite>');
  const options = { env: { ...env, DATABASE_URL: "file:small.db" } };
  flakeproof(["upload", "--job", "e2e", "--build", "1", "--result", "passed", "junit.xml"], options);
  run(bin, ["publish", "site", "--url", "https://example.org/some/repo/"], options);
  const page = fs.readFileSync(path.join(home, "site/jobs/e2e/index.html"), "utf8");
  const assets = new Set(page.match(/(?<=\/some\/repo\/)_next\/static\/[^"\\]+\.(js|css)/g));
  assert(assets.size > 0, "The published page names no script or style under its path.");
  for (const asset of assets) assert(fs.existsSync(path.join(home, "site", asset)), `${asset} was not published.`);
  console.log("It publishes a site under a path.");
}

try {
  const given = process.argv[2];
  const spec = given && fs.existsSync(given) ? path.resolve(given) : (given ?? pack());
  fs.mkdirSync(home);
  // Without one, npm would install into the nearest folder above that has one.
  fs.writeFileSync(path.join(home, "package.json"), "{}\n");
  run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error", spec]);
  await checkDemo();
  checkPublishing();
  if (fs.existsSync(BUCKETS)) checkRealRuns();
  else console.log(`Skipping the sync of real runs: ${BUCKETS} is absent. FLAKEPROOF_TEST_DATA names another folder.`);
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}

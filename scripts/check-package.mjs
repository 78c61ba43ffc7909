// Packs the project, installs the tarball in an empty folder, and uses it there as a user would.
// Given a package (a tarball, or git+file://…), it installs that instead.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { filesIn, readJson } from "./files.mjs";
import { install, MAX_INSTALLED_MEGABYTES, megabytesOf, pack } from "./install.mjs";
import { ROOT } from "./tools.mjs";

const BUCKETS = path.resolve(process.env.FLAKEPROOF_TEST_DATA ?? path.join(ROOT, "../shared/data"), "buckets");
const POSTGRES = process.env.FLAKEPROOF_TEST_POSTGRES;
/** The sum of the counts in the data's README. */
const REAL_RUNS = 1762;
const TIMEOUT = 15 * 60_000;
/** How a program for Linux, macOS or Windows starts. */
const NATIVE = /^(7f454c46|c[ef]faedfe|cafebabe|4d5a)/;
const JUNIT = '<testsuite><testcase name="boots"/></testsuite>';

const folder = fs.mkdtempSync(path.join(tmpdir(), "flakeproof-package-"));
const [prefix, home] = [path.join(folder, "prefix"), path.join(folder, "home")];
const installed = path.join(prefix, "node_modules/flakeproof");
const bin = path.join(prefix, "node_modules/.bin/flakeproof");
// Nothing listens on port 1, so no real host is reached.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^(FLAKEPROOF_|DATABASE_URL$|GITHUB_TOKEN$|NODE_PATH$)/.test(key)),
  ),
  STORAGE_EMULATOR_HOST: "http://127.0.0.1:1",
  GITHUB_API_URL: "http://127.0.0.1:1",
};

const optionsWith = (variables) => ({ cwd: home, env: { ...env, ...variables }, timeout: TIMEOUT });
const run = (command, args, variables) =>
  execFileSync(command, args, { ...optionsWith(variables), encoding: "utf8", stdio: ["ignore", "pipe", 2] });
const flakeproof = (args, variables) => JSON.parse(run(bin, [...args, "--json"], variables));
const ownFiles = () =>
  filesIn(installed)
    .map((file) => path.relative(installed, file))
    .filter((name) => !name.startsWith("node_modules"));

function write(name, content) {
  fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
  fs.writeFileSync(path.join(home, name), content);
}

/** Runs a command that stays, for as long as `work` takes. It must log nothing but routine, and end cleanly. */
async function whileRunning(args, variables, work) {
  const child = spawn(bin, args, { ...optionsWith(variables), stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  const complaints = [];
  createInterface(child.stderr).on("line", (line) => {
    if (/"level":"(error|fatal)"|Error|⨯|⚠/.test(line)) complaints.push(line);
  });
  try {
    await work(child);
  } finally {
    child.kill();
    await closed;
    for (const line of complaints) console.error(line);
  }
  assert.deepEqual({ exitCode: child.exitCode, complaints }, { exitCode: 0, complaints: [] });
}

const whileServing = (args, variables, work) =>
  whileRunning([...args, "--port", "0"], variables, async ({ stdout }) => {
    let origin;
    for await (const line of createInterface(stdout)) if ((origin = /http:\/\/[\d.:]+/.exec(line)?.[0])) break;
    assert(origin, "The server ended before it gave its address.");
    stdout.resume();
    async function get(location, status = 200) {
      const response = await fetch(origin + location);
      assert.equal(response.status, status, `${location} answered ${response.status}.`);
      return response.text();
    }
    await work(get, origin);
  });

function assetsOf(page, base = "") {
  const assets = new Set(page.match(new RegExp(String.raw`${base}/_next/static/[^"\\]+\.(js|css)`, "g")));
  assert(assets.size > 0, `The page names no script or style under ${base}/.`);
  return assets;
}

function checkContents() {
  const startOf = (name) => fs.readFileSync(path.join(installed, name)).toString("hex", 0, 4);
  const binaries = ownFiles().filter((name) => NATIVE.test(startOf(name)));
  assert.deepEqual(binaries, [], "The package holds binaries, which other platforms cannot run.");
  const licences = fs.readFileSync(path.join(installed, ".next/standalone/THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const owner of ["Vercel, Inc.", "Meta Platforms", "recharts", "The Inter Project Authors"])
    assert(licences.includes(owner), `The licence of ${owner} is missing.`);
  const megabytes = Math.round(megabytesOf(prefix));
  assert(megabytes < MAX_INSTALLED_MEGABYTES, `Installed, it takes ${megabytes} MB.`);
  console.log(`Installed, it takes ${megabytes} MB. It holds no binary of its own, and has its licences.`);
}

const checkDemo = () =>
  whileServing(["demo"], {}, async (get, origin) => {
    const { comparisons } = JSON.parse(await get("/api/v1/changes/ha-management-cluster"));
    assert.deepEqual(
      comparisons.map(({ verdict }) => verdict),
      ["improved", "improved"],
    );
    assert.match(await get("/"), /synthetic/i);
    const page = await get("/changes/ha-management-cluster");
    assert.match(page, /The error is gone/);
    for (const asset of assetsOf(page)) await get(asset);
    await get("/no-such-page", 404);
    await get("/_next/image?url=/icon.svg&w=64&q=75", 404);

    // A route whose code needs a file that the package lacks answers 500, whatever it is asked.
    const routes = Object.values(
      readJson(path.join(installed, ".next/standalone/.next/app-path-routes-manifest.json")),
    );
    for (const route of routes.filter((name) => !name.startsWith("/_"))) {
      const response = await fetch(origin + route.replace(/\[+[^/]+\]/g, "1"));
      await response.arrayBuffer();
      assert(response.status < 500, `${route} answered ${response.status}.`);
    }
    console.log(`The demo serves the API, its pages and their scripts, and loads all ${routes.length} routes.`);
  });

async function checkUnderPath() {
  const variables = { DATABASE_URL: "file:small.db" };
  write("junit.xml", JUNIT);
  flakeproof(["upload", "--job", "e2e", "--build", "1", "--result", "passed", "junit.xml"], variables);
  run(bin, ["publish", "site/some/repo", "--url", "https://example.org/some/repo/", "--include-private"], variables);
  const page = fs.readFileSync(path.join(home, "site/some/repo/jobs/e2e/index.html"), "utf8");
  for (const asset of assetsOf(page, "/some/repo"))
    assert(fs.existsSync(path.join(home, "site", asset)), `${asset} was not published.`);
  await whileServing(["serve", "--no-sync", "--base-path", "/ci"], variables, async (get) => {
    for (const asset of assetsOf(await get("/ci/jobs/e2e"), "/ci")) await get(asset);
  });
  console.log("It publishes a site under a path, and serves under one.");
}

function checkOwnPackage() {
  write("flakeproof.yaml", "sources: [{ url: gs://ci }]\n");
  run("git", ["init", "--quiet"]);
  run(bin, ["init", "--pages", "--url", "https://example.org/some/repo"]);
  fs.rmSync(path.join(home, "flakeproof.yaml"));
  const packed = run("tar", ["-tzf", ".github/flakeproof.tgz"]).trim().split("\n");
  const expected = ownFiles().flatMap((name) => (name === "README.md" ? [] : `package/${name}`));
  assert.deepEqual(packed.sort(), [...expected, "package/dist/lock.json"].sort());
  console.log(`"init --pages" packs the same ${packed.length} files again.`);
}

async function checkPostgres() {
  write("bucket/logs/nightly/1/started.json", '{ "timestamp": 1780000000 }');
  write("bucket/logs/nightly/1/finished.json", '{ "timestamp": 1780000600, "result": "SUCCESS" }');
  write("bucket/logs/nightly/1/artifacts/junit.xml", JUNIT);
  write("worker.yaml", JSON.stringify({ sources: [{ url: path.join(home, "bucket") }] }));
  const name = `flakeproof_package_${process.pid}`;
  const url = Object.assign(new URL(POSTGRES), { pathname: name });
  const variables = { DATABASE_URL: url.href, FLAKEPROOF_CONFIG: "worker.yaml" };
  const admin = new pg.Client(POSTGRES);
  await admin.connect();
  try {
    await admin.query(`CREATE DATABASE ${name}`);
    await whileServing(["serve", "--no-sync"], variables, (get) =>
      whileRunning(["worker"], variables, async (worker) => {
        while (!(await get("/api/v1/jobs")).includes('"nightly"')) {
          assert.equal(worker.exitCode ?? worker.signalCode, null, "The worker ended before it stored the run.");
          await sleep(500);
        }
        assert.match(await get("/jobs/nightly/runs/1"), /passed/i);
      }),
    );
  } finally {
    await admin.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`).finally(() => admin.end());
  }
  console.log("On PostgreSQL, a worker stores a run and a server shows it.");
}

function checkRealRuns() {
  const { complete, added } = flakeproof(["sync", BUCKETS]);
  assert.deepEqual({ complete, added }, { complete: true, added: REAL_RUNS });
  const [{ before }] = flakeproof(["verdict", "ha-management-cluster"]).comparisons;
  assert.deepEqual([before.passed, before.failed], [9, 5]);
  flakeproof(["backup", "backup.gz"]);
  assert.equal(flakeproof(["restore", "backup.gz"], { DATABASE_URL: "file:copy.db" }).rows.Run, REAL_RUNS);
  console.log(`It syncs, backs up and restores ${REAL_RUNS} real runs.`);
}

try {
  const given = process.argv[2];
  fs.mkdirSync(home);
  install(given && fs.existsSync(given) ? path.resolve(given) : (given ?? pack(folder)), prefix);
  run("chmod", ["-R", "a-w", prefix]);
  write("installed", "");
  checkContents();
  await checkDemo();
  await checkUnderPath();
  checkOwnPackage();
  if (POSTGRES) await checkPostgres();
  else console.log("Skipping PostgreSQL and the worker: FLAKEPROOF_TEST_POSTGRES names no server.");
  if (fs.existsSync(BUCKETS)) checkRealRuns();
  else console.log(`Skipping the sync of real runs: ${BUCKETS} is absent. FLAKEPROOF_TEST_DATA names another folder.`);
  // Permissions do not stop root.
  assert.equal(run("find", [prefix, "-newer", "installed"]), "", "It wrote where it is installed.");
  console.log("It wrote nothing where it is installed.");
} finally {
  execFileSync("chmod", ["-R", "u+w", folder]);
  fs.rmSync(folder, { recursive: true, force: true });
}

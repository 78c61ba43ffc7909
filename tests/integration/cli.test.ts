import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { getJson, setConfig } from "../support/api";
import { flakeproof, startServer } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";
import { junit, prowBucket } from "../support/prow-bucket";

const at = (hour) => new Date(Date.UTC(2026, 2, 1, hour)).toISOString();
const bucket = prowBucket(temporaryFolder(), "ci");
const UPLOAD = ["upload", "--job", "up", "--build", "1", "--result", "passed"];

function folderWith(files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content);
  return folder;
}

beforeAll(async () => {
  await freshDatabase();
  for (let hour = 0; hour < 16; hour++) {
    bucket.addRun({ job: "fixed", at: at(hour), result: hour < 8 ? "FAILURE" : "SUCCESS" });
    bucket.addRun({ job: "flaky", at: at(hour), result: hour % 2 ? "FAILURE" : "SUCCESS" });
  }
  bucket.addRun({ job: "idle", at: at(0), files: { "artifacts/junit.xml": "<testsuite><testc" } });
  const change = (id, ...jobs) => ({ id, mergedAt: at(8), jobs });
  setConfig({
    publicUrl: "https://flakes.example.org",
    changes: [
      { ...change("good", "fixed", "idle"), repo: "acme/widget", pull: 7 },
      change("mixed", "fixed", "flaky"),
      change("empty", "idle"),
    ],
  });
  const { status, stdout, stderr } = await flakeproof(["sync", bucket.folder, "--json"]);
  // A broken JUnit file is a warning, and stays out of the result's stream.
  expect([status, JSON.parse(stdout).added, stderr]).toEqual([0, 33, expect.stringContaining("junit.xml")]);
});

describe("a wrong call exits 2, says why on standard error, and leaves nothing behind", () => {
  test.each([
    [["snyc"], /Did you mean sync/],
    [["serve", "--port", "http"], /A port is a number/],
    [["verdict", "good", "--json", "--markdown"], /cannot be used with/],
    [["verdict", "good", "--as-of", "soon"], /--as-of "soon" is not a time/],
    [["import", "rows.json"], /There is no file rows.json/],
    [["import", "--from", "2026-01-01", "-"], /--from and --to go with --query/],
    [["upload", "--result", "passed"], /--job is missing\. --build is missing/],
    [[...UPLOAD, "."], /is a directory/],
    [[...UPLOAD, "--server", "http://127.0.0.1:1"], /Set FLAKEPROOF_TOKEN/],
  ])("%j", async (args, reason) => {
    const cwd = temporaryFolder();
    const result = await flakeproof(args, { cwd, env: { DATABASE_URL: "" } });
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(reason) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("a mistake in the config", async () => {
    const cwd = folderWith({ "flakeproof.yaml": "\nsorces: []" });
    const result = await flakeproof(["sync"], { cwd, env: { FLAKEPROOF_CONFIG: "", DATABASE_URL: "" } });
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/line 2: sorces.*"sources"\?\n$/) });
    expect(readdirSync(cwd)).toEqual(["flakeproof.yaml"]);
  });
});

describe("verdict", () => {
  test("--json is what the API gives, for a change named by its PR", async () => {
    const { status, stdout, stderr } = await flakeproof(["verdict", "acme/widget#7", "--json"]);
    expect([status, JSON.parse(stdout), stderr]).toEqual([0, await getJson("/changes/good"), ""]);
  });

  test("--markdown links to the view as of now, and gives the caveat", async () => {
    const { stdout } = await flakeproof(["verdict", "good", "--markdown"]);
    expect(stdout).toMatch(
      /https:\/\/flakes.example.org\/changes\/good\?frozen=[\w-]+&asOf=[^]*\*\*Better\*\*[^]*\| fixed \|[^]*does not prove/,
    );
  });

  test.each([
    ["passes over a job with no data", "good", "improved", 0, /^$/],
    ["takes an answer too", "good", "better", 0, /^$/],
    ["fails on another answer", "good", "gone", 1, /better/],
    ["needs one job with data", "empty", "improved", 1, /no-data/],
    ["does not take a typo for a verdict", "god", "improved", 2, /Did you mean "good"/],
  ])("--require-overall %s", async (_, id, wanted, status, reason) => {
    expect(await flakeproof(["verdict", id, "--require-overall", wanted])).toEqual({
      status,
      stdout: expect.stringMatching(status === 2 ? /^$/ : /Before +\d+ of \d+/),
      stderr: expect.stringMatching(reason),
    });
  });
});

test("init writes a config that syncs into a database in that folder, and replaces one only if forced", async () => {
  const here = { cwd: temporaryFolder(), env: { FLAKEPROOF_CONFIG: "", DATABASE_URL: "" } };
  const config = () => readFileSync(path.join(here.cwd, "flakeproof.yaml"), "utf8");
  const init = (...flags) => flakeproof(["init", bucket.folder, ...flags], here);
  expect(await init("--jobs", "fixed")).toMatchObject({ status: 0 });
  expect(JSON.parse((await flakeproof(["sync", "--json"], here)).stdout)).toMatchObject({ jobs: 1, added: 16 });
  expect(readdirSync(here.cwd)).toEqual([".flakeproof", "flakeproof.yaml"]);
  const written = config();
  expect([(await init("--jobs", "flaky")).status, config()]).toEqual([2, written]);
  expect([(await init("--jobs", "flaky", "--force")).status, config()]).toEqual([0, expect.stringContaining("flaky")]);
});

describe("import from standard input", () => {
  const row = (number) =>
    `${JSON.stringify({ job: "old", number, path: `gs://ci/logs/old/${number}`, started: 1_700_000_000, result: "SUCCESS" })}\n`;

  test("reads gzip", async () => {
    const result = await flakeproof(["import", "-"], { input: gzipSync(row(1) + row(2)) });
    expect(result).toEqual({ status: 0, stdout: "Read 2 rows: 2 added, 0 updated, 0 unchanged.\n", stderr: "" });
  });

  test("keeps the rows before a cut, and exits 1", async () => {
    const { status, stdout, stderr } = await flakeproof(["import", "--json"], { input: row(3) + row(4).slice(0, 30) });
    expect([status, JSON.parse(stdout).added, stderr]).toEqual([1, 1, expect.stringContaining("Standard input")]);
  });
});

describe("upload", () => {
  const cwd = folderWith({ "junit.xml": junit({ boots: null }), "large.xml": "" });
  const GITLAB = {
    GITLAB_CI: "true",
    CI_JOB_NAME: "e2e: [a/b, 100%]",
    CI_JOB_ID: "901",
    CI_JOB_STATUS: "success",
    CI_PIPELINE_SOURCE: "push",
  };

  test("prefers its flags to the CI system's variables", async () => {
    const { stdout } = await flakeproof(["upload", "--job", "named", "--pull", "7", "--json"], { env: GITLAB });
    expect(JSON.parse(stdout).run).toMatchObject({ job: "named", buildId: "901", outcome: "passed", pull: 7 });
    expect(await getJson("/jobs/named")).toMatchObject({ type: "presubmit" });
  });

  test("refuses more than 64 MiB", async () => {
    truncateSync(path.join(cwd, "large.xml"), 64 * 2 ** 20 + 1);
    expect(await flakeproof([...UPLOAD, "large.xml"], { cwd })).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("64 MiB"),
    });
  });

  test("--server needs the right token, and the run is then served under its odd name", async () => {
    const server = await startServer({ FLAKEPROOF_TOKEN: "sesame" });
    const send = (token) =>
      flakeproof(["upload", "--server", server, "--label", "os=linux", "junit.xml"], {
        cwd,
        env: { ...GITLAB, FLAKEPROOF_TOKEN: token },
      });
    expect(await send("wrong")).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining("HTTP 401") });
    expect(await send("ses\name")).toEqual({ status: 2, stdout: "", stderr: expect.not.stringContaining("ses\name") });
    expect(await send("sesame")).toEqual({ status: 0, stdout: expect.stringContaining("added"), stderr: "" });
    const run = `/jobs/${encodeURIComponent(GITLAB.CI_JOB_NAME)}/runs/901`;
    expect(await (await fetch(`${server}/api/v1${run}`)).json()).toMatchObject({
      labels: { os: "linux" },
      tests: [{ name: "boots" }],
    });
    expect(await (await fetch(server + run)).text()).toContain("boots");
    expect((await fetch(`${server}/api/v1/nothing`)).headers.get("content-type")).toBe("application/problem+json");
  });
});

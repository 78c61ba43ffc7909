import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { database } from "@/lib/db/client";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase } from "../support/database";
import { junit } from "../support/prow-bucket";

const onGitLab = { GITLAB_CI: "true", CI_JOB_NAME: "hangs", CI_JOB_ID: "901", CI_JOB_STATUS: "timedout" };
const onGitHub = (file, id) => ({
  GITHUB_ACTIONS: "true",
  GITHUB_JOB: "test",
  GITHUB_RUN_ID: id,
  GITHUB_WORKFLOW_REF: `acme/widget/.github/workflows/${file}@refs/heads/main`,
});

async function post(fields, files = {}) {
  const body = uploadForm({ build: "1", result: "passed", ...fields }, files);
  const response = await callApi("/runs", { method: "POST", headers: { authorization: "Bearer sesame" }, body });
  return (await response.json()).run;
}

beforeAll(async () => void (await freshDatabase()));
beforeEach(() => {
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "sesame");
});

test("a job that GitLab timed out has failed, by timeout, and counts in the rate", async () => {
  expect(await flakeproof(["upload"], { env: onGitLab })).toMatchObject({ status: 0 });
  expect(await getJson("/jobs/hangs/runs/901")).toMatchObject({ outcome: "failed", failureKind: "timeout" });
  expect((await getJson("/jobs/hangs")).window).toMatchObject({ passed: 0, failed: 1 });
});

test.each([
  ["first", ["timedout", "success"]],
  ["last", ["success", "timedout"]],
])("a build has timed out if its %s shard did", async (job, results) => {
  for (const result of results) await post({ job, result }, { "junit.xml": junit({ [result]: null }) });
  expect(await getJson(`/jobs/${job}/runs/1`)).toMatchObject({ outcome: "failed", failureKind: "timeout" });
});

describe("a build's shards", () => {
  const [DISK, QUOTA, CLOSED] = ["no space left on device", "the quota is exhausted", "the ledger is closed"];
  const logged = (error) => ({ result: "failed", log: new Blob([`Starting\nError: ${error}\n`]) });
  const tested = (message, name = "settles the bill") => ({
    result: message ? "failed" : "passed",
    file: new File([junit({ [name]: message })], "junit.xml"),
  });
  const tried = (shard, attempt, upload) => ({ shard, attempt, ...upload });
  const PASSED = { result: "passed" };
  let jobs = 0;

  test.each([
    ["each keep their log's error", [logged(DISK), logged(QUOTA)], "failed", [DISK, QUOTA]],
    ["keep it beside another's failed test", [logged(DISK), tested(CLOSED)], "failed", [DISK, CLOSED]],
    ["have one error once", [logged(DISK), logged(`${DISK}\nDone`), tested(DISK)], "failed", [DISK]],
    ["take none from the log of a failed test", [{ ...logged(DISK), ...tested(CLOSED) }], "failed", [CLOSED]],
    ["nor if it comes apart", [logged("settles the bill did not pass"), tested(CLOSED)], "failed", [CLOSED]],
    ["nor from one with none", [{ ...logged(DISK), log: new Blob(["Done"]) }, tested(CLOSED)], "failed", [CLOSED]],
    ["pass once a retry has", [tried(1, 9, tested(CLOSED)), tried(1, 10, tested(null))], "passed", [CLOSED]],
    ["keep the error before it", [tried(1, 7, logged(DISK)), tried(1, 9, PASSED)], "passed", [DISK]],
    ["pass after a timeout", [tried(1, 7, { result: "timedout" }), tried(1, 9, PASSED)], "passed", ["time"]],
    [
      "stay failed if the retry is cancelled",
      [tried(1, 7, logged(DISK)), tried(1, 9, { result: "aborted" })],
      "failed",
      [DISK],
    ],
    ["keep a failed test that no retry lists", [tried(1, 7, tested(CLOSED)), tried(1, 9, PASSED)], "passed", [CLOSED]],
    ["fail by a test that passed before", [tried(1, 7, tested(null)), tried(1, 9, tested(CLOSED))], "failed", [CLOSED]],
    [
      "look behind an exit status in their own log",
      [tried(1, 7, { ...logged(QUOTA), ...tested("exit status 1") }), tried(2, 8, logged(DISK))],
      "failed",
      [DISK, QUOTA],
    ],
    [
      "keep a log that names another's test",
      [tried(1, 7, tested(CLOSED)), tried(2, 8, logged(`settles the bill: ${DISK}`))],
      "failed",
      [DISK, CLOSED],
    ],
    [
      "each do so",
      [
        { ...logged(QUOTA), ...tested("exit status 1") },
        { ...logged(DISK), ...tested("exit status 1", "ships") },
      ],
      "failed",
      [DISK, QUOTA],
    ],
    [
      "keep that cause after a retry",
      [tried(1, 7, { ...logged(DISK), ...tested("exit status 1") }), tried(1, 9, tested(null))],
      "passed",
      [DISK],
    ],
    ["find it in a log that comes apart", [tested("exit status 1"), logged(DISK)], "failed", [DISK]],
    [
      "take none from such a log of their own test",
      [tried(1, 7, tested(CLOSED)), tried(1, 7, logged("settles the bill did not pass"))],
      "failed",
      [CLOSED],
    ],
    ["fail if the retry did", [tried(1, 7, PASSED), tried(1, 9, logged(DISK))], "failed", [DISK]],
    [
      "fail while another does",
      [tried(1, 7, logged(DISK)), tried(2, 8, logged(QUOTA)), tried(1, 9, PASSED)],
      "failed",
      [DISK, QUOTA],
    ],
  ])("%s, in either order", async (_, uploads, outcome, errors) => {
    for (const order of [uploads, uploads.toReversed()]) {
      const job = `sharded-${jobs++}`;
      for (const upload of [...order, order[0]]) await post({ job, ...upload });
      const run = await getJson(`/jobs/${job}/runs/1`);
      expect(run.outcome).toBe(outcome);
      expect(run.errors).toHaveLength(errors.length);
      for (const error of errors) expect(run.errors.map(({ title }) => title).join()).toContain(error);
      if (outcome === "passed") expect([run.failure, ...run.errors.filter(({ failed }) => failed)]).toEqual([null]);
      if (errors.includes(QUOTA) && uploads.length > 2) expect(run.failure.message).toContain(QUOTA);
    }
  });

  test("that were stored without their endings stay failed, whichever other is retried", async () => {
    await post({ job: "older", ...logged(DISK) });
    await (await database()).uploadPart.deleteMany({ where: { hash: { startsWith: "ending" } } });
    for (const upload of [tried(1, 7, logged(QUOTA)), tried(1, 9, PASSED)]) await post({ job: "older", ...upload });
    expect(await getJson("/jobs/older/runs/1")).toMatchObject({
      outcome: "failed",
      failure: { message: expect.stringContaining(DISK) },
      otherFailures: [{ flaky: true, message: expect.stringContaining(QUOTA) }],
    });
  });

  test("of two commits are added up with a warning", async () => {
    const upload = (commit) =>
      flakeproof(["upload", "--job=reused", "--build=1", "--result=passed", `--commit=${commit}`]);
    expect((await upload("abcdef1")).stderr).toBe("");
    expect((await upload("1234567")).stderr).toContain("uploaded before with another commit");
  });
});

test("a stored history goes on, and the same name in another workflow is another job", async () => {
  await post({ job: "test", build: "1" });
  const upload = async (env, ...more) => (await flakeproof(["upload", "--result", "success", ...more], { env })).stdout;
  expect(await upload(onGitHub("ci.yml", "2"))).toMatch(/^test build 2/);
  expect(await upload(onGitHub("nightly.yml", "3"))).toMatch(/^test \(nightly\) build 3/);
  expect(await upload(onGitHub("ci.yaml", "4"))).toMatch(/^test build 4/);
  expect(await upload(onGitHub("weekly.yml", "5"), "--job", "test")).toMatch(/^test build 5/);
  const buildsOf = async (job) => (await getJson(`/jobs/${job}/runs`)).items.map(({ buildId }) => buildId).sort();
  expect([await buildsOf("test"), await buildsOf("test%20(nightly)")]).toEqual([["1", "2", "4", "5"], ["3"]]);
});

test("an alias joins a renamed workflow to its history", async () => {
  await post({ job: "unit", build: "1", workflow: "ci" });
  setConfig({ aliases: { "unit (checks)": "unit" } });
  await flakeproof(["digest"]);
  expect(await post({ job: "unit", build: "2", workflow: "checks" })).toMatchObject({ job: "unit" });
});

import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { readBuildLog } from "@/ingest/parse/build-log";
import { howItFailed } from "@/ingest/parse/how-it-failed";
import { readProwJson, type ProwFileName } from "@/ingest/parse/prow-json";
import { describeProwRun } from "@/ingest/parse/prow-run";
import { parseProwPath } from "@/lib/domain/run/prow-path";
import { fileOf } from "../support/bytes";
import { ARTIFACTS, noData } from "../support/shared-data";

const [BASE, HEAD, OTHER, MERGE] = ["a", "b", "c", "d"].map((digit) => digit.repeat(40));
const PULL = "pr-logs/pull/org_repo/7/job/1";
const real = (name) => readFileSync(path.join(ARTIFACTS, "metadata", name));
const refs = (more = {}) => ({ org: "org", repo: "repo", base_ref: "main", base_sha: BASE, ...more });

async function parsed(files) {
  const contents = {};
  for (const [stem, value] of Object.entries(files)) {
    const name = `${stem}.json` as ProwFileName;
    const { content, warning } = await readProwJson(
      name,
      fileOf(name, Buffer.isBuffer(value) ? value : JSON.stringify(value)),
    );
    expect(warning).toBeUndefined();
    contents[name] = content;
  }
  return contents;
}

async function runOf(files, location = "logs/job/1") {
  const place = parseProwPath(location);
  return describeProwRun(place.job, place, await parsed(files));
}

describe.skipIf(noData)("real metadata", () => {
  it("of a periodic gives the cloned commit, not the branch in revision", async () => {
    const files = { started: real("capz-periodic/started.json"), finished: real("capz-periodic/finished.json") };
    expect(await runOf(files)).toMatchObject({
      type: "periodic",
      result: "failed",
      startedAt: 1773843080_000,
      finishedAt: 1773850751_000,
      repo: "kubernetes-sigs/cluster-api-provider-azure",
      branch: "main",
      commit: "5ad29c78143e5eee269088d91946ca2056615950",
      pull: null,
      head: null,
      required: null,
    });
  });

  it("of a presubmit gives its base and head, not the throw-away merge", async () => {
    expect(await runOf({ started: real("kubevirt-presubmit-started.json") })).toMatchObject({
      type: "presubmit",
      result: null,
      repo: "kubevirt/kubevirt",
      branch: "release-1.6",
      pull: 16536,
      commit: "5e0fe39aa9316cf82e33724a368f2d726723499c",
      head: "76b47bcbff47cb934f17708d10f4ba978ce70285",
    });
  });

  it("in prowjob.json alone describes a run", async () => {
    expect(await runOf({ prowjob: real("prowjob-presubmit-failure.json") }, "pr-logs/pull/27600/job/1")).toEqual({
      type: "presubmit",
      result: "failed",
      repo: "openshift/origin",
      branch: "master",
      pull: 27600,
      batch: [],
      commit: "ccbe590e686bc0920d64bd55d24af95e66cf49be",
      head: "8a6e6fbfe958de6b89b98559ca0e59530865c636",
      startedAt: Date.parse("2022-12-12T17:58:09Z"),
      finishedAt: Date.parse("2022-12-12T19:17:57Z"),
      required: false,
      context: "ci/prow/e2e-aws-csi",
      rerunCommand: "/test e2e-aws-csi",
      timeoutSeconds: 14_400,
      description: "Job failed.",
      settings: expect.objectContaining({ cluster: "build01", image: "ci-operator:latest" }),
    });
  });

  it.each([
    ["5043", 1460733046],
    ["842", 1541521481],
    ["31645", 1541537209],
  ])("of the legacy build %s passes, and test-infra's commit is not taken for its own", async (build, seconds) => {
    const run = await runOf({ finished: real(`${build}-finished.json`) });
    expect(run).toMatchObject({ result: "passed", startedAt: null, finishedAt: seconds * 1000, commit: null });
  });

  it("of 2016 has a start time", async () => {
    expect((await runOf({ started: real("5043-started.json") })).startedAt).toBe(1460712625_000);
  });
});

describe("the result", () => {
  it.each([
    [{ result: "SUCCESS", passed: true }, "passed"],
    [{ result: "success", passed: false }, "passed"],
    [{ result: "FAILURE" }, "failed"],
    [{ result: "failure" }, "failed"],
    [{ result: "ABORTED", passed: false }, "aborted"],
    [{ result: "aborted", passed: false }, "aborted"],
    [{ result: "error", passed: false }, "error"],
    [{ timestamp: 1, passed: true }, "passed"],
    [{ timestamp: 1, passed: false }, "failed"],
    [{ result: "UNSTABLE" }, "failed"],
    [{ result: "PENDING", passed: false }, null],
    [{}, null],
  ])("of %j is %s", async (finished, result) => {
    expect((await runOf({ finished })).result).toBe(result);
  });

  it.each([
    [{ state: "error" }, "FAILURE", "error"],
    [{ state: "aborted" }, "FAILURE", "aborted"],
    [{ state: "failure" }, "SUCCESS", "failed"],
    [{ state: "pending" }, "SUCCESS", "passed"],
    [{ state: "pending" }, undefined, null],
    [{ state: "aborted" }, undefined, "aborted"],
    [{ state: "aborted", completionTime: "2026-01-01T00:00:00Z" }, undefined, "aborted"],
  ])("of a job in %j whose pod says %s is %s", async (status, result, expected) => {
    expect((await runOf({ prowjob: { status }, ...(result && { finished: { result } }) })).result).toBe(expected);
  });
});

describe("what was tested", () => {
  const pulls = [
    { number: 7, sha: HEAD },
    { number: 8, sha: OTHER },
  ];
  it.each([
    [
      "a periodic with no commit",
      "logs/job/1",
      { started: { repos: { "org/repo": "main" }, "repo-commit": "main" }, finished: { revision: "main" } },
      { type: "periodic", branch: "main", commit: null },
    ],
    [
      "a periodic with an auxiliary repo",
      "logs/job/1",
      {
        started: { "repo-version": OTHER },
        prowjob: {
          spec: {
            type: "periodic",
            extra_refs: [{ org: "org", repo: "tools", auxiliary: true }, refs({ base_sha: "" })],
          },
        },
      },
      { repo: "org/repo", commit: OTHER },
    ],
    [
      "a periodic with several repos",
      "logs/ci-widget-e2e/1",
      { started: { repos: { "org/tools": "master", "org/widget": "release-1" }, "repo-commit": OTHER } },
      { repo: "org/widget", branch: "release-1", commit: null },
    ],
    [
      "a periodic with several repos, one of them pinned",
      "logs/ci-widget-e2e/1",
      { started: { repos: { "org/tools": "master", "org/widget": `main:${BASE}` }, "repo-commit": OTHER } },
      { repo: "org/widget", commit: BASE },
    ],
    [
      "a periodic whose first repo is a helper",
      "logs/ci-repo-e2e/1",
      {
        started: { repos: { "org/tools": "master", "org/repo": "main" }, "repo-commit": OTHER },
        prowjob: { spec: { type: "periodic", extra_refs: [{ org: "org", repo: "tools" }, refs({ base_sha: "" })] } },
      },
      { repo: "org/tools", commit: OTHER },
    ],
    [
      "a postsubmit",
      "logs/job/1",
      { prowjob: { spec: { type: "postsubmit", refs: refs() } } },
      { type: "postsubmit", commit: BASE, pull: null },
    ],
    [
      "a postsubmit with no prowjob.json",
      "logs/job/1",
      { started: { repos: { "org/repo": `main:${BASE}` } }, finished: { revision: BASE } },
      { type: "postsubmit", commit: BASE },
    ],
    [
      "a presubmit with an extra repo",
      PULL,
      {
        started: {
          pull: "7",
          repos: { "a/job": "master", "org/repo": `main:${BASE},7:${HEAD}:refs/pull/7/head` },
          "repo-commit": MERGE,
        },
      },
      { repo: "org/repo", branch: "main", pull: 7, commit: BASE, head: HEAD },
    ],
    [
      "a presubmit with no started.json",
      PULL,
      { finished: { revision: HEAD } },
      { type: "presubmit", repo: "org/repo", pull: 7, commit: null, head: HEAD },
    ],
    [
      "a presubmit of the old runner",
      "pr-logs/pull/7/job/1",
      { started: { pull: `master:${BASE},7:${HEAD}`, repos: { "k8s.io/kubernetes": `master:${BASE},7:${HEAD}` } } },
      { repo: "kubernetes/kubernetes", branch: "master", pull: 7, commit: BASE, head: HEAD },
    ],
    [
      "a batch",
      "pr-logs/pull/batch/job/1",
      {
        prowjob: { spec: { type: "batch", refs: refs({ pulls }) } },
        started: { pull: "7" },
        finished: { revision: HEAD },
      },
      { type: "presubmit", pull: null, batch: [7, 8], commit: BASE, head: null },
    ],
    [
      "a batch with no prowjob.json",
      "pr-logs/pull/batch/job/1",
      { started: { pull: "7", repos: { "org/repo": `main:${BASE},7:${HEAD},8:${OTHER}` } } },
      { pull: null, batch: [7, 8], commit: BASE },
    ],
  ])("by %s", async (_, location, files, expected) => {
    expect(await runOf(files, location)).toMatchObject(expected);
  });

  it.each([
    ["false", true],
    ["true", false],
    [undefined, null],
  ])("is-optional %s means required %s", async (label, required) => {
    const prowjob = { metadata: { labels: { "prow.k8s.io/is-optional": label } } };
    expect((await runOf({ prowjob }, PULL)).required).toBe(required);
  });
});

describe("how a run failed", () => {
  const clone = (output) => [
    { refs: {} },
    { refs: refs(), failed: true, commands: [{ command: "git", output, error: "exit status 1" }] },
  ];
  const notice = '{"component":"entrypoint","msg":"Process did not finish before 2h0m0s timeout"}\n';
  const lasting = (seconds) => ({
    started: { timestamp: 1000 },
    finished: { timestamp: 1000 + seconds, result: "FAILURE" },
    prowjob: { spec: { decoration_config: { timeout: "1h30m0s" } } },
  });
  const tests = [{ status: "failed" }];

  async function failureOf({ files = {}, log = "", tests = [], reports = [] }) {
    const all = { finished: { result: "FAILURE" }, ...files };
    const run = { ...(await runOf(all)), tests, reports };
    return howItFailed(run, await parsed(all), await readBuildLog(fileOf("build-log.txt", gzipSync(log))));
  }

  it.each([
    ["failed tests", { tests }, "tests", null],
    [
      "a timeout in the log",
      { log: notice + "cleaning up\n".repeat(20_000) },
      "timeout",
      /^The job timed out\ncleaning up\n/,
    ],
    ["a timeout that interrupts tests", { log: notice, tests }, "timeout", null],
    ["a timeout by duration", { files: lasting(5400) }, "timeout", /^The job timed out$/],
    ["a failure just short of the timeout", { files: lasting(5399), tests }, "tests", null],
    [
      "a failed clone",
      { files: { "clone-records": clone("Could not resolve host") } },
      "clone",
      /^Cloning.*resolve host/s,
    ],
    [
      "a merge conflict",
      { files: { "clone-records": clone("CONFLICT (content): in go.mod") } },
      "clone",
      /merge conflict.*go\.mod/s,
    ],
    [
      "a failure outside any test",
      { log: "\u001b[31mmake: Error 2\n", tests: [{ status: "flaky" }] },
      "outside",
      /^make: Error 2$/,
    ],
    ["an evicted pod", { files: { podinfo: { pod: { status: { reason: "Evicted" } } } } }, "outside", /evicted/],
    ["a broken report, which may hide a failed test", { reports: [{ problem: "is empty" }] }, null, /^$/],
    ["a green run with a failing case", { files: { finished: { result: "SUCCESS" } }, tests }, null, null],
  ])("tells %s", async (_, run, failureKind, text) => {
    expect(await failureOf(run)).toEqual({ failureKind, failureText: text && expect.stringMatching(text) });
  });
});

describe("a Prow JSON file", () => {
  const read = (content) => readProwJson("finished.json", fileOf("finished.json", content));

  it("may be gzipped, and a strange field costs no other", async () => {
    const { content } = await read(gzipSync('{"result":"SUCCESS","timestamp":1e30,"metadata":[],"revision":{}}'));
    expect(content).toEqual({ result: "SUCCESS" });
  });

  it.each([
    ["", "is empty"],
    ['{"result":', "is not valid JSON"],
    ["[]", "is not what Prow writes"],
  ])("holding %j %s", async (content, why) => {
    expect(await read(content)).toEqual({ warning: expect.stringContaining(`finished.json ${why}.`) });
  });
});

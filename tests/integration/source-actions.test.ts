import { describe, expect, test, vi } from "vitest";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { runRound } from "@/ingest/work/rounds";
import { loadConfig } from "@/lib/config";
import { findPrivateJobs, findPrivateSources } from "@/lib/db/published";
import { startActions } from "../support/actions-stand-in";
import { callApi, getJson, uploadForm } from "../support/api";
import { junitOf, zipOf } from "../support/ci-server";
import { temporaryFolder } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { sha } from "../support/github-stand-in";
import { prowBucket } from "../support/prow-bucket";
import { hoursAgo, inBrief, pulledFixture } from "../support/pulled-fixture";
import { checkAnswers } from "../support/github-description";

const REPO = "acme/widget";
const start = async () => pulledFixture(await startActions(REPO));
const failing = (name, more = {}) => ({ name, conclusion: "failure", log: "Error: the port 8080 is in use", ...more });
const report = (tests) => zipOf({ "out/results.xml": junitOf(tests), "out/coverage.xml": "<coverage/>" });
const briefs = async () => (await storedRuns()).map(inBrief);
const messages = async () => (await storedRuns()).flatMap(({ failures }) => failures.map(({ message }) => message));
const addMany = (ci, count, jobsOf = () => [{ name: "test" }]) =>
  Array.from({ length: count }, (_, index) => ci.addRun({ at: hoursAgo(2 + index), jobs: jobsOf(index) }));

describe("what is a run", () => {
  test.each([false, true])(
    "a re-run keeps the failure, and untouched jobs count once (only the last listed: %s)",
    async (isBuggy) => {
      const { ci, sync } = await start();
      ci.state.listsOnlyLastAttempt = isBuggy;
      const run = ci.addRun({ at: hoursAgo(9), jobs: [{ name: "test (ubuntu, 20)" }, failing("test (macos, 20)")] });
      ci.rerun(run, hoursAgo(8), [{ name: "test (macos, 20)" }]);
      expect(await sync()).toMatchObject({ complete: true, added: 3, warnings: [] });
      expect(await briefs()).toEqual([
        "test | ubuntu 20 | passed",
        "test | macos 20 | outside",
        "test | macos 20 | passed",
      ]);
      expect((await storedRuns())[1]).toMatchObject({
        url: `https://github.com/acme/widget/actions/runs/${run.id}/job/${run.jobs[1].id}`,
        rerunCommand: `gh run rerun ${run.id} --failed --repo acme/widget`,
      });
    },
  );

  test("a timeout fails, a cancellation does not, and a job that never ran is none", async () => {
    const { ci, sync } = await start();
    const notes = ["The job has exceeded the maximum execution time of 5m0s"];
    const jobs = [
      { name: "a", conclusion: "cancelled", notes, log: "waiting for the cluster" },
      { name: "b", conclusion: "cancelled", notes: ['The strategy configuration was canceled because "a" failed'] },
      { name: "c", conclusion: "cancelled", neverStarted: true },
      { name: "d", conclusion: "skipped" },
      failing("e", { log: "##[error]The action 'Test' has timed out after 4 minutes." }),
    ];
    ci.addRun({ at: hoursAgo(3), jobs });
    ci.addRun({ at: hoursAgo(3), event: "issue_comment", jobs: [{ name: "f" }] });
    ci.addRun({ at: hoursAgo(3), workflow: "flakeproof", jobs: [{ name: "dashboard" }] });
    await sync();
    expect(await briefs()).toEqual(["a | timeout", "b | aborted", "e | timeout"]);
  });

  test("each event says what was tested", async () => {
    const { ci, sync } = await start();
    const opened = (hours) => new Date(hoursAgo(hours)).toISOString();
    ci.github.pulls.set(1, { headBranch: "fix", fork: "ann/widget", openedAt: opened(90), closedAt: opened(80) });
    ci.github.pulls.set(2, { headBranch: "fix", fork: "ann/widget", openedAt: opened(50), base: "release-1" });
    ci.github.pulls.set(3, { headBranch: "fix", fork: "bob/widget", openedAt: opened(95) });
    ci.github.pulls.set(4, { headBranch: "topic", openedAt: opened(95) });
    ci.github.pulls.set(5, { headBranch: "develop", openedAt: opened(95) });
    ci.state.protectedBranches.push("develop");
    ci.github.pulls.set(6, { headBranch: "release-1", openedAt: opened(45) });
    ci.github.pulls.set(7, { headBranch: "stacked", base: "topic", openedAt: opened(40) });
    const [commit, base] = [sha("tested"), sha("base")];
    const cases = [
      [{ event: "schedule" }, ["periodic", "main", null, commit, null]],
      [{ event: "push" }, ["postsubmit", "main", null, commit, null]],
      [{ event: "push", branch: "develop" }, ["postsubmit", "develop", null, commit, null]],
      [{ event: "push", branch: "release-1" }, ["postsubmit", "release-1", null, commit, null]],
      [{ event: "push", branch: "topic" }, ["presubmit", "main", 4, null, commit]],
      [{ event: "pull_request", branch: "topic" }, ["presubmit", "main", 4, null, commit]],
      [
        { event: "pull_request", branch: "fix", headRepo: "ann/widget", at: hoursAgo(85) },
        ["presubmit", "main", 1, null, commit],
      ],
      [{ event: "pull_request", branch: "fix", headRepo: "ann/widget" }, ["presubmit", "release-1", 2, null, commit]],
      [{ event: "pull_request", branch: "main", headRepo: "eve/widget" }, ["presubmit", null, null, null, commit]],
      [
        { event: "merge_group", branch: `gh-readonly-queue/release/1/pr-4-${base}` },
        ["presubmit", "release/1", 4, base, commit],
      ],
    ];
    for (const [fields] of cases) ci.addRun({ at: hoursAgo(5), commit, jobs: [{ name: "test" }], ...fields });
    await sync();
    const tested = (await storedRuns()).map(({ type, branch, pull, commit, head }) => [
      type,
      branch,
      pull,
      commit,
      head,
    ]);
    expect(tested).toEqual(cases.map(([, expected]) => expected));
  });

  test("namesakes in two workflows are two jobs", async () => {
    const { ci, sync } = await start();
    ci.addRun({ at: hoursAgo(5), jobs: [{ name: "test" }] });
    await sync();
    ci.addRun({ at: hoursAgo(4), workflow: "nightly", jobs: [{ name: "test" }] });
    await sync();
    expect(await briefs()).toEqual(["test | passed", "test (nightly) | passed"]);
  });
});

describe("why it failed", () => {
  test("the failed step's output is kept, without other steps, times or markers, or else its annotations", async () => {
    const { ci, sync } = await start();
    const jobs = [
      failing("a", { log: "##[group]Suite\n\x1b[31mnot ok 1\x1b[0m\n##[endgroup]\n##[error]the port is in use" }),
      failing("b", { log: null, notes: ["The runner lost communication with the server."] }),
      failing("c", { log: "" }),
    ];
    ci.addRun({ at: hoursAgo(3), jobs });
    await sync();
    expect(await messages()).toEqual([
      "Suite\nnot ok 1\nError: the port is in use",
      "Error: The runner lost communication with the server.",
      'The step "Test" failed',
    ]);
  });

  test("an artifact's tests go to its own job, or to none", async () => {
    const { ci, sync } = await start();
    const jobs = [
      { name: "test (3.1)", artifacts: { "junit-py3.1": report({ one: true }) } },
      failing("test (3.10)", { artifacts: { "junit-py3.10": report({ one: "boom" }) } }),
      failing("e2e", { minutes: 9, artifacts: { "test-results.xml": Buffer.from(junitOf({ two: "bang" })) } }),
      failing("x", { minutes: 20, artifacts: { reports: report({ three: "whose?" }) } }),
      failing("y", { minutes: 20, artifacts: { "junit-y": report({ four: "cut" }).subarray(0, 60) } }),
      { name: "gather", minutes: 30, artifacts: { "all-results": report({ one: "boom" }) } },
    ];
    ci.addRun({ at: hoursAgo(3), jobs });
    await sync();
    const runs = await storedRuns();
    expect(runs.map(({ tests }) => tests.map(({ name, status }) => `${name} ${status}`).join())).toEqual([
      ...["two failed", "", "one passed", "one failed", "", ""],
    ]);
    expect(runs.at(-1).warnings).toEqual([
      expect.stringMatching(/junit-y is a damaged zip/),
      expect.stringMatching(/reports may be another job's/),
    ]);
  });

  test("tests that a re-run or expiry erases are kept, even by a full sync", async () => {
    const { ci, sync } = await start();
    const run = ci.addRun({
      at: hoursAgo(500),
      jobs: [failing("test", { artifacts: { junit: report({ one: "boom" }) } })],
    });
    addMany(ci, 120, () => [{ name: "lint" }]);
    await sync();
    ci.rerun(run, hoursAgo(1), [{ name: "test", artifacts: { junit: report({ one: true }) } }], {
      erasesArtifacts: true,
    });
    expect(await sync()).toMatchObject({ added: 1, updated: 0 });
    await sync({ full: true });
    expect(await messages()).toEqual(["boom"]);
  });

  test("an artifact over the limit is refused by name, and not fetched", async () => {
    const { ci, sync } = await start();
    ci.addRun({ at: hoursAgo(3), jobs: [failing("test", { artifacts: { junit: report({ one: "boom" }) } })] });
    ci.state.artifacts[0].size = 2 ** 30;
    expect((await sync()).warnings).toEqual([expect.stringContaining("junit is over the limit of 256 MiB")]);
    expect(ci.requests.filter(({ path }) => path.endsWith("/zip"))).toEqual([]);
  });
});

describe("requests", () => {
  test("past GitHub's 1,000 results every run is found, and an idle sync takes four requests", async () => {
    const { ci, sync } = await start();
    // Comments fill the listing at no further cost, and 150 of them share one second.
    for (let index = 0; index < 1250; index++)
      ci.addRun({
        at: hoursAgo(2 + Math.max(150, index) / 4),
        event: index % 50 ? "issue_comment" : "push",
        jobs: [{ name: "test" }],
      });
    expect(await sync()).toMatchObject({ complete: true, added: 25 });
    expect(await sync()).toMatchObject({ complete: true, added: 0, jobs: 1 });
    expect(ci.requests).toHaveLength(4);
  });

  test("a sync that runs out has the newest and the failed runs, leaves a share, and is taken up again", async () => {
    const { ci, sync } = await start();
    const runs = addMany(ci, 90, (index) => [index === 80 ? failing("test") : { name: "test" }]);
    ci.quota.limit = 80;
    const first = await sync();
    expect(first).toMatchObject({ complete: false, paused: true, errors: [expect.stringContaining("rate limit")] });
    expect(ci.quota.used).toBeLessThan(50);
    const stored = (await storedRuns()).map(({ buildId }) => Number(buildId));
    expect(stored).toEqual(expect.arrayContaining([...runs.slice(0, 14), runs[80]].map(({ jobs }) => jobs[0].id)));
    Object.assign(ci.quota, { limit: 5000, used: 0 });
    expect(await sync()).toMatchObject({ complete: true, added: 90 - first.added });
    expect(ci.requests.length).toBeLessThan(90 - first.added + 8);
  });

  test("without a token it takes what is public, an hour at a time, and a token then adds the logs", async () => {
    const { ci, sync } = await start();
    addMany(ci, 130, (index) => [index === 0 ? failing("test") : { name: "test" }]);
    vi.stubEnv("GITHUB_TOKEN", "");
    let hours = 2;
    expect((await sync()).warnings).toEqual([expect.stringContaining("Without GITHUB_TOKEN")]);
    for (ci.quota.anonymousUsed = 0; !(await sync()).complete && hours < 9; ci.quota.anonymousUsed = 0) hours++;
    // Three quarters of 60 requests an hour.
    expect(hours).toBeOneOf([3, 4]);
    expect([(await storedRuns()).length, await messages()]).toEqual([130, ['The step "Test" failed']]);
    vi.stubEnv("GITHUB_TOKEN", "personal");
    expect(await sync()).toMatchObject({ complete: true, updated: 1 });
    expect(await messages()).toEqual(["Error: the port 8080 is in use"]);
  });

  test("a running job gets its result, a wider `since` brings older runs, and forgotten ones come back", async () => {
    const { ci, sync } = await start();
    const run = ci.addRun({ at: hoursAgo(1), jobs: [{ name: "test", conclusion: null }] });
    ci.addRun({ at: hoursAgo(24 * 60), jobs: [{ name: "test" }] });
    await sync({ since: "7d" });
    expect(await briefs()).toEqual(["test | running"]);
    run.jobs[0].conclusion = "success";
    expect(await sync()).toMatchObject({ added: 1, updated: 1 });
    await forgetRuns({ job: "test", build: String(run.jobs[0].id) }, loadConfig());
    expect(await sync()).toMatchObject({ added: 1, unchanged: 1 });
  });

  test.each([
    {
      name: "a listing that fails",
      fault: { when: /\/jobs\?/, status: 502 },
      says: /1 pipeline .* could not be read.*HTTP 502/,
    },
    { name: "a listing that is a gateway's page", fault: { when: /\/runs\?/, body: "<html>" }, says: /not JSON/ },
    { name: "a log that hangs", fault: { when: /logs/, hangs: true }, says: /was not stored.*sent less than/ },
    { name: "a log that is cut", onBlobs: true, fault: { when: /logs/, cut: true }, says: /was not stored/ },
    { name: "a link that has lapsed", onBlobs: true, fault: { when: /logs/, status: 403 }, says: /was not stored/ },
    {
      name: "a secondary limit",
      fault: { when: /logs/, status: 403, headers: { "retry-after": 60 } },
      says: /rate limit/,
    },
    {
      name: "a bad token",
      fault: { when: /./, status: 401, json: { message: "Bad credentials" } },
      says: /Bad credentials.*GITHUB_TOKEN/,
    },
  ])("$name stores nothing partial, and the next sync mends it", async ({ fault, onBlobs, says }) => {
    const { ci, sync } = await start();
    ci.addRun({ at: hoursAgo(3), jobs: [failing("test")] });
    const { faults } = onBlobs ? ci.blobs : ci;
    faults.push({ ...fault, times: Infinity });
    const http = fault.hangs && { idleTimeout: 500 };
    expect(await sync({ http })).toMatchObject({ complete: false, added: 0, errors: [expect.stringMatching(says)] });
    faults.length = 0;
    expect(await sync()).toMatchObject({ complete: true, added: 1 });
    expect(await messages()).toEqual(["Error: the port 8080 is in use"]);
  });

  test("the token follows no redirect, and a private repo counts as private", async () => {
    const { ci, sync } = await start();
    ci.addRun({ at: hoursAgo(3), jobs: [failing("test", { artifacts: { junit: report({ one: true }) } })] });
    await sync();
    expect(ci.blobs.requests.map(({ token }) => token)).toEqual([undefined, undefined]);
    expect(await findPrivateSources()).toEqual([]);
    ci.state.isPrivate = true;
    await sync();
    expect([await findPrivateSources(), await findPrivateJobs(loadConfig())]).toEqual([
      [ci.link],
      [{ name: "test", isUploaded: false }],
    ]);
  });

  test("doctor reads one run, stores nothing, and names a missing token", async () => {
    const { ci, doctor } = await start();
    ci.addRun({ at: hoursAgo(3), jobs: [failing("test", { artifacts: { junit: report({ one: "boom" }) } })] });
    expect(await doctor()).toMatchObject({
      token: "ok: It is accepted.",
      "one run": expect.stringMatching(/^ok.*failed, with 1 test/),
    });
    expect(await storedRuns()).toEqual([]);
    ci.state.isPrivate = true;
    vi.stubEnv("GITHUB_TOKEN", "");
    expect((await doctor()).project).toMatch(/^failed.*404.*If it is private, set GITHUB_TOKEN/);
  });

  test("the stand-in's answers are as GitHub's OpenAPI description has them", async () => {
    const { ci, sync } = await start();
    ci.github.pulls.set(1, { headBranch: "fix", fork: "ann/widget" });
    const jobs = [failing("a", { log: null, artifacts: { junit: report({}) } }), { name: "b", conclusion: null }];
    ci.rerun(
      ci.addRun({ at: hoursAgo(3), event: "pull_request", branch: "fix", headRepo: "ann/widget", jobs }),
      hoursAgo(2),
      [],
    );
    ci.addRun({ at: hoursAgo(3), jobs: [{ name: "b" }] });
    ci.state.listsOnlyLastAttempt = true;
    await sync();
    const answered = ci.requests.filter(({ status }) => status === 200);
    const checked = checkAnswers(
      answered.map(({ path, json }) => ({ path, answer: json })),
      REPO,
    );
    expect(checked.size).toBe(8);
  });
});

test("a repo with Prow too is one dashboard, whose comment gives each system's way to rerun", async () => {
  const { ci, sync } = await start();
  const [head, log] = [sha("head"), "Error: the port 8080 is in use"];
  ci.github.pulls.set(7, { headBranch: "topic", head });
  for (const hours of [30, 20, 10])
    ci.rerun(ci.addRun({ at: hoursAgo(hours), jobs: [failing("test")] }), hoursAgo(hours - 1), [{ name: "test" }]);
  const { id } = ci.addRun({
    at: hoursAgo(2),
    event: "pull_request",
    branch: "topic",
    commit: head,
    jobs: [failing("test")],
  });
  const bucket = prowBucket(temporaryFolder(), "ci");
  const started = { timestamp: hoursAgo(3) / 1000, repos: { [REPO]: `main:${sha("base")},7:${head}` } };
  const files = { "started.json": started, "build-log.txt": log };
  bucket.addRun({
    job: "pull-widget-e2e",
    under: "pr-logs/pull/acme_widget/7",
    at: hoursAgo(3),
    result: "FAILURE",
    files,
  });
  const config = { comments: [REPO], sources: [{ url: bucket.folder }] };
  expect(await runRound(() => sync({ config }))).toMatchObject({ complete: true, jobs: 2 });
  const { jobs } = await getJson(`/pulls/${REPO}/7`);
  expect(Object.fromEntries(jobs.map(({ job, rerunCommand }) => [job, rerunCommand.split(" ")[0]]))).toEqual({
    test: "gh",
    "pull-widget-e2e": "/retest",
  });
  expect(ci.github.comments).toMatchObject([
    { issue: 7, body: expect.stringContaining(`gh run rerun ${id} --failed`) },
  ]);
});

describe("a run that is uploaded too", () => {
  async function upload(run, fields, files = {}, log) {
    vi.stubEnv("FLAKEPROOF_TOKEN", "sesame");
    const url = `https://github.com/${REPO}/actions/runs/${run.id}`;
    const body = uploadForm({ job: "test", workflow: "ci", result: "failed", repo: REPO, url, ...fields }, files);
    if (log) body.append("log", new Blob([log]), "build.log");
    const response = await callApi("/runs", { method: "POST", headers: { authorization: "Bearer sesame" }, body });
    expect(response.ok).toBe(true);
  }

  test.each(["before", "after"])("%s the sync is stored once, with the upload's tests", async (order) => {
    const { ci, sync } = await start();
    const run = ci.addRun({ at: hoursAgo(3), jobs: [failing("Test (macos)"), { name: "Test (ubuntu)" }] });
    if (order === "after") await sync();
    const send = () =>
      upload(run, { build: `${run.id}-abc123`, label: "os=macos" }, { "junit.xml": junitOf({ one: "boom" }) });
    await send();
    await sync();
    await send();
    await sync({ full: true });
    expect([await briefs(), await messages()]).toEqual([["Test | macos | tests", "Test | ubuntu | passed"], ["boom"]]);
    expect((await getJson("/jobs")).items.map(({ name }) => name)).toEqual(["Test"]);
    expect(await findPrivateJobs(loadConfig())).toEqual([{ name: "Test", isUploaded: true }]);
  });

  test("a merge queue's label does not pass for a leg's value", async () => {
    const { ci, sync } = await start();
    const branch = "gh-readonly-queue/main/pr-4-abc123";
    const jobs = [{ name: "test (true)" }, { name: "test (false)", conclusion: "failure" }];
    const run = ci.addRun({ at: hoursAgo(3), event: "merge_group", branch, jobs });
    await upload(run, { build: `${run.id}-abc123`, label: ["merge_queue=true", "race=false"] });
    await sync();
    const { items } = await getJson("/jobs/test/runs");
    expect(items.map(({ labels }) => labels.matrix1).sort()).toEqual(["false", "true"]);
  });

  test("an upload that adds up a matrix's legs stands for them all", async () => {
    const { ci, sync } = await start();
    const run = ci.addRun({ at: hoursAgo(3), jobs: [failing("test (1)"), { name: "test (2)" }] });
    await upload(run, { build: run.id }, { "junit.xml": junitOf({ one: "boom" }) });
    await sync();
    expect(await briefs()).toEqual(["test | tests"]);
  });

  test("a log explains a failure with no failed test, whatever shards follow", async () => {
    await start();
    await upload({ id: 1 }, { build: "1", result: "passed" }, {}, "Error: harmless");
    await upload({ id: 1 }, { build: "1" }, {}, "building\nError: the disk is full\n");
    await upload({ id: 1 }, { build: "1", result: "passed" }, { "junit.xml": junitOf({ one: true }) });
    expect(await storedRuns()).toMatchObject([
      { reports: [{ path: "junit.xml" }], failures: [{ message: "building\nError: the disk is full" }] },
    ]);
  });
});

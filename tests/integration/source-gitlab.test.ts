import { writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { loadConfig } from "@/lib/config";
import { findPrivateJobs } from "@/lib/db/published";
import { getJson } from "../support/api";
import { junitOf } from "../support/ci-server";
import { flakeproof } from "../support/cli";
import { temporaryFolder } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { sha } from "../support/github-stand-in";
import { startGitLab } from "../support/gitlab-stand-in";
import { hoursAgo, inBrief, pulledFixture } from "../support/pulled-fixture";

const start = async () => pulledFixture(await startGitLab("acme/infra/widget"));
const failing = (name, more = {}) => ({ name, status: "failed", log: "Error: the port 8080 is in use", ...more });
const briefs = async () => (await storedRuns()).map(inBrief);
const messages = async () => (await storedRuns()).flatMap(({ failures }) => failures.map(({ message }) => message));

test("each status and reason has its outcome, and a job that never ran is none", async () => {
  const { ci, sync } = await start();
  const jobs = [
    failing("a", { allowFailure: true }),
    failing("b", { reason: "job_execution_timeout", log: "waiting" }),
    failing("c", { reason: "runner_system_failure" }),
    { name: "d", status: "canceled" },
    failing("e", { reason: "stuck_or_timeout_failure", neverStarted: true }),
    { name: "f", status: "manual" },
    { name: "g", status: "running" },
  ];
  ci.addPipeline({ at: hoursAgo(3), jobs });
  expect(await sync()).toMatchObject({ complete: true, warnings: [] });
  expect(await briefs()).toEqual(["a | outside", "b | timeout", "c | error", "d | aborted", "g | running"]);
  expect((await storedRuns()).map(({ required }) => required)).toEqual([false, true, true, true, true]);
  expect(await messages()).toEqual([
    "Error: the port 8080 is in use",
    "The job timed out\nwaiting\nERROR: execution took longer than 1h0m0s seconds",
  ]);
});

test("a retried failure survives, and never gets its retry's tests", async () => {
  const { ci, sync } = await start();
  const seen = ci.addPipeline({ at: hoursAgo(9), jobs: [failing("test: [a, 1]", { tests: { one: "boom" } })] });
  await sync();
  const unseen = ci.addPipeline({ at: hoursAgo(8), jobs: [failing("test: [a, 1]", { tests: { one: "boom" } })] });
  for (const pipeline of [seen, unseen])
    ci.retry(pipeline, hoursAgo(2), [{ name: "test: [a, 1]", tests: { one: true } }]);
  await sync();
  await sync({ full: true });
  expect((await storedRuns()).map((run) => `${inBrief(run)} | ${run.tests.length}`)).toEqual([
    "test | a 1 | tests | 1",
    "test | a 1 | outside | 0",
    "test | a 1 | passed | 1",
    "test | a 1 | passed | 1",
  ]);
});

test("a retried failure has its tests, and the same error, if its archive holds its JUnit", async () => {
  const { ci, sync } = await start();
  const jobs = [failing("test", { tests: { one: "the widget did not start" }, archives: true })];
  ci.retry(ci.addPipeline({ at: hoursAgo(9), jobs }), hoursAgo(8), jobs);
  await sync();
  const [first, second] = (await storedRuns()).map(({ failures, tests }) => [tests[0].testId, failures[0].errorId]);
  expect(first).toEqual(second);
});

test("shards share a report, so only a sole failed one gets its failures", async () => {
  const { ci, sync } = await start();
  const shards = (second) => [
    failing("unit 1/2", { tests: { one: "boom" } }),
    { name: "unit 2/2", tests: { two: true }, ...second },
  ];
  ci.addPipeline({ at: hoursAgo(9), jobs: shards() });
  ci.addPipeline({ at: hoursAgo(8), jobs: shards(failing("unit 2/2")) });
  await sync();
  expect(await briefs()).toEqual([
    "unit | 1/2 | tests",
    "unit | 2/2 | passed",
    "unit | 1/2 | outside",
    "unit | 2/2 | outside",
  ]);
});

test("a child's jobs take labels from their bridge, and a retry in a child alone is seen", async () => {
  const { ci, sync } = await start();
  const config = { variants: [{ job: "^(?<infra>cap\\w), (?<bootstrap>\\w+)" }] };
  const children = { "capo, rke2": [failing("deploy")], "capd, kubeadm": [{ name: "deploy" }] };
  const parent = ci.addPipeline({ at: hoursAgo(30), source: "schedule", children });
  ci.addPipeline({ at: hoursAgo(20), jobs: [{ name: "lint" }] });
  await sync({ config });
  ci.retry(parent.bridges[0].child, hoursAgo(2), [{ name: "deploy" }]);
  expect(await sync({ config })).toMatchObject({ complete: true, added: 1 });
  const capo = { type: "periodic", labels: { infra: "capo", bootstrap: "rke2", trigger: "capo,rke2" } };
  expect((await storedRuns()).slice(0, 3)).toMatchObject([
    { ...capo, result: "failed" },
    { labels: { infra: "capd" } },
    { ...capo, result: "passed" },
  ]);
  await sync({ config });
  expect(ci.requests).toHaveLength(3);
});

test("a merge request's pipelines name its head, and its page says how to rerun", async () => {
  const { ci, sync } = await start();
  const [base, head, merge] = ["base", "head", "merge"].map(sha);
  ci.state.mergeRequests.set(7, { target_branch: "release-1", source_branch: "topic" });
  const add = (ref, fields) =>
    ci.addPipeline({ at: hoursAgo(5), ref, source: "merge_request_event", jobs: [failing("test")], ...fields });
  add("refs/merge-requests/7/head", { commit: head });
  add("refs/merge-requests/7/merge", { commit: merge, parents: [base, head] });
  const last = add("topic", { commit: head, source: "push", at: hoursAgo(4) });
  await sync();
  const own = { type: "presubmit", pull: 7, branch: "release-1", head };
  expect(await storedRuns()).toMatchObject([
    { ...own, commit: null },
    { ...own, commit: base },
    { ...own, commit: null },
  ]);
  const page = await getJson(`/pulls/${encodeURIComponent("acme/infra")}/widget/7`);
  expect(page.jobs[0].rerunCommand).toBe(`glab ci retry ${last.jobs[0].id} --repo ${ci.link}`);
});

test("a red branch that takes merge requests is not ready, though one is open from it", async () => {
  const { ci, sync } = await start();
  ci.state.mergeRequests.set(7, { target_branch: "release-1", source_branch: "topic" });
  ci.state.mergeRequests.set(8, { source_branch: "release-1", created_at: new Date(hoursAgo(6)).toISOString() });
  ci.addPipeline({ at: hoursAgo(7), ref: "release-1", jobs: [{ name: "test" }] });
  ci.addPipeline({ at: hoursAgo(5), ref: "release-1", jobs: [failing("test")] });
  await sync();
  expect(await getJson("/branches/release-1")).toMatchObject({ ready: false, jobs: [{ kind: "failing" }] });
});

test("a merge request keeps its pushes when another is stacked on it", async () => {
  const { ci, sync } = await start();
  ci.state.mergeRequests.set(7, { source_branch: "topic" });
  ci.addPipeline({ at: hoursAgo(7), ref: "topic", commit: sha("first"), jobs: [{ name: "test" }] });
  await sync();
  ci.state.mergeRequests.set(8, { source_branch: "stacked", target_branch: "topic" });
  ci.addPipeline({ at: hoursAgo(5), ref: "topic", commit: sha("second"), jobs: [failing("test")] });
  await sync();
  expect((await getJson(`/pulls/${encodeURIComponent("acme/infra")}/widget/7`)).summary).not.toMatch(/green/);
  expect((await getJson("/board")).failing).toEqual([]);
});

test("a green merge request says that a fork's pipelines are not read", async () => {
  const { ci, sync } = await start();
  ci.state.mergeRequests.set(7, { source_branch: "topic", source_project_id: 1, sha: sha("newer") });
  const ref = "refs/merge-requests/7/head";
  ci.addPipeline({ at: hoursAgo(5), ref, source: "merge_request_event", jobs: [{ name: "test" }] });
  await sync();
  expect((await getJson(`/pulls/${encodeURIComponent("acme/infra")}/widget/7`)).summary).toBe(
    "All green: 1 job passed on the newest revision that ran in this project. Pipelines in a fork are not read.",
  );
});

test("without a token it takes the tests, and asks for no trace", async () => {
  const { ci, sync } = await start();
  vi.stubEnv("GITLAB_TOKEN", "");
  ci.addPipeline({ at: hoursAgo(5), jobs: [failing("a", { tests: { one: "boom" } }), failing("b")] });
  expect(await sync()).toMatchObject({
    complete: true,
    added: 2,
    warnings: [expect.stringContaining("Set GITLAB_TOKEN")],
  });
  expect(ci.requests.filter(({ status }) => status !== 200)).toEqual([]);
  vi.stubEnv("GITLAB_TOKEN", "reader");
  await sync();
  expect(await messages()).toEqual(["boom", "Error: the port 8080 is in use"]);
});

test("a short limit is waited out, and after a long one the next sync goes on", async () => {
  const { ci, sync } = await start();
  for (let index = 0; index < 120; index++) ci.addPipeline({ at: hoursAgo(2 + index), jobs: [{ name: "test" }] });
  ci.faults.push({ when: /pipelines\?/, status: 429, headers: { "retry-after": 1 } });
  ci.state.requestsLeft = 100;
  const first = await sync();
  expect(first).toMatchObject({
    paused: true,
    errors: [expect.stringContaining("GitLab's rate limit is used up for 50")],
  });
  expect(first.added).toBeGreaterThan(25);
  ci.state.requestsLeft = Infinity;
  expect(await sync()).toMatchObject({ complete: true, added: 120 - first.added });
});

test("a GitLab that hangs is left at the time limit, and one that fails is named", async () => {
  const { ci, sync } = await start();
  ci.addPipeline({ at: hoursAgo(5), jobs: [failing("test")] });
  ci.faults.push({ when: /trace/, hangs: true });
  expect(await sync({ timeLimit: 1500 })).toMatchObject({ added: 0, errors: [expect.stringContaining("time limit")] });
  ci.faults.push({ when: /test_report/, status: 500, times: 6 });
  expect(await sync()).toMatchObject({ added: 0, errors: [expect.stringMatching(/was not stored.*HTTP 500/)] });
  expect(await sync()).toMatchObject({ complete: true, added: 1 });
});

test("the token does not follow a redirect, even on its own host", async () => {
  const { ci, sync } = await start();
  ci.addPipeline({ at: hoursAgo(5), jobs: [failing("test")] });
  ci.faults.push({ when: /trace/, status: 302, headers: { location: "/elsewhere" } });
  await sync();
  expect(ci.requests.filter(({ path }) => path === "/elsewhere")).toMatchObject([{ token: undefined }]);
});

test.each([{ visibility: "internal" }, { public_jobs: false }, { builds_access_level: "private" }])(
  "a project with %j counts as private",
  async (settings) => {
    const { ci, sync, doctor } = await start();
    Object.assign(ci.state.project, settings);
    ci.addPipeline({ at: hoursAgo(5), jobs: [{ name: "test" }] });
    await sync();
    expect(await findPrivateJobs(loadConfig())).toEqual([{ name: "test", isUploaded: false }]);
    expect((await doctor()).project).toContain("is private");
  },
);

test("a job that uploads its report and its log is stored once", async () => {
  const { ci, sync } = await start();
  vi.stubEnv("GITLAB_TOKEN", "");
  const { jobs } = ci.addPipeline({ at: hoursAgo(5), jobs: [failing("test: [a]"), failing("lint")] });
  const cwd = temporaryFolder();
  writeFileSync(`${cwd}/junit.xml`, junitOf({ one: true }));
  writeFileSync(`${cwd}/build.log`, "Error: the disk is full\n");
  const upload = ({ id, name }) =>
    flakeproof(["upload", "--log", "build.log", "junit.xml"], {
      cwd,
      env: { CI_JOB_ID: String(id), CI_JOB_NAME: name, CI_JOB_STATUS: "failed", CI_JOB_URL: `${ci.link}/-/jobs/${id}` },
    });
  await Promise.all(jobs.map(upload));
  await sync();
  expect(await briefs()).toEqual(["lint | outside", "test | a | outside"]);
  expect(await messages()).toEqual(["Error: the disk is full", "Error: the disk is full"]);
});

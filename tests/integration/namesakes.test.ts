import { expect, onTestFinished, test, vi } from "vitest";
import { tellNamesakesApart } from "@/ingest/derive/namesakes";
import { runRound } from "@/ingest/work/rounds";
import { toIso } from "@/lib/base/time";
import { database } from "@/lib/db/client";
import { getJson } from "../support/api";
import { flakeproof } from "../support/cli";
import { sha, startGitHub } from "../support/github-stand-in";
import { startGitLab } from "../support/gitlab-stand-in";
import { hoursAgo, pulledFixture } from "../support/pulled-fixture";
import { runAt, storeRuns } from "../support/stored-runs";

const REPO = "acme/widget";
const FAILED = { name: "lab-test", status: "failed", log: "cart.go:1:3: undefined: OldName" };

async function onBoth() {
  const github = await startGitHub(REPO);
  onTestFinished(() => github.close());
  const { ci, sync } = await pulledFixture(await startGitLab(REPO));
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", "personal");
  github.pulls.set(7, { title: "On GitHub", head: sha("head"), openedAt: toIso(hoursAgo(9)) });
  ci.state.mergeRequests.set(7, { source_branch: "topic" });
  const onRequest = (hours) =>
    ci.addPipeline({
      at: hoursAgo(hours),
      ref: "refs/merge-requests/7/head",
      source: "merge_request_event",
      jobs: [FAILED],
    });
  const onPull = { at: hoursAgo(4), repo: REPO, pull: 7, head: sha("head"), origin: "import", synthetic: false };
  return {
    ...{ ci, onRequest, round: () => runRound(() => sync()) },
    runOnGitHub: (more = {}) => storeRuns([runAt("hub-test", 1, { ...onPull, ...more })], { tidy: false }),
    labsOwn: `/pulls/${encodeURIComponent(`${new URL(ci.link).hostname}/acme`)}/widget/7`,
  };
}

const attemptsOf = ({ jobs }) => jobs.map(({ job, attempts }) => [job, attempts.length]);

test("a merge request is not the PR with its number, though it was stored first", async () => {
  const { ci, onRequest, round, runOnGitHub, labsOwn } = await onBoth();
  onRequest(5);
  await round();
  expect(attemptsOf(await getJson(`/pulls/${REPO}/7`))).toEqual([["lab-test", 1]]);
  await runOnGitHub();
  await round();
  onRequest(2);
  await round();
  const [pull, request] = [await getJson(`/pulls/${REPO}/7`), await getJson(labsOwn)];
  expect([pull.title, pull.headline, attemptsOf(pull)]).toEqual(["On GitHub", "All green", [["hub-test", 1]]]);
  expect([request.title, request.url, attemptsOf(request)]).toEqual([
    null,
    `${ci.link}/-/merge_requests/7`,
    [["lab-test", 2]],
  ]);
});

test("the shards that such a project uploads still add up, on its own request", async () => {
  const { ci, onRequest, round, runOnGitHub, labsOwn } = await onBoth();
  onRequest(5);
  await runOnGitHub();
  await round();
  const run = ["--job", "shards", "--build", "1", "--repo", REPO, "--pull", "7", "--url", `${ci.link}/-/pipelines/99`];
  for (const result of ["passed", "failed"])
    expect((await flakeproof(["upload", ...run, "--result", result])).stderr).toBe("");
  expect(attemptsOf(await getJson(labsOwn))).toContainEqual(["shards", 1]);
});

test("a mirror, which has no merge requests, stays one repo with the original", async () => {
  const { ci, round, runOnGitHub } = await onBoth();
  ci.addPipeline({ at: hoursAgo(5), jobs: [FAILED] });
  await runOnGitHub();
  await round();
  expect((await getJson("/jobs/lab-test")).repo).toBe(REPO);
});

test("so does one with a merge request, if it tests the original's commits", async () => {
  const { ci, onRequest, round, runOnGitHub } = await onBoth();
  onRequest(6);
  ci.addPipeline({ at: hoursAgo(5), commit: sha("both"), jobs: [FAILED] });
  await runOnGitHub({ pull: null, head: null, commit: sha("both") });
  await round();
  expect((await getJson("/jobs/lab-test")).repo).toBe(REPO);
});

test("only a command that tells of it renames a project", async () => {
  const { onRequest, round, runOnGitHub } = await onBoth();
  onRequest(5);
  await round();
  await runOnGitHub();
  const { stderr } = await flakeproof(["upload", "--job", "other", "--build", "1", "--result", "passed"]);
  expect(stderr).toContain("the GitLab project is now");
});

test("a project is told apart once its jobs have their source, though no run has come since the last look", async () => {
  const { onRequest, round, runOnGitHub } = await onBoth();
  onRequest(5);
  await round();
  await runOnGitHub();
  const { job } = await database();
  const where = { name: "lab-test" };
  const { source } = await job.findFirst({ where });
  await job.updateMany({ where, data: { source: "https://gitlab.example/elsewhere" } });
  expect(await tellNamesakesApart()).toEqual([]);
  await job.updateMany({ where, data: { source } });
  expect(await tellNamesakesApart()).toEqual([expect.stringContaining("the GitLab project is now")]);
});

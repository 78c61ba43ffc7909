import { expect, onTestFinished, test, vi } from "vitest";
import { runRound } from "@/ingest/work/rounds";
import { toIso } from "@/lib/base/time";
import { startActions } from "../support/actions-stand-in";
import { getJson } from "../support/api";
import { sha, startGitHub } from "../support/github-stand-in";
import { startGitLab } from "../support/gitlab-stand-in";
import { hoursAgo, pulledFixture } from "../support/pulled-fixture";

const REPO = "acme/widget";
const LOG = "Error: the operator never became ready on port 8080";
const daysAgo = (days) => hoursAgo(24 * days);
const jobOf = (letter, name = "test") => (letter === "F" ? { name, conclusion: "failure", log: LOG } : { name });
const isReady = async () => (await getJson("/branches/main")).ready;

async function redOnActions() {
  const { ci, sync } = await pulledFixture(await startActions(REPO));
  const runs = [..."PPPPFPPFFF"].map((letter, index) =>
    ci.addRun({ at: hoursAgo(40 - 3 * index), jobs: [jobOf(letter)] }),
  );
  return { ci, sync, runs };
}

test("a red branch stays red when an older commit's re-run passes, and recovers when its tip's does", async () => {
  const { ci, sync, runs } = await redOnActions();
  ci.rerun(runs[4], hoursAgo(3), [jobOf("P")]);
  await sync();
  expect(await isReady()).toBe(false);
  ci.rerun(runs[9], hoursAgo(2), [jobOf("P")]);
  await sync();
  expect(await isReady()).toBe(true);
});

test("the link of a job finds its run, and suggests its error for an issue", async () => {
  const { ci, sync, runs } = await redOnActions();
  const { id } = runs[9].jobs[0];
  const link = `https://github.com/${REPO}/actions/runs/${runs[9].id}/job/${id}`;
  ci.github.issues.set(1, { title: "Red", body: link, labels: ["kind/flake"], openedAt: toIso(hoursAgo(1)) });
  await runRound(() => sync());
  expect((await getJson(`/search?q=${encodeURIComponent(link)}`)).runs).toMatchObject([{ buildId: String(id) }]);
  expect((await getJson("/errors")).items).toMatchObject([{ issues: [{ number: 1, reason: "run" }] }]);
});

test("a red branch stays red when its job is started by hand on another", async () => {
  const { ci, sync } = await redOnActions();
  ci.addRun({ at: hoursAgo(2), event: "workflow_dispatch", branch: "try-it", jobs: [jobOf("P")] });
  await sync();
  expect((await getJson("/board")).failing).toMatchObject([{ job: "test", branch: "main", streak: 3 }]);
});

test("a leg that always fails is not hidden by another of the same name", async () => {
  const { ci, sync } = await pulledFixture(await startActions(REPO));
  for (const at of [20, 15, 10, 5].map(hoursAgo))
    ci.addRun({ at, jobs: [jobOf("F", "Test on ubuntu"), { ...jobOf("P", "Test on ubuntu"), startedAt: at + 9000 }] });
  await sync();
  expect((await getJson("/board")).failing).toMatchObject([{ labels: { twin: "1" }, streak: 4 }]);
});

test("a failed release is over once a later tag passes, and a branch may be named like one", async () => {
  const { ci, sync } = await pulledFixture(await startActions(REPO));
  ci.state.tags.push("v1.0.1", "cli/v1.0.2");
  for (const [index, branch] of ["v1.0.1", "v2.0.0", "cli/v1.0.2"].entries())
    ci.addRun({ at: hoursAgo(9 - index), event: "push", branch, jobs: [jobOf("FFP"[index])] });
  await sync();
  expect((await getJson("/board")).failing).toMatchObject([{ branch: "v2.0.0" }]);
});

test.each([["FP"], ["PF"]])("a push that passes does not clear a PR whose merge fails: %s", async (letters) => {
  const { ci, sync } = await pulledFixture(await startActions(REPO));
  ci.github.pulls.set(4, { headBranch: "topic", openedAt: toIso(hoursAgo(9)) });
  for (const [index, letter] of [...letters].entries()) {
    const job = letter === "F" ? { ...jobOf("F"), log: "cart.go:1:3: undefined: OldName" } : jobOf("P");
    const event = letter === "F" ? "pull_request" : "push";
    ci.addRun({ at: hoursAgo(5) + 3000 * index, event, branch: "topic", commit: sha("head"), jobs: [job] });
  }
  await sync();
  const { advice, jobs } = await getJson(`/pulls/${REPO}/4`);
  expect([advice, jobs[0].results[0].run.diagnosis.cause]).toEqual(["look", "likely-this-pr"]);
});

test("a required leg is not called optional for another's sake", async () => {
  const { ci, sync } = await pulledFixture(await startGitLab(REPO));
  ci.state.mergeRequests.set(7, { source_branch: "topic" });
  const leg = (name, more) => ({ name: `compat: [${name}]`, status: "failed", log: LOG, ...more });
  const jobs = [leg("stable"), leg("nightly", { allowFailure: true, log: "cart.go:1:3: undefined: OldName" })];
  ci.addPipeline({ at: hoursAgo(5), ref: "refs/merge-requests/7/head", source: "merge_request_event", jobs });
  await sync();
  expect((await getJson(`/pulls/${REPO}/7`)).jobs).toMatchObject([
    { required: true, results: [{ required: true, run: { labels: { matrix1: "stable" } } }, { required: false }] },
  ]);
});

/** On a private GitLab project, an error is in every other pipeline until a fix, and in none of the 20 since. */
async function fixedOnGitLab(more) {
  const github = await startGitHub(REPO);
  onTestFinished(() => github.close());
  const { ci, sync } = await pulledFixture(await startGitLab(REPO));
  vi.stubEnv("GITHUB_API_URL", github.url);
  ci.state.project.visibility = "private";
  const jobsOf = (hasFailed) => [{ name: "test", ...(hasFailed && { status: "failed", log: LOG }) }];
  for (let index = 0; index < 44; index++)
    ci.addPipeline({ at: daysAgo(22.2 - index / 2), commit: sha(`c${index}`), jobs: jobsOf(index < 24 && index % 2) });
  more(ci, jobsOf);
  const fix = {
    id: "fix",
    repo: REPO,
    pull: 2,
    commit: sha("c24"),
    mergedAt: toIso(daysAgo(10.3)),
    error: "never became ready",
  };
  await runRound(() => sync({ config: { changes: [fix] } }));
  return { github, overall: (await getJson("/changes/fix")).overall };
}

test("a retry of a pipeline from before a fix is no return, and GitHub hears nothing of a GitLab project", async () => {
  const { github, overall } = await fixedOnGitLab((ci, jobsOf) =>
    ci.retry(ci.state.pipelines[23], daysAgo(0.1), jobsOf(true)),
  );
  expect(overall).toMatchObject({ answer: "gone", after: { hits: 0, runs: 20 } });
  expect(github.requests.filter(({ path }) => path.includes(REPO))).toEqual([]);
});

test("the head of a merge request from before a fix does not count against it", async () => {
  const { overall } = await fixedOnGitLab((ci, jobsOf) => {
    for (let index = 0; index < 60; index++) {
      const isOlder = [40, 48, 56].includes(index);
      ci.state.mergeRequests.set(100 + index, {});
      ci.addPipeline({
        ...{ at: daysAgo(22.1 - index / 3), source: "merge_request_event", parents: [sha("c2")] },
        ref: `refs/merge-requests/${isOlder ? 101 + (index - 40) / 4 : 100 + index}/head`,
        jobs: jobsOf((index < 35 && index % 2) || isOlder),
      });
    }
  });
  expect(overall).toMatchObject({ answer: "gone", after: { hits: 0 }, branches: [{ state: "gone" }] });
});

import { describe, expect, test } from "vitest";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { loadConfig } from "@/lib/config";
import { database } from "@/lib/db/client";
import { findReadRepos } from "@/lib/db/github/visibility";
import { issueAsText } from "@/lib/render/markdown/issue-draft";
import { notYouInWords } from "@/lib/render/words/onset-words";
import { reportLastPass } from "@/lib/reports/life/last-pass";
import { findOnsetNotes } from "@/lib/reports/life/onset";
import { getJson } from "../support/api";
import { branchFixture, merged } from "../support/branch-fixture";
import { checkAnswers } from "../support/github-description";
import { sha } from "../support/github-stand-in";
import { day, idOf, REPO, shortenTimeouts } from "../support/life-fixture";
import { storeRuns } from "../support/stored-runs";

const ERROR = "[FAILED] the operator is not ready\nIn [It] at: /src/widget/test/e2e/operator.go:52 @ 06/01/26";
const errorNow = (query = "") => getJson(`/errors/${idOf(ERROR)}${query}`);

async function project(config = {}) {
  const fixture = await branchFixture(ERROR, config);
  return { ...fixture, ran: (...series) => storeRuns(fixture.runsOf(...series)) };
}

const CLEAN = "p".repeat(20);
const EARLIER = [[91.1, "a", merged(1)]];

/** #7 breaks every run. It merges just after its own run has failed, and reaches a release two days later. */
async function brokenByAPull(later = []) {
  const fixture = await project();
  const { branch, ran } = fixture;
  branch("main", [
    ...EARLIER,
    [94.8, "b", merged(6)],
    [94.9, "c", { ...merged(7, "Rework @someone's operator"), files: ["test/e2e/operator.go"] }],
    ...later,
  ]);
  branch("release-1", [[96.9, "d", merged(8, "[release-1] Rework", "cherry-pick-7-to-release-1")]]);
  await ran(90, `${CLEAN}ffffffff`);
  await ran(92, `${CLEAN}ff`, { branch: "release-1" });
  await ran(94.6, "p", { job: "pull-e2e", pull: 6, head: sha("head 6") });
  await ran(94.85, "f", { job: "pull-e2e", pull: 7, head: sha("head 7") });
  return fixture;
}

describe("a PR that broke a job", () => {
  test("is named with its reasons, in the story, the draft, a search and to other PRs, and is never told", async () => {
    const { askGitHub, github, context } = await brokenByAPull();
    await askGitHub();
    const error = await errorNow();
    expect(error.onset).toMatchObject({ kind: "pull", headline: "Likely started by #7.", isReturn: false });
    expect(error.onset.suspects).toMatchObject([{ repo: REPO, pull: 7, commit: sha("c"), branch: "main" }]);
    expect(error.onset.suspects[0].reasons).toEqual([
      "It hit 11 of 11 runs with this change, and 0 of 41 runs without.",
      "It hit this PR's own runs before the merge: 1 of 1 run.",
      "It reached release-1 with the cherry-pick, #8.",
      "This change touches the failing file, test/e2e/operator.go.",
    ]);
    expect(error.story.filter(({ kind }) => kind === "cause-merged")).toMatchObject([{ number: 7 }]);
    const draft = issueAsText({ error, kind: "failing", repo: REPO, logs: [], base: undefined });
    expect(draft).toContain("Likely started by #\u200b7");
    expect(draft).not.toContain("someone");

    const found = async (q) => (await getJson(`/search?q=${encodeURIComponent(q)}`)).errors.map(({ match }) => match);
    for (const q of ["#7", `${REPO}#8`, sha("c").slice(0, 8), `https://github.com/${REPO}/commit/${sha("d")}`])
      expect(await found(q), q).toEqual(["suspect"]);
    for (const q of ["#6", "other/repo#7", sha("b")]) expect(await found(q), q).not.toContain("suspect");

    const [note] = await findOnsetNotes(context(), [idOf(ERROR)]);
    expect([notYouInWords(note, 9), notYouInWords(note, 7)]).toEqual([
      "It was likely broken on main by #7, not by you.",
      null,
    ]);
    expect(github.writes()).toEqual([]);
    expect((await askGitHub()).paths).toEqual(["/issues"]);
    expect((await errorNow(`?asOf=${day(94.95)}`)).onset).toMatchObject({ kind: "unknown", suspects: [] });
  });

  test("is confirmed once its revert has ended the error, and not before", async () => {
    const revert = merged(9, 'Revert "Rework"', "revert-7-topic");
    const { askGitHub, ran } = await brokenByAPull([[96.9, "e", revert]]);
    await ran(97, "p");
    await askGitHub();
    expect((await errorNow()).onset.suspects).toMatchObject([{ pull: 7, isConfirmed: false }]);
    await ran(97.25, "pppppp");
    const { onset, story } = await errorNow();
    expect(onset.headline).toBe("It was started by #7: its revert, #9, confirms that.");
    expect(story.map(({ kind }) => kind)).toContain("cause-reverted");
  });

  test("is not named while one of its branches is still to be read", async () => {
    const { askGitHub, github } = await brokenByAPull();
    github.faults.push({ status: 500, when: ({ query }) => query.get("sha") === sha("d") });
    await askGitHub();
    expect((await errorNow()).onset.kind).toBe("unknown");
    await askGitHub();
    expect((await errorNow()).onset.kind).toBe("pull");
  });

  test("has its commits count as its repo's titles, and they are forgotten with the last job", async () => {
    const { askGitHub } = await brokenByAPull();
    await askGitHub();
    expect(await findReadRepos()).toMatchObject([{ repo: REPO, isPublic: true }]);
    await forgetRuns({ job: "*" }, loadConfig());
    expect(await (await database()).branchCommit.count()).toBe(0);
  });
});

test.each([
  { way: "merge", commits: [[94.9, "c", merged(7)]], pull: 7 },
  { way: "squash", commits: [[94.9, "c", { message: "Change 7 (#7)\n\n* one\n* two" }]], pull: 7 },
  { way: "rebase", commits: ["b", "c"].map((name) => [94.9, name, { message: `Part ${name}`, pull: 7 }]), pull: 7 },
  { way: "push of an old commit", commits: [[94.9, "c", { message: "Old work", at: Date.parse(day(3)) }]], pull: null },
  { way: "direct push", commits: [[94.9, "c", { message: "Hot fix" }]], pull: null },
])("a $way is one suspect, from answers that fit GitHub's description", async ({ way, commits, pull }) => {
  const { branch, ran, askGitHub, github } = await project();
  branch("main", [...EARLIER, ...commits]);
  github.pulls.set(7, { title: "Change 7", mergedAt: day(94.9) });
  await ran(90, `${CLEAN}ffff`);
  await askGitHub();
  expect((await errorNow()).onset.suspects).toMatchObject([{ pull, commit: sha("c") }]);
  const requests = github.requests.filter(({ path }) => path.includes("/commits"));
  if (way === "rebase") expect(checkAnswers(requests, REPO).size).toBe(3);
});

test("a long stretch is read page by page, and no further than it is needed", async () => {
  const { branch, ran, askGitHub } = await project();
  const squash = (index) => [1 + index / 10, `c${index}`, { message: `Change (#${index + 1})` }];
  branch(
    "main",
    Array.from({ length: 960 }, (_, index) => squash(index)),
  );
  await ran(90, `${CLEAN}ffff`);
  // The 30 days before day 95, and the day after it, hold some 310 commits.
  expect((await askGitHub()).paths.filter((path) => path === "/commits")).toHaveLength(4);
  expect((await errorNow()).onset.kind).toBe("suspects");
});

test.each([
  { trouble: "fails", fault: { status: 500 } },
  { trouble: "refuses", fault: { status: 403, message: "API rate limit exceeded" } },
  { trouble: "hangs", fault: { hangs: true } },
  { trouble: "knows no such commit", fault: { status: 404 } },
])("when GitHub $trouble, no PR is named or cleared", async ({ fault }) => {
  const { branch, ran, askGitHub, github } = await project();
  shortenTimeouts();
  branch("main", EARLIER);
  await ran(92, `${CLEAN}ffff`);
  github.faults.push({ ...fault, when: ({ path }) => path.endsWith("/commits") });
  await askGitHub();
  const { onset } = await errorNow();
  expect(onset).toMatchObject({ kind: "unknown", chances: null });
  expect(onset.summary).toContain("The same commit passed before, on main");
});

test("what else changed leaves out what always does, and keeps no secret", async () => {
  const { branch, ran, askGitHub, context } = await project();
  branch("main", EARLIER);
  const settings = (index) => ({
    image: index < 20 ? "kubekins:v1" : "kubekins:v2",
    "env DB_PASSWORD": `hunter${index < 20 ? 2 : 3}-x9`,
    "version job-version": `v1.37.0-alpha.${index}`,
  });
  await ran(92, `${CLEAN}ffff`, { settings });
  await askGitHub();
  const changed = [{ name: "image", before: "kubekins:v1", after: "kubekins:v2" }];
  expect((await errorNow()).onset).toMatchObject({ kind: "outside", changed });
  expect(await reportLastPass(context(), "ci-main", "97.5")).toMatchObject({
    run: { buildId: "96.75" },
    merges: [],
    changed,
  });
  const lists = await (await database()).settingList.findMany();
  expect(lists).toHaveLength(2);
  expect(JSON.stringify(lists)).not.toContain("hunter");
});

test("a failed run gives its last pass and the merges since", async () => {
  const { askGitHub, context } = await brokenByAPull();
  const lastPass = () => reportLastPass(context(), "ci-main", "95.5");
  const compareUrl = `https://github.com/${REPO}/compare/${sha("a")}...${sha("c")}`;
  expect(await lastPass()).toMatchObject({ run: { buildId: "94.75" }, merges: null, compareUrl });
  await askGitHub();
  expect((await lastPass()).merges.map(({ pull }) => pull)).toEqual([6, 7]);
  expect(await reportLastPass(context(), "pull-e2e", "94.85")).toBeNull();
});

test("an error that came back is weighed from its return", async () => {
  const { branch, ran, askGitHub, addIssue } = await project();
  branch("main", [...EARLIER, [94.9, "c", merged(7)]]);
  await ran(89, `ffff${CLEAN}ffff`);
  addIssue(2, `https://ci.example/errors/${idOf(ERROR)}`, { closedAt: day(90.5) });
  await askGitHub();
  const { state, onset } = await errorNow();
  expect([state, onset.isReturn, onset.firstHit.buildId]).toEqual(["returned", true, "95"]);
  expect(onset.suspects).toMatchObject([{ pull: 7 }]);
});

test("a matrix's other legs do not count as clean runs, nor as the last pass", async () => {
  const { branch, ran, askGitHub, context } = await project();
  branch("main", [...EARLIER, [94.9, "c", merged(7)]]);
  await ran(89.99, `${CLEAN}pppp`, { labels: { os: "linux" } });
  await ran(90, `${CLEAN}ffff`, { labels: { os: "windows" } });
  await askGitHub();
  expect((await errorNow()).onset.summary).toContain("4 of 4 runs with that change, and 0 of 20 runs without");
  expect((await reportLastPass(context(), "ci-main", "95.5")).run.buildId).toBe("94.75");
});

test("one PR's retests blame nothing else", async () => {
  const { branch, ran, askGitHub } = await project();
  branch("main", EARLIER);
  await ran(92, CLEAN, { job: "pull-e2e", pull: 3, head: sha(3) });
  await ran(97, "ffff", { job: "pull-e2e", pull: 4, head: sha(4) });
  expect((await askGitHub()).paths).not.toContain("/commits");
  expect((await errorNow()).onset.summary).toContain("Only the runs of #4 have had it");
});

import { describe, expect, test, vi } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { writeTransaction } from "@/lib/db/client";
import { findTracker } from "@/lib/db/github/issues";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { sha } from "../support/github-stand-in";
import { day, lifeFixture, triageLink } from "../support/life-fixture";
import { pullFixture, REPO } from "../support/pull-fixture";

const LEADER = "etcd lost its leader during the upgrade";

async function redPulls(token) {
  const fixture = await pullFixture({ token, comments: [REPO] });
  for (const pull of [7, 8, 9]) {
    fixture.github.pulls.set(pull, { head: sha(`head of ${pull}`) });
    fixture.addRun({ pull, ago: pull, error: LEADER });
  }
  await fixture.sync();
  return fixture.github;
}

describe("a token with 1,000 requests an hour", () => {
  test("lookups stop while there is room for comments, and go on once there is more", async () => {
    const { github, addRuns, addIssue, askGitHub } = await lifeFixture({ token: "workflow" });
    await addRuns("pf", { from: 10, error: LEADER });
    for (let number = 1; number <= 20; number++) addIssue(number, triageLink({ text: "its leader" }));
    Object.assign(github.quota, { limit: 1000, remaining: 260 });
    await askGitHub();
    expect(github.quota.remaining).toBe(250);
    github.quota.remaining = 1000;
    await askGitHub();
    expect(github.requests.filter(({ path }) => path.endsWith("/timeline"))).toHaveLength(20);
  });

  test("comments leave the reserve, and the rest are written later", async () => {
    const github = await redPulls("personal");
    await followUp();
    github.comments.length = 0;
    await writeTransaction((db) => db.comment.deleteMany());
    Object.assign(github.quota, { limit: 1000, remaining: 153 });
    expect(await followUp()).toEqual([expect.stringContaining("kept for saving")]);
    expect([github.quota.remaining, github.comments.length]).toEqual([150, 1]);
    github.quota.remaining = 1000;
    expect(await followUp()).toEqual([]);
    expect(github.comments).toHaveLength(3);
  });

  test("a workflow's token tries no comment in another repo, and says so once", async () => {
    const github = await redPulls("workflow");
    Object.assign(github.quota, { limit: 1000, remaining: 1000 });
    vi.stubEnv("GITHUB_REPOSITORY", "acme/dashboard");
    expect(await followUp()).toEqual([expect.stringMatching(/are off.*FLAKEPROOF_GITHUB_TOKEN/)]);
    expect(github.writes()).toEqual([]);
  });
});

test("any other token stops at its first refusal in a repo", async () => {
  const github = await redPulls("workflow");
  expect(await followUp()).toEqual([expect.stringContaining("no other comment")]);
  expect(github.writes()).toEqual(["POST"]);
});

test("a locked PR does not stop the others' comments", async () => {
  const github = await redPulls("personal");
  const message = "Unable to create comment because issue is locked.";
  github.faults.push({ when: ({ method }) => method === "POST", status: 403, message });
  expect(await followUp()).toEqual([expect.stringContaining("locked")]);
  expect(github.comments).toHaveLength(2);
});

test.each([
  { name: "a public repo is read without the token", closed: [], links: { 1: "triage" }, warnings: [] },
  {
    name: "a private one names the list",
    closed: [REPO],
    links: {},
    warnings: [expect.stringContaining("allow list")],
  },
])("behind an IP allow list, $name", async ({ closed, links, warnings }) => {
  const { github, addRuns, addIssue, askGitHub, linksOf } = await lifeFixture({ token: "personal" });
  await addRuns("pf", { from: 10, error: LEADER });
  addIssue(1, triageLink({ text: "its leader" }));
  Object.assign(github.access, { refusesAddress: true, private: closed });
  expect((await askGitHub()).warnings).toEqual(warnings);
  expect(await linksOf(LEADER)).toEqual(links);
  expect(github.requests.filter(({ login }) => login)).toHaveLength(1);
});

describe("a transferred issue", () => {
  const storedIssues = async () => [...(await findTracker()).issues.keys()];

  test("that the config names is stored under its new name, and keeps its error", async () => {
    const errors = [{ name: "Elections", pattern: "leader", issue: `https://github.com/${REPO}/issues/9000` }];
    const { github, addRuns, addIssue, askGitHub } = await lifeFixture({ errors });
    await addRuns("pf", { from: 10, error: LEADER });
    addIssue(12, "Moved", { repo: "acme/other", labels: [] });
    github.transfers.set(9000, 12);
    expect((await askGitHub()).warnings).toEqual([]);
    expect(await storedIssues()).toEqual(["acme/other#12"]);
    expect((await findTracker()).links).toEqual([
      { errorId: errorOf("Elections").id, repo: "acme/other", number: 12, reason: "config" },
    ]);
    expect((await askGitHub()).paths).toEqual(["/issues"]);
  });

  test("that was already stored moves", async () => {
    const { github, addRuns, addIssue, askGitHub } = await lifeFixture();
    await addRuns("pf", { from: 10, error: LEADER });
    const body = triageLink({ text: "its leader" });
    addIssue(9000, body);
    addIssue(12, body, { repo: "acme/other", updatedAt: day(21) });
    github.transfers.set(9000, 12);
    await askGitHub();
    expect(await storedIssues()).toEqual(["acme/other#12"]);
  });
});

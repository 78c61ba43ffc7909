import { describe, expect, test } from "vitest";
import { followUp, lookUpVisibility } from "@/ingest/github/follow-up";
import { currentContext } from "@/lib/config/context";
import { refusePrivate } from "@/server/publish/private";
import { flakeproof } from "../support/cli";
import { sha } from "../support/github-stand-in";
import { day, lifeFixture, triageLink } from "../support/life-fixture";
import { hoursAgo, pullFixture, REPO } from "../support/pull-fixture";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const LEADER = "etcd lost its leader during the upgrade";

async function mayPublish() {
  await lookUpVisibility();
  return refusePrivate(currentContext()).then(
    () => "yes",
    ({ message }) => message,
  );
}

test("a private repo's titles stand in the way of publishing until it is public", async () => {
  const { github, addRuns, addIssue, askGitHub } = await lifeFixture({ token: "personal" });
  await addRuns("pf", { from: 10, error: LEADER });
  addIssue(1, "Inner");
  github.access.private.push(REPO);
  github.faults.push(...[1, 2, 3].map(() => ({ when: ({ path }) => path === `/repos/${REPO}`, status: 502 })));
  await askGitHub();
  expect(await mayPublish()).toMatch(/acme\/widget, and GitHub has not said/);
  expect(await mayPublish()).toMatch(/acme\/widget, which GitHub does not show in public/);
  github.access.private.pop();
  expect(await mayPublish()).toBe("yes");
});

test("a private repo that nothing names any more is dropped", async () => {
  const { github, addRuns, addIssue, askGitHub } = await lifeFixture({ token: "personal", issues: [REPO] });
  await addRuns("pf", { from: 10, error: LEADER, repo: "acme/open" });
  addIssue(1, "Inner");
  github.access.private.push(REPO);
  await askGitHub();
  expect(await mayPublish()).toContain(REPO);
  setConfig({ issues: [] });
  await askGitHub();
  expect(await mayPublish()).toBe("yes");
});

async function mixedPull() {
  const errors = [{ name: "Elections", pattern: "leader", issue: "https://github.com/acme/inner/issues/3" }];
  const fixture = await pullFixture({ comments: [REPO], errors });
  fixture.github.pulls.set(7, { head: sha("head of 7") });
  fixture.github.issues.set(3, { repo: "acme/inner" });
  fixture.github.access.private.push("acme/inner");
  fixture.addRun({ pull: 7, ago: 5, error: LEADER });
  await fixture.sync();
  const run = { at: Date.parse(hoursAgo(4)), repo: REPO, pull: 7, head: sha("head of 7"), synthetic: false };
  await storeRuns([runAt("vault-e2e", 1, { ...run, tests: { opens: "the safe is sealed" } })]);
  return fixture;
}
const PRIVATE = ["vault-e2e", "safe is sealed", "acme/inner"];
const quotedIn = (body) => PRIVATE.filter((text) => body.includes(text));

test("a comment in a public repo leaves out an upload until the config calls it public, and a private issue", async () => {
  const { github, configure } = await mixedPull();
  expect(await followUp()).toEqual([expect.stringMatching(/leaves out acme\/inner and vault-e2e.*publicUploads/)]);
  expect(github.comments[0].body).toMatch(/pull-e2e[^]*is left out/);
  expect(quotedIn(github.comments[0].body)).toEqual([]);
  expect(quotedIn((await flakeproof(["comment", `${REPO}#7`, "--dry-run"])).stdout)).toEqual([]);
  expect(quotedIn((await flakeproof(["comment", `${REPO}#7`, "--dry-run", "--include-private"])).stdout)).toEqual(
    PRIVATE,
  );
  configure({ publicUploads: "vault-*" });
  await followUp();
  expect(github.comments.map(({ body }) => quotedIn(body))).toEqual([["vault-e2e", "safe is sealed"]]);
});

test("a comment in a private repo is whole", async () => {
  const { github } = await mixedPull();
  github.access.private.push(REPO);
  expect(await followUp()).toEqual([]);
  expect(quotedIn(github.comments[0].body)).toEqual(PRIVATE);
});

test("a PR that ran only in a private source gets no comment in a public repo", async () => {
  const { bucket, github, configure, addRun, sync } = await pullFixture();
  configure({ comments: [REPO], sources: [{ url: bucket.folder, private: true }] });
  github.pulls.set(7, { head: sha("head of 7") });
  addRun({ pull: 7, ago: 5, error: LEADER });
  await sync();
  expect(await followUp()).toEqual([expect.stringContaining("leaves out pull-e2e")]);
  expect(github.writes()).toEqual([]);
});

test.each(["upload", "import"])(
  "an error from an %s that comes back in an upload gets no comment on a public issue",
  async (first) => {
    const { github, addRuns, addIssue, askGitHub } = await lifeFixture({
      token: "personal",
      comments: [REPO],
      issues: [REPO],
    });
    await addRuns("pff", { from: 80, error: LEADER, origin: first });
    await addRuns("ff", { from: 97, error: LEADER, origin: "upload", job: "vault-e2e" });
    addIssue(1, triageLink({ text: "its leader" }), { openedAt: day(82), closedAt: day(85) });
    expect((await askGitHub()).warnings).toEqual([expect.stringContaining("vault-e2e")]);
    expect(github.comments).toEqual([]);
  },
);

describe("the comment that an error is gone", () => {
  const CONFIG = { comments: [REPO], issues: [REPO, "acme/inner"] };
  const VAULT = { job: "vault-e2e", origin: "upload" };
  async function gone({ hasPrivate = true } = {}) {
    const fixture = await lifeFixture({ token: "personal", ...CONFIG, ...(!hasPrivate && { issues: [REPO] }) });
    const { github, addRuns, addIssue, askGitHub } = fixture;
    github.access.private.push("acme/inner");
    await addRuns("ffffffppppppp", { from: 86, error: LEADER });
    if (hasPrivate) await addRuns("pppppp", { from: 86, ...VAULT });
    addIssue(1, triageLink({ text: "its leader" }), { openedAt: day(88), closedAt: day(91.5) });
    github.pulls.set(2, { body: "Fixes #1", openedAt: day(90), mergedAt: day(91.5) });
    async function said() {
      await askGitHub();
      return github.comments.find(({ issue }) => issue === 1).body;
    }
    const before = await said();
    expect(before).toContain("**Gone:**");
    return { ...fixture, said, before };
  }

  test("stays word for word when a private job has it again", async () => {
    const { addRuns, said, before } = await gone();
    await addRuns("fff", { from: 97, error: LEADER, ...VAULT });
    expect(await said()).toBe(before);
  });

  test("stays so too if it is older than the private job", async () => {
    const { addRuns, said } = await gone({ hasPrivate: false });
    await addRuns("pp", { from: 95, ...VAULT });
    const before = await said();
    await addRuns("fff", { from: 97, error: LEADER, ...VAULT });
    expect(await said()).toBe(before);
  });

  test("stays word for word when a private project has it, and tries to fix it", async () => {
    const { addRuns, addIssue, said, before } = await gone();
    const repo = "acme/inner";
    await addRuns("fffff", { from: 95, error: LEADER, ...VAULT, job: "inner-e2e", repo });
    addIssue(3, triageLink({ text: "its leader" }), { repo, openedAt: day(96) });
    setConfig({ ...CONFIG, changes: [{ id: "inner-fix", repo, mergedAt: day(96.5), error: "its leader" }] });
    expect(await said()).toBe(before);
  });

  test("follows the public runs, though a private one had it back first", async () => {
    const { addRuns, said } = await gone();
    await addRuns("f", { from: 97, error: LEADER, ...VAULT });
    await said();
    await addRuns("f", { from: 99, error: LEADER });
    expect(await said()).toMatch(/Came back[^]*Seen in ci-e2e-main/);
  });

  test("tells of a private job's relapse in a private repo", async () => {
    const { github, addRuns, said } = await gone();
    github.access.private.push(REPO);
    await addRuns("fff", { from: 97, error: LEADER, ...VAULT });
    expect(await said()).toContain("vault-e2e");
  });
});

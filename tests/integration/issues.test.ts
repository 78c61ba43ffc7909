import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOUR } from "@/lib/base/time";
import { findTracker } from "@/lib/db/github/issues";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { watchedConfig } from "@/lib/answers/watched";
import { reportGitHubKnowledge } from "@/lib/reports/life/github-knowledge";
import { checkAnswers } from "../support/github-description";
import { sha } from "../support/github-stand-in";
import { day, idOf, lifeFixture, REPO, shortenTimeouts, triageLink } from "../support/life-fixture";
import { setConfig } from "../support/stored-runs";
import { setNow } from "../support/sync-fixture";

const LEADER = "etcd lost its leader during the upgrade";
const QUOTA = "the subscription has no cores left";

describe("linking", () => {
  test("each way of pointing at an error links it, suggests it, or does neither", async () => {
    const { addRuns, addIssue, askGitHub, linksOf } = await lifeFixture();
    await addRuns("ppffp", { from: 10, error: LEADER });
    const text = "lost (its|a) leader";
    const cases = [
      ["page", `https://ci.example/errors/${idOf(LEADER)}`],
      ["triage", triageLink({ text })],
      ["triage", triageLink({ text, job: "^ci-e2e", test: "e2e scales", repo: "widget", xjob: "release" })],
      [undefined, triageLink({ text, job: "conformance" })],
      [undefined, triageLink({ text, test: "mounts" })],
      [undefined, triageLink({ text, xtext: "UPGRADE" })],
      [undefined, triageLink({ text, xjob: "main" })],
      [undefined, triageLink({ text, xtest: "scales" })],
      [undefined, triageLink({ text, xrepo: "acme" })],
      [undefined, triageLink({ text: ".*", job: "e2e" })],
      [undefined, triageLink({ text: "(?=lost)(\\w+\\s?)+$" })],
      [undefined, `<!-- such as ${triageLink({ text })} -->`],
      [undefined, triageLink({ text }), { labels: ["kind/bug"] }],
      ["similar-triage", triageLink({ text: "[a-z]+" })],
      ["similar-triage", triageLink({ text }), { openedAt: day(1), closedAt: day(2) }],
      ["test", triageLink({ test: "scales" })],
      ["test", "Failing: scales > up and down", { labels: ["kind/failing-test"] }],
      ["run", "https://prow.k8s.io/view/gs/bucket/logs/ci-e2e-main/12"],
      ["text", `> \`\`\`\n> ${LEADER}\n> \`\`\``],
    ];
    cases.forEach(([, body, more], index) => addIssue(index + 1, body, more));
    expect((await askGitHub()).warnings).toEqual([]);
    const links = await linksOf(LEADER);
    expect(cases.map(([, body], index) => [body, links[index + 1]])).toEqual(
      cases.map(([reason, body]) => [body, reason]),
    );
  });

  test("of two issues with one text, the one that names a test takes that test's error and its fix", async () => {
    const { github, addRuns, addIssue, askGitHub, linksOf } = await lifeFixture();
    const [first, second] = ["webhook refused the patch of a machine", "webhook refused the deletion of a cluster"];
    await addRuns("pff", { from: 10, error: first, test: "remediates" });
    await addRuns("pff", { from: 13, error: second, test: "deletes" });
    addIssue(1, triageLink({ text: "webhook refused" }));
    addIssue(2, triageLink({ text: "webhook refused", test: "deletes" }));
    github.pulls.set(3, { body: "Fixes #2" });
    await askGitHub();
    expect(await linksOf(first)).toEqual({ 1: "triage" });
    expect(await linksOf(second)).toEqual({ 1: "similar-triage", 2: "triage", 3: "fix" });
  });

  test("a pattern that matches many errors links none, and another repo's errors are out of reach", async () => {
    const { addRuns, addIssue, askGitHub, linksOf } = await lifeFixture({ issues: [REPO] });
    const errors = ["disks", "routes", "leases", "secrets"].map((what) => `the cloud refused to list ${what}`);
    for (const [index, error] of errors.entries()) await addRuns("f", { from: 10 + index, error });
    await addRuns("f", { from: 10, error: QUOTA, job: "other", repo: "acme/other" });
    addIssue(1, triageLink({ text: "cloud refused" }));
    addIssue(2, triageLink({ text: "no cores" }));
    await askGitHub();
    for (const error of errors) expect(await linksOf(error)).toEqual({ 1: "similar-triage" });
    expect(await linksOf(QUOTA)).toEqual({});
  });

  test("links follow new failures, edits, labels and the config's names", async () => {
    const { addRuns, addIssue, askGitHub, linksOf } = await lifeFixture();
    await addRuns("pf", { from: 10, error: LEADER });
    addIssue(1, triageLink({ text: "no cores" }));
    await askGitHub();
    await addRuns("f", { from: 12, error: QUOTA });
    expect(await linksOf(QUOTA)).toEqual({ 1: "triage" });

    addIssue(1, triageLink({ text: "its leader" }), { updatedAt: day(21) });
    addIssue(2, "No label", { labels: [] });
    await askGitHub();
    expect([await linksOf(QUOTA), await linksOf(LEADER)]).toEqual([{}, { 1: "triage" }]);

    setConfig({ errors: [{ name: "Elections", pattern: "leader", issue: `https://github.com/${REPO}/issues/2` }] });
    await askGitHub();
    expect((await findTracker()).linksOfError.get(errorOf("Elections").id)).toMatchObject([
      { number: 2, reason: "config" },
      { number: 1, reason: "triage" },
    ]);

    addIssue(1, triageLink({ text: "its leader" }), { updatedAt: day(22), labels: [] });
    await askGitHub();
    expect((await findTracker()).links).toMatchObject([{ number: 2 }]);
  });
});

describe("fixes", () => {
  async function fixedError(config = {}) {
    const fixture = await lifeFixture(config);
    const { github } = fixture;
    await fixture.addRuns("pfff", { from: 10, error: LEADER, commit: "old" });
    await fixture.addRuns("p", { from: 22, commit: "new" });
    github.addHistory("old", "fix", "new");
    fixture.addIssue(1, triageLink({ text: "its leader" }), { closedAt: day(21) });
    const merged = (on, name) => ({ openedAt: day(20), mergedAt: day(on), mergeCommit: sha(name) });
    github.pulls.set(2, { body: "Fixes #1", ...merged(21, "fix") });
    github.pulls.set(3, {
      body: "This is an automated cherry-pick of #2\n\nFixes #1",
      base: "v2",
      ...merged(22, "v2"),
    });
    github.pulls.set(4, { body: "Manual cherry-pick of #3", base: "v1", ...merged(23, "v1") });
    github.pulls.set(5, { body: "Cherry pick of #2 on v0.", base: "v0", closed: true });
    github.pulls.set(6, { body: `Reverts ${REPO}#4`, base: "v1", ...merged(24, "revert") });
    github.pulls.set(7, { body: `Fixes ${REPO}#1`, repo: "stranger/fork", ...merged(25, "fork") });
    github.pulls.set(8, { body: "Fixes #1", closed: true });
    return fixture;
  }
  const backports = [
    { branch: "v2", pull: 3, commit: sha("v2") },
    { branch: "v1", pull: 4, revert: { pull: 6, mergedAt: Date.parse(day(24)) } },
  ];

  test("a fix is one change, with its chained cherry-picks and their revert, and an idle sync asks once", async () => {
    const { askGitHub, context } = await fixedError();
    expect((await askGitHub()).paths).toHaveLength(12);
    expect((await watchedConfig(context())).changes).toMatchObject([
      { id: "acme-widget-2", origin: "github", error: idOf(LEADER), jobs: [], branch: "main", backports },
    ]);
    expect(await askGitHub()).toEqual({ warnings: [], paths: ["/issues"] });
  });

  test("a declared change gets its cherry-picks, also where no issues are read", async () => {
    const { askGitHub, context } = await fixedError({ issues: [], changes: [{ repo: REPO, pull: 2, jobs: "ci-*" }] });
    expect((await askGitHub()).paths).not.toContain("/issues");
    expect((await watchedConfig(context())).changes).toMatchObject([{ pull: 2, backports }]);
    expect((await askGitHub()).paths).toEqual([]);
  });

  test("the stand-in's answers fit GitHub's own description", async () => {
    const { github, askGitHub } = await fixedError();
    github.addComment(1, "someone", "Seen again");
    await askGitHub();
    for (const path of ["issues/1", "issues/1/comments"])
      await (await fetch(`${github.url}/repos/${REPO}/${path}`)).text();
    expect(checkAnswers(github.requests, REPO).size).toBe(7);
  });
});

describe("without a token", () => {
  test("an invented project is never looked up", async () => {
    const { addRuns, askGitHub, context } = await lifeFixture({ issues: [REPO] });
    await addRuns("pf", { from: 10, error: LEADER, synthetic: true });
    expect((await askGitHub()).paths).toEqual([]);
    expect(await reportGitHubKnowledge(context())).toMatchObject({ status: "off" });
  });

  test.each([
    { name: "is down", fault: { status: 502 }, says: "did not answer" },
    { name: "cuts its answer short", fault: { cut: true }, says: "did not answer" },
    { name: "never answers", fault: { hangs: true }, says: "did not answer" },
    { name: "hides the repo", fault: { status: 404 }, says: "needs GITHUB_TOKEN" },
  ])("reports know that GitHub $name, until it answers", async ({ fault, says }) => {
    const { github, addRuns, askGitHub, context } = await lifeFixture();
    await addRuns("pf", { from: 10, error: LEADER });
    github.faults.push(fault);
    const hurry = fault.hangs && shortenTimeouts();
    expect((await askGitHub()).warnings).toEqual([expect.stringContaining(says)]);
    hurry?.mockRestore();
    expect(await reportGitHubKnowledge(context())).toEqual({
      status: "unread",
      readAt: null,
      problem: expect.stringContaining(says),
    });
    await askGitHub();
    expect(await reportGitHubKnowledge(context())).toMatchObject({ status: "read", problem: null });
  });

  test("a limit that others have used up is not asked again before its reset", async () => {
    const { github, addRuns, askGitHub } = await lifeFixture();
    await addRuns("pf", { from: 10, error: LEADER });
    Object.assign(github.anonymous, { used: 60, resetAt: Date.now() + HOUR / 2 });
    expect((await askGitHub()).warnings).toEqual([expect.stringContaining("rate limit")]);
    expect((await askGitHub()).paths).toEqual([]);
  });

  // Last, since Octokit's throttle is shared and would wait for the clock to come back.
  test("a busy repo is read within 60 requests an hour, its open issues first", async () => {
    const { github, addRuns, addIssue, askGitHub, linksOf, context } = await lifeFixture();
    await addRuns("pf", { from: 10, error: LEADER });
    const link = triageLink({ text: "its leader" });
    for (let number = 1; number <= 70; number++) addIssue(number, link, { closedAt: day(21) });
    addIssue(71, link);
    github.pulls.set(72, { body: "Fixes #71", openedAt: day(22) });
    github.pulls.set(73, { body: `For https://ci.example/errors/${idOf(LEADER)}`, openedAt: day(23) });
    for (let number = 100; number < 350; number++) addIssue(number, "Other work", { labels: [], openedAt: day(30) });

    await askGitHub();
    expect(await linksOf(LEADER)).toMatchObject({ 71: "triage", 72: "fix" });
    for (let round = 0; round < 3; round++) await askGitHub();
    expect(github.requests).toHaveLength(60);
    expect(await reportGitHubKnowledge(context())).toMatchObject({ status: "incomplete" });

    onTestFinished(() => vi.useRealTimers());
    setNow(Date.now() + HOUR + 1000);
    await askGitHub();
    expect(await linksOf(LEADER)).toMatchObject({ 73: "fix" });
    expect(await reportGitHubKnowledge(context())).toMatchObject({ status: "read" });
    expect(github.requests.filter(({ status }) => status !== 200)).toEqual([]);
  });
});

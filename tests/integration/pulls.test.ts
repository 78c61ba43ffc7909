import { expect, test } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { currentContext } from "@/lib/config/context";
import { pullSchema } from "@/lib/contracts/pulls";
import { database } from "@/lib/db/client";
import { couldBeOnGitHub, parsePullName } from "@/lib/domain/run/pull";
import { getChangeReport, listChangeRuns, listChanges } from "@/lib/reports/change/changes";
import { reportPull } from "@/lib/reports/pull/pull";
import { sha } from "../support/github-stand-in";
import { junit } from "../support/prow-bucket";
import { hoursAgo, pullFixture, REPO } from "../support/pull-fixture";

const HEALTHY = "ppppfrppppppppfrpppppppppppppp";
const FLAKY = "ffffp".repeat(10);
const pull = async (number, asOf?) =>
  pullSchema.parse(await reportPull(currentContext(), { repo: REPO, pull: number }, asOf));
const comparisonOf = async (id) => (await getChangeReport(currentContext(), { id })).comparisons[0];
const counts = ({ passed, failed }) => [passed, failed];

test("each job gets its cause, its advice and its command, the most pressing first", async () => {
  const { addRun, addOthers, sync } = await pullFixture({
    errors: [
      { name: "etcd is unstable", pattern: "lost its leader", issue: "https://github.com/acme/widget/issues/9" },
    ],
  });
  for (const job of ["pull-e2e", "pull-lint", "pull-unit"]) addOthers(HEALTHY, { ago: 10, job });
  addOthers(`${"p".repeat(30)}ffff`, { ago: 10, job: "pull-down", error: "the registry is gone" });
  addRun({ pull: 7, ago: 9, head: "first", job: "pull-old", error: "typo" });
  addRun({ pull: 7, ago: 8, head: "first", job: "pull-unit", error: "the widget does not spin" });
  addRun({ pull: 7, ago: 5, job: "pull-unit", error: "the widget does not spin" });
  addRun({ pull: 7, ago: 5, job: "pull-e2e", error: "etcd lost its leader" });
  addRun({ pull: 7, ago: 5, job: "pull-down", error: "the registry is gone" });
  addRun({ pull: 7, ago: 5, job: "pull-lint", error: "a new complaint", optional: true });
  addRun({ pull: 7, ago: 5, job: "pull-build" });
  await sync();

  const report = await pull(7);
  expect(
    report.jobs.map(({ job, required, results, attempts }) => [
      job,
      required,
      results[0].advice,
      attempts[0].diagnosis?.cause,
    ]),
  ).toEqual([
    ["pull-unit", true, "look", "likely-this-pr"],
    ["pull-e2e", true, "rerun", "known-flake"],
    ["pull-down", true, "wait", "broken-for-everyone"],
    ["pull-old", true, "wait", "cant-tell"],
    ["pull-lint", false, "rerun", "cant-tell"],
    ["pull-build", true, "none", undefined],
  ]);
  expect(report).toMatchObject({ advice: "look", head: sha("head of 7"), state: null });
  expect(report.jobs[0].attempts.map(({ head }) => head)).toEqual([sha("head of 7"), sha("first")]);
  expect(report.jobs[1].rerunCommand).toBe("/test pull-e2e");
  // Two in each of four jobs, less pull-down's, which have another error.
  expect(report.jobs[1].attempts[0].diagnosis.errors).toMatchObject([
    { title: "etcd is unstable", elsewhere: 6, issue: "https://github.com/acme/widget/issues/9" },
  ]);
  expect((await pull(7, Date.parse(hoursAgo(6)))).jobs.map(({ job }) => job)).toEqual(["pull-old", "pull-unit"]);
  await expect(pull(8)).rejects.toThrow("No run of acme/widget#8 is stored");
  await expect(reportPull(currentContext(), { repo: "acme/other", pull: 7 })).rejects.toThrow("No run");
});

test("a PR's verdict leads only once it is decided, or the PR is labelled kind/flake", async () => {
  const { github, addRun, addOthers, sync } = await pullFixture();
  for (const [number, greens] of [2, 2, 3].map((count, index) => [index + 1, count])) {
    const job = `pull-${number}`;
    addOthers(FLAKY, { ago: 10, job });
    for (let ago = greens; ago > 0; ago--) addRun({ pull: number, ago, job });
    github.pulls.set(number, { labels: number === 2 ? ["kind/flake"] : ["kind/bug"] });
  }
  await sync();
  await followUp({ pulls: [1, 2, 3].map((number) => ({ repo: REPO, pull: number })) });
  const reports = [await pull(1), await pull(2), await pull(3)];
  expect(reports.map(({ leadsWithVerdict, change }) => [leadsWithVerdict, change.comparisons[0].verdict])).toEqual([
    [false, "inconclusive"],
    [true, "inconclusive"],
    [true, "improved"],
  ]);
});

async function mergedFix(settings = {}) {
  const fixture = await pullFixture({ changes: [{ repo: REPO, pull: 7, jobs: "ci-e2e" }], token: "", ...settings });
  const { github, addRun } = fixture;
  github.addHistory("old", "fix", "new");
  github.parents.set(sha("sideways"), sha("old"));
  github.pulls.set(7, { title: "Stop the flake", mergedAt: hoursAgo(10), mergeCommit: sha("fix") });
  addRun({ ago: 60, base: "old", error: "flake" });
  addRun({ ago: 9, base: "old", error: "flake" });
  addRun({ ago: 8, base: "sideways", error: "flake" });
  addRun({ ago: 7, base: "fix" });
  addRun({ ago: 6, base: "new" });
  addRun({ ago: 5, base: "unknown to GitHub" });
  await fixture.sync();
  return fixture;
}

test("repo, pull and jobs are enough, and ancestry places the runs, with no token and asked once", async () => {
  const { github } = await mergedFix();
  expect(await followUp()).toEqual([]);
  const change = await getChangeReport(currentContext(), { id: "acme-widget-7" });
  expect(change).toMatchObject({ title: "Stop the flake", mergedAt: hoursAgo(10), commit: sha("fix"), branch: "main" });
  expect(change.comparisons[0]).toMatchObject({ placedBy: "ancestry", placedByTime: 1 });
  const { items } = await listChangeRuns(currentContext(), { id: change.id, limit: 10 });
  expect(items.map(({ side, reason }) => `${side}: ${reason}`).reverse()).toEqual([
    "before: lacks-change",
    "before: lacks-change",
    "before: lacks-change",
    "after: has-change",
    "after: has-change",
    "after: started-after",
  ]);
  github.requests.length = 0;
  await followUp();
  expect(github.requests).toEqual([]);
});

test.each([
  {
    status: 403,
    message: "API rate limit exceeded",
    // The limit has been reset by the time of the next sync.
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000)) },
    says: "rate limit",
  },
  { cut: true, says: "did not answer" },
  { status: 401, message: "Bad credentials", says: "Check GITHUB_TOKEN" },
])("when GitHub fails ($says), the start places the runs until the next sync", async ({ says, ...fault }) => {
  const { github } = await mergedFix();
  github.faults.push({ ...fault, when: ({ path }) => path.includes("/compare/") });
  expect(await followUp()).toEqual([expect.stringContaining(says)]);
  expect(counts((await comparisonOf("acme-widget-7")).after)).toEqual([3, 2]);
  await followUp();
  expect(counts((await comparisonOf("acme-widget-7")).after)).toEqual([3, 0]);
});

test("a repo that cannot be seen yet leaves no answers behind", async () => {
  const { github } = await mergedFix();
  const history = [...github.parents];
  github.parents.clear();
  expect(await followUp()).toEqual([expect.stringContaining("knows no commit")]);
  for (const [commit, parent] of history) github.parents.set(commit, parent);
  await followUp();
  expect(counts((await comparisonOf("acme-widget-7")).after)).toEqual([3, 0]);
});

test("an open PR's test merge is not taken for its commit, and watching goes on to the merge", async () => {
  const { github } = await mergedFix();
  const merged = github.pulls.get(7);
  github.pulls.set(7, { title: "Stop the flake" });
  await followUp();
  expect(await getChangeReport(currentContext(), { id: "acme-widget-7" })).toMatchObject({
    mergedAt: null,
    commit: null,
  });
  github.pulls.set(7, merged);
  await followUp();
  expect(await getChangeReport(currentContext(), { id: "acme-widget-7" })).toMatchObject({ commit: sha("fix") });
});

test("a verdict that rests on broken PRs does not survive counting merged revisions", async () => {
  const { github, addRun, sync } = await pullFixture({ changes: [{ repo: REPO, pull: 7, jobs: "pull-e2e" }] });
  github.pulls.set(7, {});
  for (let number = 20; number < 26; number++) {
    for (const draft of [0, 1, 2, 3])
      addRun({ pull: number, ago: number + 0.5 - draft / 10, head: `draft ${draft}`, error: "does not compile" });
    addRun({ pull: number, ago: number });
    github.pulls.set(number, { head: sha(`head of ${number}`), mergedAt: number < 25 ? hoursAgo(number - 0.5) : null });
  }
  for (const ago of [5, 4, 3, 2]) addRun({ pull: 7, ago });
  await sync();
  const checkOf = ({ checks }) => checks.find(({ check }) => check === "merged-revisions");
  expect(checkOf(await comparisonOf("acme-widget-7"))).toBeUndefined();
  await followUp();
  const comparison = await comparisonOf("acme-widget-7");
  expect(comparison.verdict).toBe("improved");
  expect(checkOf(comparison)).toMatchObject({
    before: { passed: 5, failed: 0 },
    after: { passed: 4 },
    survives: false,
  });
});

test("revisions before the first that held the fix count as before", async () => {
  const { addRun, addOthers, configure, sync } = await pullFixture();
  addOthers("ffp", { ago: 10 });
  addRun({ pull: 7, ago: 9, head: "attempt", error: "flake" });
  addRun({ pull: 7, ago: 8, head: "fix" });
  addRun({ pull: 7, ago: 7, head: "attempt", error: "flake" });
  addRun({ pull: 7, ago: 6, head: "polish" });
  await sync();
  const declare = (firstRevision) =>
    configure({ changes: [{ id: "fix", repo: REPO, pull: 7, jobs: "*", firstRevision }] });
  declare(sha("fix").slice(0, 9).toUpperCase());
  const { before, after } = await comparisonOf("fix");
  expect([counts(before), counts(after)]).toEqual([
    [1, 4],
    [2, 0],
  ]);
  declare(sha("never ran"));
  expect(await comparisonOf("fix")).toMatchObject({
    verdict: "no-data",
    notes: expect.arrayContaining([expect.stringContaining("No stored run")]),
  });
});

test("with comments on, a merged kind/flake PR is a change, and cuts no other's window", async () => {
  const declared = { id: "declared", mergedAt: hoursAgo(20), jobs: "pull-e2e" };
  const { github, addRun, addOthers, configure, sync } = await pullFixture({ changes: [declared] });
  addOthers("pfpfpfpfpfpfpfpfpfpfpfpfpf", { ago: 2 });
  for (const number of [7, 8]) addRun({ pull: number, ago: 12 + number / 10 });
  github.pulls.set(7, { title: "Deflake", labels: ["kind/flake"], mergedAt: hoursAgo(11) });
  github.pulls.set(8, { labels: ["kind/feature"], mergedAt: hoursAgo(11) });
  await sync();
  await followUp();
  const listed = async () =>
    (await listChanges(currentContext(), { limit: 10 })).items.map(({ id, origin, jobs }) => [id, origin, jobs]);
  expect(await listed()).toHaveLength(1);
  const { after } = await comparisonOf("declared");

  configure({ comments: "Acme/Widget" });
  expect(await listed()).toEqual([
    ["declared", "config", ["pull-e2e"]],
    ["acme-widget-7", "label", ["pull-e2e"]],
  ]);
  expect((await comparisonOf("declared")).after).toEqual(after);
});

test("a PR that fixes nothing does not lead with the regression that its own failures give", async () => {
  const { addRun, addOthers, sync } = await pullFixture();
  for (const job of ["pull-1", "pull-2", "pull-3"]) addOthers("p".repeat(30), { ago: 10, job });
  for (const ago of [9, 8, 7]) addRun({ pull: 1, ago, job: "pull-1", head: `draft ${ago}`, error: "a typo" });
  addRun({ pull: 1, ago: 6, job: "pull-1" });
  addRun({ pull: 2, ago: 20.5, job: "pull-2" });
  addOthers("ffff", { ago: 6, job: "pull-2" });
  for (const ago of [5, 4, 3]) addRun({ pull: 2, ago, job: "pull-2", error: "etcd lost its leader" });
  for (const ago of [5, 4, 3]) addRun({ pull: 3, ago, job: "pull-3", error: "a real bug" });
  await sync();
  const reports = [await pull(1), await pull(2), await pull(3)];
  expect(reports.map(({ change }) => change.comparisons[0].verdict)).toEqual(["regressed", "regressed", "regressed"]);
  expect(reports.map(({ advice, leadsWithVerdict }) => [advice, leadsWithVerdict])).toEqual([
    ["none", false],
    ["wait", false],
    ["look", false],
  ]);
});

test("runs that name no repo or no PR are not taken for this PR's, nor for evidence", async () => {
  const { bucket, addRun, sync } = await pullFixture();
  const failed = { result: "FAILURE", files: { "artifacts/junit.xml": junit({ scales: "a typo" }) } };
  addRun({ pull: 7, ago: 5, error: "a typo" });
  bucket.addRun({ job: "pull-other", under: "pr-logs/pull/7", at: hoursAgo(4) });
  bucket.addRun({ job: "pull-e2e", under: "pr-logs/pull/batch", at: hoursAgo(3), ...failed });
  await sync();
  expect((await pull(7)).jobs.map(({ job, attempts }) => [job, attempts[0].diagnosis.cause])).toEqual([
    ["pull-e2e", "cant-tell"],
  ]);
});

test("a job that skipped the fix's revision counts from the next, and any job of the PR can be judged", async () => {
  const changes = [{ id: "fix", repo: REPO, pull: 7, jobs: "pull-e2e", firstRevision: sha("fix") }];
  const { addRun, sync } = await pullFixture({ changes });
  addRun({ pull: 7, ago: 9, head: "attempt", error: "flake" });
  addRun({ pull: 7, ago: 8, head: "fix", job: "pull-unit" });
  addRun({ pull: 7, ago: 7, head: "polish" });
  await sync();
  const { before, after } = await comparisonOf("fix");
  expect([counts(before), counts(after)]).toEqual([
    [0, 1],
    [1, 0],
  ]);
  expect((await listChangeRuns(currentContext(), { id: "fix", job: "pull-unit", limit: 10 })).items).toMatchObject([
    { side: "after" },
  ]);
});

test("a PR in a GitLab subgroup has a verdict, and is not looked up on GitHub", () => {
  for (const rest of [
    "/files",
    "/files#diff-0a1bR7",
    "/commits/0a1b",
    "/checks?check_run_id=9",
    "#issuecomment-3",
    "/",
  ])
    expect(parsePullName(`https://github.com/acme/widget/pull/5${rest}`)).toEqual({ repo: "acme/widget", pull: 5 });
  expect(parsePullName("https://github.com/acme/widget/pull/5x")).toBeNull();
  expect(parsePullName("group/sub/project#5")).toEqual({ repo: "group/sub/project", pull: 5 });
  expect(couldBeOnGitHub({ repo: "group/sub/project" })).toBe(false);
  expect(parsePullName("https://github.com/acme/pull/pull/5")).toEqual({ repo: "acme/pull", pull: 5 });
});

test("a lookup that fails holds up no other", async () => {
  const { github } = await mergedFix({
    changes: [
      { repo: "closed/doors", pull: 1, jobs: "none" },
      { repo: REPO, pull: 7, jobs: "ci-e2e" },
    ],
  });
  github.faults.push({ when: ({ path }) => path.includes("/closed/"), status: 403, message: "Protected by SAML" });
  github.faults.push({ when: ({ path }) => path.endsWith(sha("new")), status: 500 });
  expect(await followUp()).toEqual([
    expect.stringContaining("closed/doors#1"),
    expect.stringContaining(sha("new").slice(0, 8)),
  ]);
  expect(await comparisonOf("acme-widget-7")).toMatchObject({ after: { passed: 3, failed: 0 }, placedByTime: 2 });
});

test("a PR that was closed unmerged is not waited for", async () => {
  const { github, addRun, addOthers, sync } = await pullFixture({ changes: [{ repo: REPO, pull: 7, jobs: "*" }] });
  github.pulls.set(7, { closed: true });
  addOthers(FLAKY, { ago: 10 });
  addRun({ pull: 7, ago: 5 });
  await sync();
  await followUp();
  expect(await comparisonOf("acme-widget-7")).toMatchObject({ headline: "Undecided", closed: true, notes: [] });
});

test("a label that is added after the merge is seen by polling", async () => {
  const { github, addRun, sync } = await pullFixture({ comments: [REPO] });
  addRun({ pull: 7, ago: 5 });
  github.pulls.set(7, { mergedAt: hoursAgo(1) });
  await sync();
  await followUp();
  github.pulls.get(7).labels = ["kind/flake"];
  await (await database()).pullRequest.updateMany({ data: { checkedAt: hoursAgo(0.9) } });
  await followUp();
  expect((await listChanges(currentContext(), { limit: 10 })).items).toMatchObject([{ pull: 7, origin: "label" }]);
});

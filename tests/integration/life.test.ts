import { expect, onTestFinished, test, vi } from "vitest";
import { getChangeReport } from "@/lib/reports/change/changes";
import { judgeChange } from "@/lib/judge/verdict/judge-change";
import { getError, listErrors } from "@/lib/reports/failure/errors";
import { sha } from "../support/github-stand-in";
import { day, idOf, lifeFixture, REPO, shortenTimeouts, triageLink } from "../support/life-fixture";
import { setConfig } from "../support/stored-runs";

vi.mock("@/lib/judge/verdict/judge-change", { spy: true });

const error = "etcd lost its leader during the upgrade";
const id = idOf(error);
const release = { branch: "release-1", error };

// The case that sets the clock back comes first, since Octokit's throttle would wait for the time of its last request.
test.each([
  { name: "comments on", settings: { token: "personal", comments: [REPO] } },
  { name: "no token", settings: {} },
])("an error goes through every state, with no declared change and $name", async ({ settings }) => {
  const { github, addRuns, addIssue, askGitHub, context } = await lifeFixture(settings);
  const states = [];
  /** The headlines of our comments on the issue and on the fix, whose PR has no stored run. */
  const expectComments = (...headlines) =>
    expect(
      [1, 2].map((number) =>
        github.comments.filter(({ issue }) => issue === number).map(({ body }) => /\*\*([^*:]+)/.exec(body)[1]),
      ),
    ).toEqual(settings.comments ? headlines : [[], []]);
  /** Asks GitHub, and checks the state that the error has on this day. */
  async function expectOn(today, state) {
    if (settings.comments) vi.setSystemTime(day(today));
    expect((await askGitHub()).warnings).toEqual([]);
    const report = await getError(context(), { id });
    expect(report.state, `day ${today}`).toBe(state);
    states.push([today, state]);
    return report;
  }
  if (settings.comments) vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  github.addHistory("old", "fix", "fixed", "second fix");
  github.addHistory("old release", "pick", "fixed release");

  await addRuns("ppppppppffff", { from: 0, error, commit: "old" });
  await addRuns("pppppppppppp", { from: 0, ...release, commit: "old release" });
  expect(await expectOn(11.5, "new")).toMatchObject({ issue: null, issues: [], fixes: [], github: { status: "read" } });

  await addRuns("pppppp", { from: 12, commit: "old" });
  await addRuns("pppppp", { from: 12, ...release, commit: "old release" });
  await expectOn(17.5, "quiet");

  await addRuns("fff", { from: 18, error, commit: "old" });
  await addRuns("fff", { from: 18, ...release, commit: "old release" });
  addIssue(1, triageLink({ text: "lost its leader" }), { openedAt: day(20.2) });
  expect(await expectOn(20.5, "active")).toMatchObject({
    issue: `https://github.example/${REPO}/issues/1`,
    issues: [{ number: 1, state: "open", match: "linked" }],
  });

  github.pulls.set(2, { title: "Wait for a leader", body: "Fixes #1", openedAt: day(20.6) });
  expect(await expectOn(20.7, "fixing")).toMatchObject({ fixes: ["acme-widget-2"] });

  Object.assign(github.pulls.get(2), { mergedAt: day(20.8), mergeCommit: sha("fix") });
  Object.assign(github.issues.get(1), { closedAt: day(20.8) });
  // The first of these started after the merge, but on a commit from before it.
  await addRuns("f", { from: 21, error, commit: "old" });
  await addRuns("p", { from: 22, commit: "fixed" });
  await addRuns("ff", { from: 21, ...release, commit: "old release" });
  expect(await expectOn(22.5, "needs-backport")).toMatchObject({ unfixedBranches: ["release-1"] });

  const pick = { body: "This is an automated cherry-pick of #2", base: "release-1", openedAt: day(22.6) };
  github.pulls.set(3, pick);
  await addRuns("f", { from: 23, ...release, commit: "old release" });
  await expectOn(23.5, "fixing");

  Object.assign(pick, { mergedAt: day(23.6), mergeCommit: sha("pick") });
  await addRuns("pppppp", { from: 23, commit: "fixed" });
  await addRuns("pppppp", { from: 24, ...release, commit: "fixed release" });
  expect(await expectOn(29.5, "gone")).toMatchObject({ unfixedBranches: [], issues: [{ state: "closed" }] });
  expectComments(["Gone"], ["Gone"]);

  await addRuns("f", { from: 30, ...release, commit: "fixed release" });
  await expectOn(30.5, "returned");
  expectComments(["Came back"], ["Came back"]);

  github.pulls.set(4, {
    body: `Reverts ${REPO}#2`,
    openedAt: day(30.6),
    mergedAt: day(30.7),
    mergeCommit: sha("undo"),
  });
  Object.assign(github.issues.get(1), {
    closedAt: null,
    events: [
      { event: "closed", at: day(20.8) },
      { event: "reopened", at: day(30.7) },
    ],
  });
  await addRuns("ff", { from: 31, error, commit: "fixed" });
  const { story } = await expectOn(32.5, "active");
  expect(github.comments.filter(({ issue }) => issue === 1).map(({ body }) => body)).toEqual(
    settings.comments ? [expect.stringMatching(/\*\*Active:\*\*[^]*Fix \S*2 reverted on main by \S*4/)] : [],
  );
  expect(story.map(({ kind, branch, number }) => [kind, number, branch].filter(Boolean).join(" "))).toEqual([
    "first-seen main",
    "spread release-1",
    "issue-opened 1",
    "fix-opened 2 main",
    "issue-closed 1",
    "fix-merged 2 main",
    "fix-opened 3 release-1",
    "fix-merged 3 release-1",
    "gone",
    "returned release-1",
    "issue-reopened 1",
    "fix-reverted 4 main",
  ]);
  const { overall } = await getChangeReport(context(), { id: "acme-widget-2" });
  expect(overall.jobs.find(({ job }) => job === "ci-e2e-main").after.hits).toBe(0);

  for (const [today, state] of states) {
    const asOf = Date.parse(day(today));
    const { items } = await listErrors(context(), { asOf, limit: 10 });
    expect(items, `as of day ${today}`).toMatchObject([{ state }]);
  }
  expect(
    github.requests.filter(
      ({ method, path }) => method !== "GET" && !(settings.comments && path.includes("/comments")),
    ),
  ).toEqual([]);
});

test.each([
  { closedAs: "completed", state: "returned" },
  { closedAs: "not_planned", state: "active" },
])("an error seen after its issue was closed as $closedAs is $state", async ({ closedAs, state }) => {
  const { addRuns, addIssue, askGitHub, context } = await lifeFixture();
  await addRuns("pfpfpppfppppfp", { from: 10, error });
  addIssue(1, triageLink({ text: "its leader" }), { closedAt: day(21), closedAs });
  await askGitHub();
  expect(await getError(context(), { id })).toMatchObject({ state });
});

test("an error is not new in a job's first run, nor quiet once its test has stopped running", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("fpff", { from: 10, error });
  expect(await getError(context(), { id })).toMatchObject({ state: "active", github: { status: "unread" } });
  await addRuns("pppppppppppp", { from: 14, test: "another test" });
  expect(await getError(context(), { id })).toMatchObject({ state: "active" });
});

test("an error is not quiet while it is in the newest run of the job that had it last", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("ffffpppppppppppp", { from: 10, error });
  await addRuns("fffff", { from: 10, ...release });
  expect(await getError(context(), { id })).toMatchObject({ state: "active" });
  await addRuns("p", { from: 15, ...release });
  expect(await getError(context(), { id })).toMatchObject({ state: "quiet" });
});

test("a change that is declared with some of an error's words is its fix, and the config's issue its issue", async () => {
  const changes = [{ id: "quorum", mergedAt: day(15.5), jobs: "ci-*", error: "its leader" }];
  const errors = [{ name: error, pattern: "etcd", issue: "https://tracker.example/CI-1" }];
  const { addRuns, context } = await lifeFixture({ changes, errors });
  await addRuns("ffffffpppppp", { from: 10, error });
  expect(await getError(context(), { id })).toMatchObject({
    ...{ state: "gone", fixes: ["quorum"], issue: "https://tracker.example/CI-1" },
    issues: [{ state: "unknown", match: "linked" }],
  });
});

/** An error in six runs from a day, and the PR that ended it. */
async function fixedOn(from, settings) {
  const fixture = await lifeFixture(settings);
  await fixture.addRuns("ffffffpppppp", { from, error });
  fixture.addIssue(1, triageLink({ text: "its leader" }), { openedAt: day(from + 4), closedAt: day(from + 5.5) });
  const merge = { mergedAt: day(from + 5.5), mergeCommit: sha("fix") };
  fixture.github.pulls.set(2, { body: "Fixes #1", openedAt: day(from + 5), ...merge });
  const said = () => fixture.github.comments.map(({ issue, body }) => [issue, /\*\*([^*:]+)/.exec(body)[1]]).sort();
  return { ...fixture, said };
}
const COMMENTS_ON = { token: "personal", comments: [REPO] };
const onBoth = (headline) => [1, 2].map((number) => [number, headline]);

test("a comment is written though GitHub hangs once, and is then left alone while nothing changes", async () => {
  const { github, askGitHub, said } = await fixedOn(86, COMMENTS_ON);
  github.faults.push({ when: ({ method }) => method === "POST", hangs: true, lands: true });
  shortenTimeouts();
  expect((await askGitHub()).warnings).toEqual([]);
  expect(github.faults).toEqual([]);
  expect(said()).toEqual(onBoth("Gone"));
  expect((await askGitHub()).paths).toEqual(["/issues"]);
});

test.each([1, 50])("a fix from day %i wakes no thread until its error comes back", async (from) => {
  const { addRuns, askGitHub, said } = await fixedOn(from, COMMENTS_ON);
  await askGitHub();
  expect(said()).toEqual([]);
  await addRuns("f", { from: 99, error });
  await askGitHub();
  expect(said()).toEqual(onBoth("Came back"));
});

test("a fix is judged again only when one of its jobs has changed", async () => {
  const { addRuns, askGitHub, context } = await fixedOn(86);
  await askGitHub();
  async function expectJudged(times, state) {
    expect((await listErrors(context(), { limit: 10 })).items).toMatchObject([{ state }]);
    expect(judgeChange).toHaveBeenCalledTimes(times);
    vi.mocked(judgeChange).mockClear();
  }
  vi.mocked(judgeChange).mockClear();
  await expectJudged(0, "gone");
  await addRuns("pp", { from: 96, job: "ci-another", repo: "acme/gadget" });
  await expectJudged(0, "gone");
  await addRuns("f", { from: 98, error });
  await expectJudged(1, "returned");
  setConfig({ outages: [{ from: day(97.9), to: day(98.5), text: "No quota" }] });
  await expectJudged(1, "gone");
});

test("a PR that is declared and also closes the issue is one fix", async () => {
  const changes = [{ id: "quorum", repo: REPO, pull: 2, jobs: "ci-*", error: "its leader" }];
  const { askGitHub, context } = await fixedOn(86, { changes });
  await askGitHub();
  expect(await getError(context(), { id })).toMatchObject({ state: "gone", fixes: ["quorum"] });
});

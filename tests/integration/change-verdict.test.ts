import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { saveAncestry } from "@/lib/db/github/ancestry";
import { savePull } from "@/lib/db/github/pulls";
import { callApi, getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const DAY = 86_400_000;
const REPO = "acme/widget";
/** Days from today, so that the jobs are as live as a user's. */
const TODAY = Math.floor(Date.now() / DAY) * DAY;
const iso = (days) => new Date(TODAY + days * DAY).toISOString();
const ERROR = "the operator is not ready";
const TESTS = { P: null, F: "the disk is full", E: ERROR };

/** A run every so many days: `P` passed, `E` has the error, `F` has another, and `O` fails another test. */
const runs = (firstDay, letters, { job = "ci-e2e", every = 1, ...fields } = {}) =>
  [...letters].map((letter, index) => {
    const at = Math.round(TODAY + (firstDay + index * every) * DAY);
    const tests = { boots: letter === "O" ? TESTS.F : null, upgrades: TESTS[letter] ?? null };
    return runAt(job, at, { at, minutes: 1, tests, repo: REPO, branch: "main", synthetic: false, ...fields });
  });
const fix = (day, fields = {}) => ({ id: "fix", mergedAt: iso(day), jobs: ["ci-*"], ...fields });
const change = (id = "fix") => getJson(`/changes/${id}`);
const firstJob = async (id = "fix") => (await change(id)).comparisons[0];
const textOf = async (address) => (await callApi(address)).text();

beforeEach(() => freshDatabase());
afterEach(() => vi.unstubAllEnvs());

describe("a promise", () => {
  test("is kept although the greens show a shift", async () => {
    setConfig({ changes: [fix(-25)] });
    await storeRuns([...runs(-65, "PF".repeat(20)), ...runs(-25, "FFF")]);
    expect(await firstJob()).toMatchObject({ verdict: "inconclusive", greensNeeded: 17 });
    await storeRuns(runs(-22, "P".repeat(17)));
    expect(await firstJob()).toMatchObject({ verdict: "improved", after: { passed: 17, failed: 3 } });
  });

  test("is kept past 90 days", async () => {
    setConfig({ changes: [fix(-130)] });
    await storeRuns([...runs(-158, "FPPFPPPFPPPPFF", { every: 2 }), ...runs(-128, "P".repeat(7), { every: 14 })]);
    expect(await firstJob()).toMatchObject({ greensNeeded: 8, closed: false });
    await storeRuns(runs(-39, "P".repeat(8), { every: 5 }));
    expect(await firstJob()).toMatchObject({ verdict: "improved", after: { passed: 15 } });
  });

  test("of a wait over 90 days is never made", async () => {
    setConfig({ changes: [fix(-10)] });
    await storeRuns([...runs(-52, "PPPPPPFPPPPPPP", { every: 3 }), ...runs(-9, "PPP", { every: 3 })]);
    const { overall } = await change();
    expect(overall.summary).toMatch(/Waiting will not settle it\.$/);
    expect(overall.nextStep).toMatch(/name that as the change's error/);
    expect((await getJson(`/compare?job=ci-e2e&at=${iso(-10)}`)).summary).toMatch(/Waiting will not settle it\.$/);
    expect(await textOf("/changes/fix?format=markdown")).not.toMatch(/years|months|Wait for|would be enough/);
  });
});

describe("another change", () => {
  beforeEach(() => storeRuns([...runs(-70, "FFPFF".repeat(10)), ...runs(-19, "P".repeat(20), { every: 0.9 })]));

  test("an hour away is judged together with this one", async () => {
    setConfig({ changes: [fix(-20), fix(-20 + 1 / 24, { id: "twin", title: "The twin" })] });
    for (const [id, other] of [
      ["fix", "twin"],
      ["twin", "fix"],
    ]) {
      const { overall, comparisons } = await change(id);
      expect(comparisons).toMatchObject([
        { verdict: "improved", before: { passed: 10, failed: 40 }, after: { passed: 20 }, judgedWith: [other] },
      ]);
      expect(overall).toMatchObject({ verdict: "improved", judgedWith: [other] });
    }
    expect((await change()).overall.summary).toContain("judged together with “The twin”");
  });

  test("cuts nothing if it is earlier, and is named where it ends the side after", async () => {
    setConfig({ changes: [fix(-20), fix(-30, { id: "earlier" }), fix(-10.5, { id: "later", title: "A later one" })] });
    const { overall, comparisons } = await change();
    expect(comparisons).toMatchObject([
      { before: { passed: 10, failed: 40 }, after: { passed: 10 }, endedBy: { id: "later" }, judgedWith: [] },
    ]);
    expect(overall.summary).toContain("Runs count only up to “A later one”");
  });

  test("leaves the runs before it to a comparison at the next run", async () => {
    setConfig({ changes: [fix(-20)] });
    expect(await getJson(`/compare?job=ci-e2e&at=${iso(-19)}`)).toMatchObject({ before: { passed: 10, failed: 40 } });
  });
});

describe("a change that cannot be judged names the cause", () => {
  beforeEach(() => storeRuns(runs(-10, "P".repeat(10))));
  const byNumber = { id: "fix", repo: REPO, pull: 99_999, jobs: ["ci-*"] };

  test.each([
    ["GitHub has not answered", byNumber, /could not be looked up: GitHub has not answered/, /asks GitHub again/],
    [
      "GitHub knows no such PR",
      { ...byNumber, pull: 404 },
      /could not be looked up: GitHub knows no such PR/,
      /Check the PR's number/,
    ],
    [
      "its branch is wrong",
      fix(-5, { repo: REPO, branch: "master" }),
      /is on master, and the stored runs are on main/,
      /branch/,
    ],
    ["it merges in the future", fix(400), /is in the future/, /mergedAt/],
  ])("%s", async (_, declared, cause, remedy) => {
    setConfig({ changes: [declared] });
    await savePull({ repo: REPO, pull: 404 }, null);
    const { overall, comparisons, missingHistory } = await change();
    expect(overall).toMatchObject({
      verdict: "no-data",
      runsNeeded: null,
      summary: expect.stringMatching(cause),
      nextStep: expect.stringMatching(remedy),
    });
    expect(comparisons[0].summary).toMatch(cause);
    expect(missingHistory).toBeNull();
  });
});

describe("the overall verdict", () => {
  const ofError = (day, fields = {}) => fix(day, { repo: REPO, error: ERROR, ...fields });

  test.each([
    [
      "gone",
      "P".repeat(20),
      "improved",
      /^Gone: the error was in 10 of 20 runs before and 0 of 20 after\.$/,
      "Close the issue.",
    ],
    [
      "gone beside other errors",
      "PO".repeat(10),
      "improved",
      /^Gone.*0 of 20 after/,
      "Close its issue. 10 runs since failed with other errors.",
    ],
    [
      "too early while a new error in its test may be its new form",
      "PPPPFPPP",
      "inconclusive",
      /^Too early.*1 of 8 runs after, and may have taken its place: “the disk is full”/,
      "Keep the issue open, and look at that other error.",
    ],
    ["rarer", "PPPPPPPPPEPPPPPPPPPP", "improved", /^Rarer/, "Keep the fix, and look at the failures that remain."],
    [
      "still happening",
      "EEP".repeat(7),
      "not-improved",
      /^Still happening/,
      "Keep the issue open, and look at the failures that remain.",
    ],
    [
      "back",
      "P".repeat(14) + "E".repeat(7),
      "not-improved",
      /^Came back.*seen again from/,
      "Find what changed when it came back.",
    ],
  ])("calls an error %s", async (_, after, verdict, summary, nextStep) => {
    setConfig({ changes: [ofError(-21)] });
    await storeRuns([...runs(-41, "PE".repeat(10)), ...runs(-21, after)]);
    expect((await change()).overall).toMatchObject({
      subject: "error",
      verdict,
      summary: expect.stringMatching(summary),
      nextStep,
    });
  });

  test("counts a job that has the error only after, and leaves out one that never had it", async () => {
    setConfig({ changes: [ofError(-10, { jobs: undefined })] });
    const letters = {
      "ci-a": "PEPEPEPEPE" + "P".repeat(10),
      "ci-b": "P".repeat(10) + "PPEPPPEPPP",
      "ci-c": "P".repeat(20),
    };
    await storeRuns(Object.entries(letters).flatMap(([job, all]) => runs(-20, all, { job })));
    await storeRuns(runs(-20, "E".repeat(20), { job: "other-repo", repo: "acme/other" }));
    const { overall, comparisons } = await change();
    expect(comparisons.map(({ job }) => job)).toEqual(["ci-a", "ci-b", "ci-c"]);
    expect(overall).toMatchObject({ before: { hits: 5, runs: 20 }, after: { hits: 2, runs: 20 } });
  });

  test("does not call an error gone whose test stopped running", async () => {
    setConfig({ changes: [ofError(-10)] });
    await storeRuns([...runs(-20, "E".repeat(10)), ...runs(-10, "P".repeat(10), { tests: { boots: null } })]);
    expect((await change()).overall).toMatchObject({ verdict: "inconclusive", headline: "No longer tested" });
  });

  test("finds no sign of a change across jobs that go on as they were", async () => {
    setConfig({ changes: [fix(-12)] });
    await storeRuns(
      ["ci-a", "ci-b"].flatMap((job, index) => runs(-24, (index ? "PPFPPP" : "PFPP").repeat(6).slice(0, 24), { job })),
    );
    const { overall } = await change();
    expect(overall.summary).toMatch(
      /^No sign of a change across 2 jobs: 5 of 24 runs failed before and 5 of 24 after\./,
    );
    // The reference for [[3, 12, 3, 12], [2, 12, 2, 12]].
    expect(overall.evidence.improved).toBeCloseTo(0.272971, 5);
    expect(await getJson("/badges/changes/fix?format=json")).toMatchObject({
      message: "no sign of a change across 2 jobs",
    });
  });

  test("says that a job which passed every time has new failures", async () => {
    setConfig({ changes: [fix(-5)] });
    await storeRuns(runs(-14, "P".repeat(9) + "PFPFP"));
    expect(await change()).toMatchObject({
      overall: { headline: "New failures" },
      comparisons: [{ headline: "New failures" }],
    });
  });
});

describe("the overall verdict hides nothing", () => {
  const ofError = (day, fields = {}) => fix(day, { repo: REPO, error: ERROR, ...fields });
  const flaky = (day, job = "ci-e2e") => runs(day, "PE".repeat(10), { job });
  const fixed = () => [...flaky(-32), ...runs(-12, "P".repeat(12))];
  const backported = (backport) => ofError(-12, { branch: "main", backports: [{ branch: "release-1", ...backport }] });
  const onRelease = (job) => runs(-31.5, "E".repeat(31), { job, branch: "release-1" });
  const OPEN = /^Keep the issue open/;

  test.each([
    [
      "runs that die before their tests",
      [ofError(-12)],
      () => [...flaky(-32), ...runs(-12, "F".repeat(12), { tests: {}, failureText: "no lease" })],
      /^No longer tested/,
      /^Run the tests that stopped/,
    ],
    [
      "a return after a later change",
      [ofError(-40), fix(-25, { id: "later" })],
      () => [...flaky(-60), ...runs(-40, "P".repeat(20) + "E".repeat(20))],
      /^Came back/,
      /^Find what changed/,
    ],
    [
      "a return of an error that was only rarer",
      [ofError(-45)],
      () => [...runs(-65, "EEPE".repeat(5)), ...runs(-45, "PPPPPPPPEPPPPPPPPPPP" + "E".repeat(25))],
      /^Came back/,
      /^Find what changed/,
    ],
    [
      "a recovery that came later",
      [ofError(-50)],
      () => [...flaky(-70), ...runs(-50, "EEP".repeat(6) + "P".repeat(32))],
      /^Still happening.*only later/,
      /what else changed/,
    ],
    [
      "a job that has not run since",
      [ofError(-12)],
      () => [...fixed(), ...flaky(-32, "ci-b")],
      /20 of 40 runs before.*But ci-b had the error too/,
      OPEN,
    ],
    [
      "a new job that has the error",
      [ofError(-12)],
      () => [...fixed(), ...runs(-12, "E".repeat(12), { job: "ci-b" })],
      /^Rarer.*12 of 24 after.* But ci-b has the error in 12 of 12/,
      OPEN,
    ],
    [
      "a job that got worse",
      [fix(-15)],
      () => [...runs(-45, "FFP".repeat(10) + "P".repeat(15)), ...runs(-45, "P".repeat(30) + "PFFPFF", { job: "ci-b" })],
      /But ci-b got worse/,
      /jobs or backports/,
    ],
    [
      "a backport that could not be looked up",
      [backported({ pull: 77 })],
      () => [...fixed(), ...onRelease("ci-b")],
      /backport to release-1 is not judged.*could not be looked up/,
      OPEN,
    ],
    [
      "a backport with no job",
      [backported({ mergedAt: iso(-10) })],
      fixed,
      /backport to release-1 is not judged/,
      OPEN,
    ],
    [
      "a backport that did nothing, in the same job",
      [backported({ mergedAt: iso(-10) })],
      () => [...fixed(), ...onRelease("ci-e2e")],
      /^Too early to tell: .* on release-1 it was in 22 of 22 runs before and 9 of 9 after/,
      OPEN,
    ],
    [
      "runs after that were all aborted",
      [ofError(-6)],
      () => [...flaky(-26), ...runs(-6, "PPPPPP", { result: "aborted" })],
      /no run after the change can be counted/,
      /^Wait/,
    ],
    [
      "a wrong branch, with no jobs named",
      [ofError(-12, { branch: "master", jobs: undefined })],
      fixed,
      /stored runs are on main/,
      /^Correct the change's branch/,
    ],
    [
      "a baseline that is silent on the error",
      [
        ofError(-12, {
          baselines: [{ job: "ci-*", passed: 9, failed: 5, from: iso(-40), to: iso(-13), source: "a wiki" }],
        }),
      ],
      () => runs(-12, "PPP"),
      /^No data/,
      /withError/,
    ],
  ])("such as %s", async (_, changes, stored, summary, nextStep) => {
    setConfig({ changes });
    await storeRuns(stored());
    expect((await change()).overall).toMatchObject({
      summary: expect.stringMatching(summary),
      nextStep: expect.stringMatching(nextStep),
    });
  });
});

describe("pasted Markdown", () => {
  const PUBLIC = "https://ci.example.org";
  const declared = fix(-3, { repo: REPO, commit: "abcdef1" });
  async function copy(query = "") {
    const markdown = await textOf(`/changes/fix?format=markdown${query}`);
    const [page, chart] = [...markdown.matchAll(/\]\((.*?)\)/g)].map(([, link]) =>
      link.replace(PUBLIC, "").replace("/api/v1", ""),
    );
    return { markdown, page, chart };
  }

  test("shows for good what was stored and declared when it was copied", async () => {
    setConfig({ publicUrl: PUBLIC, changes: [declared] });
    await storeRuns([...runs(-53, "FFPFF".repeat(10)), ...runs(-2, "PP", { commit: "1234567" })]);
    const { markdown, page, chart } = await copy();
    expect(markdown).toContain("2 of 2");
    const seen = () => Promise.all([getJson(page), textOf(chart)]);
    const first = await seen();
    expect(first[0].comparisons).toMatchObject([{ after: { passed: 2 }, verdict: "inconclusive" }]);

    await storeRuns(runs(-0.5, "P"));
    expect(await firstJob()).toMatchObject({ verdict: "improved" });
    await storeRuns([...runs(-60, "PPP"), ...runs(-9, "FFF", { job: "ci-new" })]);
    await saveAncestry(REPO, "abcdef1", "1234567", false);
    const outages = [{ from: iso(-9), to: iso(-6), text: "Quota" }];
    setConfig({
      publicUrl: PUBLIC,
      changes: [declared, fix(-1.5, { id: "later" })],
      notes: [{ at: iso(-9), text: "A note" }],
      outages,
    });
    expect(await seen()).toEqual(first);
    const releasedLink = page.replace(/frozen=.*?&/, "");
    expect((await getJson(releasedLink)).comparisons).toHaveLength(2);
  });

  test("holds the chart that is shown, or says why there is none", async () => {
    await storeRuns(["ci-a", "ci-b"].flatMap((job) => runs(-6, "FFFPPP", { job })));
    setConfig({ publicUrl: PUBLIC, changes: [declared] });
    expect((await copy("&job=ci-b")).chart).toContain("job=ci-b");
    setConfig({ changes: [declared] });
    expect((await copy()).markdown).toMatch(/no chart.*publicUrl/);
  });
});

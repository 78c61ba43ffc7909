import { describe, expect, test } from "vitest";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { loadConfig } from "@/lib/config";
import { callApi, getJson } from "../support/api";
import { FIX, HALF, story } from "../support/fix-story";
import { lifeFixture, triageLink } from "../support/life-fixture";
import { setConfig, storeRuns } from "../support/stored-runs";
import { ERROR, idOf, iso, REPO, REWORDED, runs } from "../support/stories";

const RELEASE = { job: "ci-e2e-release", branch: "release-1" };
const textOf = async (address) => (await callApi(address)).text();

describe("an error in half of 30 runs, whose fix merges", () => {
  test("is gone after 10 clean runs", async () => {
    const { overall, error } = await story(-10.5, runs(-40, HALF + "P".repeat(10)));
    expect(overall).toMatchObject({ answer: "gone", verdict: "improved", before: { hits: 15, runs: 30 } });
    expect([overall.after, error.state]).toEqual([{ hits: 0, runs: 10, unreached: 0 }, "gone"]);
  });

  test("is replaced if the test fails as often in other words", async () => {
    const { overall, error } = await story(-20.5, runs(-50, HALF + "RP".repeat(10)));
    expect(overall).toMatchObject({ answer: "replaced", verdict: "not-improved", replacedBy: idOf(REWORDED) });
    expect([overall.summary, error.state]).toEqual([expect.stringContaining(REWORDED), "persists"]);
  });

  describe("and runs that time out", () => {
    /** The fix's runs, of which every other one runs out of time once these tests have passed. */
    const timingOut = (failureText, tests) => [
      ...runs(-50, HALF),
      ...runs(-20, "P".repeat(10), { every: 2, failureText, tests }),
      ...runs(-19, "P".repeat(10), { every: 2 }),
    ];

    test.each([
      ["The suite timed out", "The test runner stopped: The suite timed out", { boots: null }],
      ["The job timed out", "The job timed out\nwaiting for the operator", {}],
    ])("is replaced if its test now hangs as often: %s", async (title, text, tests) => {
      const { overall, error } = await story(-20.5, timingOut(text, tests));
      expect(overall).toMatchObject({ answer: "replaced", after: { hits: 0, runs: 10, unreached: 10 } });
      expect([overall.summary, error.state]).toEqual([expect.stringContaining(title), "persists"]);
    });

    test("is gone if they do so after its test has passed", async () => {
      const { overall } = await story(-20.5, timingOut("The job timed out", { boots: null, upgrades: null }));
      expect(overall.answer).toBe("gone");
    });

    test("is gone if they did so as often before", async () => {
      const asEver = runs(-49.9, "P".repeat(25), { every: 2, failureText: "The job timed out", tests: {} });
      expect((await story(-20.5, [...runs(-50, HALF + "P".repeat(20)), ...asEver])).overall.answer).toBe("gone");
    });
  });

  test("is replaced by words that were seen once before", async () => {
    const { overall } = await story(-20.5, runs(-51, "R" + HALF + "RP".repeat(10)));
    expect(overall).toMatchObject({ answer: "replaced", replacedBy: idOf(REWORDED) });
  });

  test("is replaced if it is in one job, however many clean runs another has", async () => {
    const busy = runs(-50, HALF.repeat(4) + "P".repeat(80), { job: "ci-busy", every: 0.25 });
    const { overall } = await story(-20.1, [...busy, ...runs(-50, HALF + "RP".repeat(10))]);
    expect([overall.answer, overall.summary]).toEqual(["replaced", expect.stringContaining("10 of 20 runs of ci-e2e")]);
  });

  test("is not shown to be gone by the legs of a matrix that never had it", async () => {
    const leg = (os, day, letters) => runs(day, letters, { labels: { os } });
    const { overall } = await story(-20.4, [...leg("windows", -50, HALF), ...leg("linux", -49.9, "P".repeat(50))]);
    expect(overall).toMatchObject({ answer: "untested", before: { hits: 15, runs: 30 }, after: { runs: 0 } });
  });

  test("is not shown to be gone while as many imported runs fail with no tests", async () => {
    const untold = runs(-19.5, "P".repeat(10), {
      every: 2,
      origin: "import",
      failureText: "The job failed, and was imported without its tests",
      tests: {},
    });
    const { overall } = await story(-20.5, [...runs(-50, HALF), ...runs(-20, "P".repeat(10), { every: 2 }), ...untold]);
    expect(overall.verdict).toBe("inconclusive");
  });

  test("is not gone by a job's runs on PRs while its runs on the branch have it", async () => {
    const onPulls = runs(-40, HALF.repeat(2) + "P".repeat(20), { every: 0.5, type: "presubmit" });
    const { overall, error } = await story(-10.2, [
      ...onPulls.map((run, index) => ({ ...run, pull: 100 + index })),
      ...runs(-39.9, HALF + "E".repeat(10), { type: "postsubmit" }),
    ]);
    expect([overall.verdict === "improved", error.state]).toEqual([false, "persists"]);
  });

  test("is not gone while a job that had it has not got there since", async () => {
    const other = runs(-40, "E".repeat(30) + "S".repeat(10), { job: "ci-other" });
    expect((await story(-10.5, [...runs(-40, HALF + "P".repeat(10)), ...other])).error.state).toBe("verifying");
  });

  test("has come back if it is seen after the fix is reverted", async () => {
    const pulls = { 3: { day: -10.5, body: `Reverts ${REPO}#2` } };
    const { overall, error } = await story(-20.5, runs(-50, HALF + "P".repeat(10) + "EP".repeat(5)), { pulls });
    expect([overall.answer, overall.branches[0].state, error.state]).toEqual(["came-back", "returned", "returned"]);
    expect([overall.summary, overall.nextStep]).toEqual([
      expect.stringContaining("It was gone, and was seen again"),
      expect.stringContaining("why it was reverted"),
    ]);
    expect(await textOf(`/errors/${error.id}?format=markdown`)).toContain("and its fix was reverted");
  });

  test.each([
    [1, "active"],
    [12, "quiet"],
  ])("once the fix is reverted, %d clean runs without it leave it %s", async (clean, state) => {
    const pulls = { 3: { day: -clean - 0.5, body: `Reverts ${REPO}#2` } };
    const stored = runs(-40 - clean, HALF + "P".repeat(10 + clean));
    const { overall, error } = await story(-clean - 10.5, stored, { pulls });
    expect([overall.branches[0].state, error.state]).toEqual([state, state]);
    expect(overall.nextStep).toContain("why it was reverted");
  });

  describe("and is reverted, and lands again by a revert of that", () => {
    const undoing = (number, day, more = "") => ({ day, body: `Reverts ${REPO}#${number}${more}` });
    const stored = (since) => runs(-60, HALF + "P".repeat(5) + "EEEEE" + since);

    test.each(["", "\n\nFixes #1"])("is gone by the second landing, whose text ends in %j", async (more) => {
      const pulls = { 3: undoing(2, -25.5, more), 4: undoing(3, -20.5, more) };
      const { overall, error } = await story(-30.5, stored("P".repeat(20)), { pulls });
      expect(error).toMatchObject({ state: "gone", fix: { pull: 4, after: { hits: 0, runs: 20 } } });
      expect(error.fixes.toSorted()).toEqual([FIX, "acme-widget-4"]);
      expect(overall.nextStep).toBe("Look at #4, which landed it again.");
      const before = `asOf=${iso(-21)}`;
      expect((await getJson(`/changes/${FIX}?${before}`)).overall.nextStep ?? "").not.toContain("#4");
      expect((await getJson(`/errors/${error.id}?${before}`)).state).toBe("fixing");
    });

    test("needs no backport where the first one's cherry-pick stayed", async () => {
      const pick = { day: -30.4, body: "This is an automated cherry-pick of #2", base: RELEASE.branch };
      const pulls = { 3: pick, 4: undoing(2, -25.5), 5: undoing(4, -20.5) };
      const all = [...stored("P".repeat(20)), ...runs(-60, HALF + "PPPP", RELEASE), ...runs(-1, "P", RELEASE)];
      const { error } = await story(-30.5, all, { pulls });
      expect(error.branches.map(({ state }) => state)).toEqual(["gone", "gone"]);
      expect(error.story.filter(({ kind, number }) => kind === "fix-merged" && number === 3)).toHaveLength(1);
    });

    test.each([
      ["gone", "P".repeat(30)],
      ["persists", "EP".repeat(15)],
    ])("leaves main %s where only a cherry-pick was reverted and landed again", async (state, since) => {
      const base = RELEASE.branch;
      const pick = { day: -30.4, body: "This is an automated cherry-pick of #2", base };
      const pulls = { 3: pick, 4: { ...undoing(3, -28.5), base }, 5: { ...undoing(4, -26.5), base } };
      const all = [...runs(-60, HALF + since), ...runs(-60, HALF + "PPEE" + "P".repeat(26), RELEASE)];
      const { error } = await story(-30.5, all, { pulls });
      expect(error.branches.map(({ branch, state }) => [branch, state])).toEqual([
        ["main", state],
        [base, "gone"],
      ]);
    });

    test("persists if it goes on", async () => {
      const pulls = { 3: undoing(2, -25.5), 4: undoing(3, -20.5) };
      const { error } = await story(-30.5, stored("EP".repeat(10)), { pulls });
      expect(error).toMatchObject({ state: "persists", fix: { pull: 4 } });
    });

    test("has no fix once that is reverted too", async () => {
      const pulls = { 3: undoing(2, -25.5), 4: undoing(3, -20.5), 5: undoing(4, -10.5, "\n\nFixes #1") };
      const { error } = await story(-30.5, stored("P".repeat(10) + "EP".repeat(5)), { pulls });
      expect([error.fix, error.fixes.toSorted()]).toEqual([null, [FIX, "acme-widget-4"]]);
    });

    test("has no second fix if the revert never merged", async () => {
      const pulls = { 3: { ...undoing(2, -25.5), mergedAt: undefined }, 4: undoing(3, -20.5) };
      expect((await story(-30.5, runs(-60, HALF + "P".repeat(30)), { pulls })).error.fixes).toEqual([FIX]);
    });

    test("is followed where only the config declares the fix", async () => {
      const changes = [{ repo: REPO, pull: 2, error: "operator is not ready" }];
      const { github, askGitHub } = await lifeFixture({ token: "personal", issues: [], changes });
      await storeRuns(stored("P".repeat(20)));
      for (const [number, { day, body }] of [{ day: -30.5 }, undoing(2, -25.5), undoing(3, -20.5)].entries())
        github.pulls.set(number + 2, { body, openedAt: iso(day - 1), mergedAt: iso(day) });
      await askGitHub();
      expect(await getJson(`/errors/${idOf(ERROR)}`)).toMatchObject({ state: "gone", fix: { pull: 4 } });
    });
  });

  test("asks to close its issue only while that is open", async () => {
    const { github, addIssue, askGitHub } = await lifeFixture({ token: "personal", comments: [REPO] });
    await storeRuns(runs(-35, HALF, { origin: "import" }));
    await storeRuns(runs(-5.25, "P".repeat(10), { every: 0.5, origin: "import" }));
    addIssue(1, triageLink({ text: "operator is not ready" }), { openedAt: iso(-9) });
    github.pulls.set(2, { body: "Fixes #1", openedAt: iso(-7), mergedAt: iso(-5.5) });
    const said = async () => (await askGitHub(), github.comments.find(({ issue }) => issue === 2).body);
    expect(await said()).toContain("Close the issue.");
    github.issues.get(1).closedAt = iso(-0.1);
    expect(await said()).not.toMatch(/close the issue/i);
    expect((await getJson(`/changes/${FIX}`)).overall.nextStep).toBe("Leave the issue closed.");
    expect((await getJson(`/changes/${FIX}?asOf=${iso(-0.2)}`)).overall.nextStep).toBe("Close the issue.");
  });

  test("does not ask to keep a closed issue open", async () => {
    expect((await story(-10.5, runs(-40, HALF + "RP".repeat(5)))).overall.nextStep).toBe(
      "Look at the error that took its place.",
    );
  });

  test("is quiet if it stopped before the fix", async () => {
    const { overall, error } = await story(-10.5, runs(-46, "E".repeat(30) + "P".repeat(16)));
    expect([overall.verdict, error.state]).toEqual(["inconclusive", "quiet"]);
  });

  test("is not shown to be gone by runs that die in set-up", async () => {
    const { overall, error } = await story(-10.5, runs(-40, HALF + "SSSSPSSSSS"));
    expect(overall).toMatchObject({ answer: "too-early", after: { hits: 0, runs: 1, unreached: 9 } });
    expect([overall.summary, error.state]).toEqual([
      expect.stringMatching(/0 of 1 .*9 .*never got there/),
      "verifying",
    ]);
  });

  test("is untested if its test is skipped", async () => {
    const { overall, error } = await story(-10.5, runs(-40, HALF + "K".repeat(10)));
    expect([overall.answer, overall.verdict, error.state]).toEqual(["untested", "inconclusive", "verifying"]);
  });

  test("needs a backport where a release branch goes on failing", async () => {
    const stored = [...runs(-40, HALF + "P".repeat(10)), ...runs(-40, HALF + "E".repeat(10), RELEASE)];
    const { overall, error, board } = await story(-10.5, stored);
    expect(overall).toMatchObject({ answer: "gone", headline: "Gone on main" });
    expect(Object.fromEntries(overall.branches.map(({ branch, hasFix, state }) => [branch, [hasFix, state]]))).toEqual({
      main: [true, "gone"],
      "release-1": [false, "needs-backport"],
    });
    expect(overall.nextStep).not.toMatch(/close the issue/i);
    expect(error.state).toBe("needs-backport");
    expect(board.failing).toMatchObject([{ job: RELEASE.job, state: "needs-backport" }]);
    expect(await getJson("/branches/release-1")).toMatchObject({ ready: false, errors: [{ state: "needs-backport" }] });
    expect(await textOf("/branches/release-1?format=markdown")).not.toMatch(/Gone/);
  });

  test("has come back with a hit after 14 clean runs", async () => {
    const { overall, error, board } = await story(-15.5, runs(-45, HALF + "P".repeat(14) + "E"));
    expect([overall.answer, overall.verdict, error.state]).toEqual(["came-back", "not-improved", "returned"]);
    expect(board.returned.map(({ id }) => id)).toEqual([idOf(ERROR)]);
    expect((await getJson(`/badges/changes/${FIX}?format=json`)).message).toMatch(/came back/i);
  });

  test("is gone by a second fix, which the first gets no credit for", async () => {
    const stored = runs(-65, HALF + "EP".repeat(10) + "P".repeat(15));
    const { overall, error } = await story(-35.5, stored, { pulls: { 3: { day: -15.5 } } });
    expect(overall).toMatchObject({ answer: "still-happening", after: { hits: 10, runs: 20 } });
    expect(error).toMatchObject({ state: "gone", fix: { change: "acme-widget-3" } });
    expect((await getJson("/changes/acme-widget-3")).overall).toMatchObject({ answer: "gone", after: { runs: 15 } });
  });

  test("has one set of figures though another failure shifts the pass rate near the merge", async () => {
    const before = "EPPP".repeat(10) + "EOOO".repeat(4);
    const { overall, comparisons } = await story(-25.5, runs(-81, before + "P".repeat(25)));
    expect(overall).toMatchObject({ answer: "gone", before: { hits: 14, runs: 56 } });
    expect(comparisons).toMatchObject([{ before: { passed: 30, failed: 26 }, after: { passed: 25 } }]);
    const { items } = await getJson(`/changes/${FIX}/runs?job=ci-e2e&limit=200`);
    expect(items.filter(({ side, counted }) => side === "before" && counted)).toHaveLength(56);
  });
});

describe("a declared change", () => {
  const declare = async (change, stored) => {
    await lifeFixture({ changes: [{ id: "fix", jobs: ["ci-*"], ...change }] });
    await storeRuns(stored);
    return (await getJson("/changes/fix")).overall;
  };

  test("stays gone when a backport a month later is declared", async () => {
    const main = runs(-123, "EEEEP".repeat(8) + "P".repeat(83));
    const release = runs(-92, "PPPPPPPPPE".repeat(4) + "P".repeat(12), RELEASE);
    const backports = [{ branch: "release-1", mergedAt: iso(-52.5) }];
    const overall = await declare({ mergedAt: iso(-83.5), branch: "main", error: ERROR, backports }, [
      ...main,
      ...release,
    ]);
    expect(overall.answer).toBe("gone");
    expect(overall.branches[0]).toMatchObject({ before: { hits: 32, runs: 40 }, after: { hits: 0, runs: 83 } });
  });

  test.each([
    ["never worked", "PE".repeat(5), "still-happening", "persists"],
    ["is hit a little less often, as by chance", "EPPEPEPPEP", "too-early", "persists"],
    ["was hit in its first run", "E", "too-early", "persists"],
    ["was hit once in ten runs", "EPPPPPPPPP", "rarer", "persists"],
    ["has had one clean run", "P", "gone", "verifying"],
  ])("whose backport %s gets no credit there for what it did on main", async (_, after, answer, state) => {
    const backports = [{ branch: "release-1", mergedAt: iso(-10.5) }];
    const overall = await declare({ mergedAt: iso(-30.5), branch: "main", error: ERROR, backports }, [
      ...runs(-60, HALF + "P".repeat(30)),
      ...runs(-40, HALF + after, RELEASE),
    ]);
    expect([overall.answer, ...overall.branches.map((branch) => branch.state)]).toEqual([answer, "gone", state]);
    if (overall.verdict !== "improved") expect(overall.summary).toMatch(/on release-1 it was in 15 of 30 runs before/);
  });

  test.each([
    ["always failed, and still does", "E".repeat(30), "E".repeat(10), "still-happening"],
    ["always failed, and has had three runs", "E".repeat(30), "EEE", "too-early"],
    ["never had it, and has had it once", "P".repeat(30), "PPE" + "P".repeat(16), "rarer"],
    ["had it once, and has had it once more", "E" + "P".repeat(29), "PPPPE" + "P".repeat(7), "rarer"],
  ])("whose backport's branch %s", async (_, before, after, answer) => {
    const backports = [{ branch: "release-1", mergedAt: iso(-20.5) }];
    const overall = await declare({ mergedAt: iso(-30.5), branch: "main", error: ERROR, backports }, [
      ...runs(-60, HALF + "P".repeat(30)),
      ...runs(-50, before + after, RELEASE),
    ]);
    expect(overall.answer).toBe(answer);
    expect(overall.summary.includes("had it in none before")).toBe(!before.includes("E"));
  });

  test("that worked only in its backport names no branch where its jobs have none", async () => {
    const backports = [{ branch: "release-1", mergedAt: iso(-30.5) }];
    const { summary, nextStep } = await declare({ mergedAt: iso(-10.5), error: ERROR, backports }, [
      ...runs(-40, HALF + "PE".repeat(5), { branch: null }),
      ...runs(-60, HALF + "P".repeat(30), RELEASE),
    ]);
    expect(summary).toContain("outside its backports it was in 15 of 30 runs before");
    expect(nextStep).toContain("remain outside its backports");
  });

  const onRelease = (...stored) =>
    declare(
      {
        mergedAt: iso(-30.5),
        branch: "main",
        error: ERROR,
        backports: [{ branch: "release-1", mergedAt: iso(-30.5) }],
      },
      [...runs(-90, HALF.repeat(2) + "P".repeat(30)), ...stored.flat()],
    );

  test("compares each job of a backport with itself, where one with few hits has not run since", async () => {
    const calm = runs(-81, "E" + "P".repeat(99), { ...RELEASE, job: "ci-calm", every: 0.5 });
    expect((await onRelease(calm, runs(-60, HALF + "EPPPPEPPPPPP", RELEASE))).answer).toBe("rarer");
  });

  test("compares each job of a backport with itself, where one with many hits has not run since", async () => {
    const broken = runs(-61, "E".repeat(30), { ...RELEASE, job: "ci-broken" });
    const { answer, summary } = await onRelease(broken, runs(-60, "EPPPP".repeat(9), RELEASE));
    expect(answer).toBe("still-happening");
    expect(summary).toContain("6 of 30 runs before and 3 of 15 after, in the jobs that have run since");
  });

  test.each([
    ["E", "still-happening", "1 of 1 run before and 10 of 10 after"],
    ["", "too-early", "10 of 10 runs after"],
  ])("is not improved while a new branch with the runs %j before always has it", async (before, answer, counts) => {
    const overall = await onRelease(runs(-30 - before.length, before + "E".repeat(10), RELEASE));
    expect([overall.answer, overall.summary]).toEqual([answer, expect.stringContaining(`it was in ${counts}.`)]);
  });

  test.each([
    ["more often than main did", "EEEP".repeat(5), "too-early"],
    ["seldom", "EPPPPPPPPP".repeat(2), "rarer"],
  ])("is judged by the other branches' rate where one with three runs before has it %s", async (_, after, answer) => {
    expect((await onRelease(runs(-33, "EEE" + after, RELEASE))).answer).toBe(answer);
  });

  const TIMEOUT = { failureText: "The job timed out\nwaiting for a lease", tests: {} };

  test.each([
    ["is not replaced during", [], "too-early"],
    ["is gone in spite of", runs(-57, "P".repeat(56)), "gone"],
    ["stays gone at a timeout long after", [...runs(-57, "P".repeat(56)), ...runs(-1, "P", TIMEOUT)], "gone"],
  ])("%s one bad day of timeouts soon after it", async (_, later, answer) => {
    const overall = await declare({ mergedAt: iso(-60.5), error: ERROR }, [
      ...runs(-120, "EPPPP".repeat(12) + "PP"),
      ...runs(-58, "P".repeat(7), { every: 0.1, ...TIMEOUT }),
      ...later,
    ]);
    expect(overall.answer).toBe(answer);
  });

  test("is replaced by weeks of hanging, though something else then ends that", async () => {
    const overall = await declare({ mergedAt: iso(-50.5), error: ERROR }, [
      ...runs(-80, HALF),
      ...runs(-50, "P".repeat(12), { every: 2, ...TIMEOUT }),
      ...runs(-49, "P".repeat(12), { every: 2 }),
      ...runs(-26, "P".repeat(25)),
    ]);
    expect(overall.answer).toBe("replaced");
  });

  test.each([
    ["times out", "P", TIMEOUT],
    ["fails its test in other words", "R", {}],
  ])("is gone though a matrix's leg that never had it now %s", async (_, letter, fate) => {
    const overall = await declare({ mergedAt: iso(-20.5), error: ERROR }, [
      ...runs(-50, HALF + "P".repeat(20), { labels: { os: "windows" } }),
      ...runs(-49.9, "P".repeat(30), { labels: { os: "linux" } }),
      ...runs(-19.9, letter.repeat(19), { labels: { os: "linux" }, ...fate }),
    ]);
    expect(overall.answer).toBe("gone");
  });

  test("is not replaced by other failures at the rate that its recorded baseline had them", async () => {
    const counts = { passed: 25, failed: 25, withError: 10 };
    const baselines = [{ job: "ci-e2e", ...counts, from: iso(-70), to: iso(-21), source: "a wiki" }];
    const overall = await declare({ mergedAt: iso(-20.5), error: ERROR, baselines }, runs(-20, "SPPP".repeat(5)));
    expect(overall.verdict).toBe("inconclusive");
  });

  test("is gone if runs time out after its test has passed, though a test that had it no longer runs", async () => {
    const overall = await declare({ mergedAt: iso(-20.5), error: ERROR }, [
      ...runs(-50.5, "P", { tests: { boots: null, upgrades: null, "legacy path": ERROR } }),
      ...runs(-50, HALF),
      ...runs(-20, "P".repeat(10), {
        every: 2,
        failureText: "The job timed out",
        tests: { boots: null, upgrades: null },
      }),
      ...runs(-19, "P".repeat(10), { every: 2 }),
    ]);
    expect(overall.answer).toBe("gone");
  });

  test("is not proven against a recorded baseline while another error fails as often", async () => {
    const baseline = {
      job: "ci-e2e",
      passed: 25,
      failed: 25,
      withError: 25,
      from: iso(-70),
      to: iso(-21),
      source: "a wiki",
    };
    const overall = await declare(
      { mergedAt: iso(-20.5), error: ERROR, baselines: [baseline] },
      runs(-20, "RP".repeat(10)),
    );
    expect([overall.verdict, overall.summary]).toEqual(["inconclusive", expect.stringContaining(REWORDED)]);
  });

  test("gets no credit for what mends a job 25 runs later", async () => {
    const overall = await declare({ mergedAt: iso(-55.5) }, runs(-85, "E".repeat(55) + "P".repeat(30)));
    expect(overall).toMatchObject({ answer: "unchanged", after: { hits: 25, runs: 25 } });
    expect(overall.summary).toMatch(/better only later/);
  });

  test("keeps its recorded baseline beside an imported run with no tests", async () => {
    const baseline = {
      passed: 10,
      failed: 40,
      withError: 40,
      from: iso(-60),
      to: iso(-11),
      source: "the old dashboard",
    };
    const overall = await declare(
      { mergedAt: iso(-10.5), jobs: ["ci-e2e"], error: ERROR, baselines: [{ job: "ci-e2e", ...baseline }] },
      [...runs(-20, "P", { origin: "import", result: "failed", tests: {} }), ...runs(-10, "P".repeat(10))],
    );
    expect(overall).toMatchObject({ answer: "gone", recorded: true, before: { hits: 40, runs: 50 } });
  });

  test("is judged again when the config changes, before and after its answer is stored", async () => {
    expect((await declare({ mergedAt: iso(-10.5), error: ERROR }, runs(-40, HALF + "P".repeat(10)))).answer).toBe(
      "gone",
    );
    setConfig({ changes: [{ id: "fix", jobs: ["ci-*"], mergedAt: iso(-30.5), error: ERROR }] });
    const { overall } = await getJson("/changes/fix");
    expect(overall.answer).not.toBe("gone");
    await tidyDatabase(loadConfig());
    expect((await getJson("/changes/fix")).overall).toEqual(overall);
  });
});

describe("a job's status", () => {
  async function statusOf(stored) {
    await lifeFixture();
    await storeRuns(stored);
    return { board: await getJson("/board"), branch: await getJson("/branches/main") };
  }

  test("is no result, and not green, after runs that ended in error or were aborted or lost", async () => {
    const ends = {
      a: runs(-9, "X".repeat(8)),
      b: runs(-9, "A".repeat(8)),
      c: runs(-9, "P".repeat(8), { result: null, tests: {} }),
    };
    const { board, branch } = await statusOf([
      ...Object.entries(ends).flatMap(([job, end]) =>
        [...runs(-19, "P".repeat(10)), ...end].map((run) => ({ ...run, job })),
      ),
      ...runs(-19, "P".repeat(18), { job: "d" }),
    ]);
    expect(board.failing.map(({ job, kind, streak, since }) => [job, kind, streak, since]).sort()).toEqual(
      ["a", "b", "c"].map((job) => [job, "no-result", 8, iso(-9)]),
    );
    expect([branch.ready, branch.summary]).toEqual([false, expect.not.stringMatching(/All 4 jobs passed/)]);
    expect((await getJson("/jobs/a")).status).toMatchObject({ kind: "no-result", since: iso(-9) });
  });

  test("is stopped everywhere once a red job no longer runs", async () => {
    const { board, branch } = await statusOf([
      ...runs(-25, "PPPPEEEE"),
      ...runs(-25, "P".repeat(25), { job: "other" }),
    ]);
    expect([board.failing, board.stopped]).toMatchObject([[], [{ job: "ci-e2e", streak: 4 }]]);
    expect(branch.jobs.find(({ job }) => job === "ci-e2e").kind).toBe("stopped");
    expect((await getJson("/jobs/ci-e2e")).status.kind).toBe("stopped");
    expect(branch.summary).not.toMatch(/No open errors/);
  });

  test("is not failing on master once the job has moved to main", async () => {
    const postsubmit = { type: "postsubmit" };
    const { board } = await statusOf([
      ...runs(-12, "PPPPEEE", { ...postsubmit, branch: "master" }),
      ...runs(-5, "PPPPP", postsubmit),
    ]);
    expect([board.failing, board.branches]).toEqual([[], ["main"]]);
  });

  test("is still failing on a branch from which a PR is opened", async () => {
    const commit = "c".repeat(40);
    const { board } = await statusOf([
      ...runs(-9.5, "P".repeat(9), { type: "postsubmit" }),
      ...runs(-3, "E", { type: "postsubmit", branch: "release-1", commit }),
      ...runs(-2, "E", { type: "presubmit", pull: 7, head: commit }),
    ]);
    expect(board.failing.map((row) => row.branch)).toEqual(["release-1"]);
  });

  test("is still failing when four PRs have one error, one passes, and two more have it", async () => {
    const onPulls = runs(-4, "PPPPPPEEEEPEE", { every: 0.25 }).map((run, pull) => ({
      ...run,
      type: "presubmit",
      pull: pull + 1,
    }));
    const { board } = await statusOf(onPulls);
    expect([board.failing, board.recovered]).toMatchObject([[{ job: "ci-e2e", kind: "failing", repo: REPO }], []]);
  });
});

test("a PR that two declared changes name is in its error's story once", async () => {
  await lifeFixture({});
  const declared = { repo: REPO, pull: 2, mergedAt: iso(-10.5), error: idOf(ERROR) };
  setConfig({ changes: ["ci-e2e", "ci-*"].map((job, index) => ({ id: `fix-${index}`, jobs: [job], ...declared })) });
  await storeRuns(runs(-40, HALF + "P".repeat(10)));
  const { fixes, story: events } = await getJson(`/errors/${idOf(ERROR)}`);
  expect([fixes.length, events.filter(({ kind }) => kind === "fix-merged").length]).toEqual([2, 1]);
});

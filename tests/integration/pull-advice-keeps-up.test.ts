import { describe, expect, test } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { currentContext } from "@/lib/config/context";
import { database } from "@/lib/db/client";
import { pullAsMarkdown } from "@/lib/render/markdown/pull-comment";
import { reportPull } from "@/lib/reports/pull/pull";
import { sha } from "../support/github-stand-in";
import { hoursAgo, pullFixture, REPO } from "../support/pull-fixture";

const GREEN = "p".repeat(12);

/** The first job's leading result on PR 7. */
async function ask(ago?) {
  const report = await reportPull(currentContext(), { repo: REPO, pull: 7 }, ago && Date.parse(hoursAgo(ago)));
  const { advice, adviceText, run } = report.jobs[0].results[0];
  return {
    advice,
    adviceText,
    cause: run.diagnosis?.cause,
    comment: pullAsMarkdown(currentContext(), report, undefined),
  };
}

describe("an outage that hit a periodic and several PRs", () => {
  const error = "the registry is gone";

  /** It lasts until 10 hours before `ago`. */
  async function outage(ago = 0) {
    const fixture = await pullFixture({ comments: [REPO] });
    fixture.github.pulls.set(7, { head: sha("head of 7") });
    fixture.addOthers(GREEN, { ago: ago + 30 });
    for (let hours = 26; hours >= 10; hours--)
      fixture.addRun({ ago: ago + hours, error: hours < 15 ? error : undefined });
    for (const pull of [5, 6, 7, 8]) fixture.addRun({ pull, ago: ago + 18.5 - pull, error });
    return fixture;
  }

  test.each([0, 100])("ends with the periodic's passes, and the comment is edited (%d hours on)", async (ago) => {
    const { github, addRun, sync } = await outage(ago);
    await sync();
    await followUp({ pulls: [{ repo: REPO, pull: 7 }] });
    expect(github.comments[0].body).toContain("a rerun would fail too");
    await (await database()).pullRequest.updateMany({ data: { checkedAt: new Date(hoursAgo(ago)) } });
    for (const hours of [9, 8, 7, 6]) addRun({ ago: hours });
    await sync();
    await followUp();
    expect(await ask()).toMatchObject({ advice: "rerun", cause: "broken-for-everyone" });
    expect(github.comments[0].body).toMatch(/That has ended.*Rerun it.*\/test pull-e2e/);
  });

  test("goes on if PRs still have it while the periodic passes", async () => {
    const { addRun, sync } = await outage();
    for (const ago of [9, 8, 7, 6]) addRun({ ago });
    addRun({ pull: 9, ago: 7.5, error });
    await sync();
    expect((await ask()).advice).toBe("wait");
  });

  test("ends when the periodic passes its test, though another test keeps it red", async () => {
    const { addRun, sync } = await outage();
    for (const ago of [9, 8]) addRun({ ago, log: "Error: no quota is left\n" });
    for (const ago of [6, 5]) addRun({ ago, failures: { scales: "", paints: "the tint is off" } });
    await sync();
    expect([(await ask(7)).advice, (await ask()).advice]).toEqual(["wait", "rerun"]);
    expect((await ask()).comment).toContain("That has ended");
  });

  const WITHOUT_ITS_TEST = { failures: { paints: "" }, result: "SUCCESS" };

  test("is worth a rerun, but has not ended, once the periodic passes without its test", async () => {
    const { addRun, sync } = await outage();
    for (const ago of [9, 8, 7, 6]) addRun({ ago, ...WITHOUT_ITS_TEST });
    addRun({ ago: 3 });
    await sync();
    expect(await ask(4)).toMatchObject({ advice: "rerun", comment: expect.not.stringContaining("That has ended") });
    expect((await ask()).comment).toContain("That has ended");
  });

  test("is worth a rerun once two PRs pass without its test, until the periodic has it again", async () => {
    const { addRun, sync } = await outage();
    for (const pull of [20, 21]) addRun({ pull, ago: 49 - 2 * pull, ...WITHOUT_ITS_TEST });
    addRun({ ago: 3, error });
    await sync();
    expect([(await ask(8)).advice, (await ask()).advice]).toEqual(["wait", "wait"]);
    expect(await ask(5)).toMatchObject({ advice: "rerun", comment: expect.not.stringContaining("That has ended") });
  });

  test("outside any test is ended by a pass, and not by a run that failed in a step", async () => {
    const { addRun, addOthers, sync } = await pullFixture();
    const log = `Error: ${error}\n`;
    addOthers(GREEN, { ago: 30 });
    for (let ago = 26; ago >= 10; ago--) addRun({ ago, log: ago < 15 ? log : undefined });
    for (const pull of [5, 6, 7, 8]) addRun({ pull, ago: 18.5 - pull, log });
    addRun({ ago: 8, failures: { Build: "the builder has no disk left" } });
    addRun({ ago: 4 });
    await sync();
    expect((await ask(6)).advice).toBe("wait");
    expect((await ask()).comment).toContain("That has ended");
  });

  test("holds up no PR whose own job passes without its test", async () => {
    const { addRun, addOthers, sync } = await pullFixture();
    addOthers(GREEN, { ago: 30 });
    for (let ago = 26; ago >= 10; ago--) addRun({ ago, error: ago < 15 ? error : undefined });
    addRun({ pull: 7, ago: 11.5, error });
    for (const pull of [8, 9]) addRun({ pull, ago: 15 - pull, ...WITHOUT_ITS_TEST });
    await sync();
    expect(await ask()).toMatchObject({ advice: "rerun", cause: "broken-for-everyone" });
    expect((await ask()).comment).not.toContain("That has ended");
  });

  test("outlasts a rerun that never reached any test", async () => {
    const { addRun, sync } = await outage();
    addRun({ pull: 7, ago: 9, log: "Error: no quota is left\n" });
    addRun({ pull: 7, ago: 6, failures: { paints: "the tint is off" } });
    await sync();
    expect([(await ask(7)).advice, (await ask()).advice]).toEqual(["wait", "rerun"]);
  });

  test("is not ended by one PR's passes while the periodic fails, though only this PR has had it", async () => {
    const { addRun, addOthers, sync } = await pullFixture();
    addOthers(GREEN, { ago: 30 });
    for (let ago = 26; ago >= 10; ago--) addRun({ ago, error: ago < 15 ? error : undefined });
    addRun({ pull: 7, ago: 11.5, error });
    for (const ago of [9, 8]) addRun({ pull: 20, ago });
    addRun({ ago: 6, error });
    addRun({ ago: 4 });
    await sync();
    expect([(await ask(7)).advice, (await ask(5)).advice, (await ask()).advice]).toEqual(["wait", "wait", "rerun"]);
  });

  test("is not ended by the pass of one PR, which may hold the fix, but by those of two", async () => {
    const { addRun, sync } = await outage();
    addRun({ pull: 20, ago: 9 });
    addRun({ pull: 21, ago: 7 });
    await sync();
    expect([(await ask(8)).advice, (await ask()).advice]).toEqual(["wait", "rerun"]);
  });
});

test.each(["ABORTED", "error"])(
  "a rerun that ends as %s leaves the failure of its revision standing",
  async (result) => {
    const { addRun, sync } = await pullFixture();
    addRun({ pull: 7, ago: 9, log: "pkg/scale.go:12:3: undefined: replicas\n" });
    for (const ago of [8, 7]) addRun({ pull: 7, ago, result });
    addRun({ pull: 7, ago: 4, result, head: "mended" });
    await sync();
    expect(await ask(5)).toMatchObject({ advice: "look", cause: "likely-this-pr" });
    expect(await ask()).toMatchObject({ adviceText: "Rerun it: it ended with no result.", cause: undefined });
  },
);

describe("a rerun that fails in another way", () => {
  const BROKEN = { log: "pkg/scale.go:12:3: undefined: replicas\n" };
  const BUG = { error: "the replicas were miscounted" };
  const NO_QUOTA = { log: "Error: no quota is left\n" };
  const EVICTED = { log: "Building\n", files: { "podinfo.json": { pod: { status: { reason: "Evicted" } } } } };
  const stepEvicted = (why) => ({
    log: `"unit" pod "unit-test" failed: the pod ci-op-x/unit-test failed after 5m0s (failed containers: ): Evicted ${why}\n`,
  });
  const NODE_FULL = stepEvicted("The node was low on resource: memory.");
  const TOO_LARGE = stepEvicted("Pod ephemeral local storage usage exceeds the total limit of containers 2Gi.");
  const OTHER_TEST = { failures: { scales: "", paints: "the tint is off" } };

  test.each([
    { name: "evicted", runs: [BROKEN, EVICTED], leads: 0 },
    { name: "evicted twice, on a new base", runs: [BROKEN, EVICTED, { ...EVICTED, base: "next" }], leads: 0 },
    { name: "in a step that its node evicted", runs: [NO_QUOTA, NO_QUOTA, NODE_FULL], leads: 1 },
    { name: "in a step that outgrew its limit", runs: [NO_QUOTA, NO_QUOTA, TOO_LARGE], leads: 2 },
    { name: "stopped in its set-up", runs: [BROKEN, NO_QUOTA], leads: 0 },
    { name: "stopped before the test, on a new base", runs: [BUG, BUG, { ...NO_QUOTA, base: "next" }], leads: 1 },
    { name: "on a new base, where it may have compiled", runs: [BROKEN, { ...NO_QUOTA, base: "next" }], leads: 1 },
    {
      name: "perhaps further on in its script",
      runs: [NO_QUOTA, NO_QUOTA, { log: "Error: no such chart\n" }],
      leads: 2,
    },
    { name: "after a push", runs: [BROKEN, { ...EVICTED, head: "mended" }], leads: 1 },
    { name: "after one that got to its tests", runs: [BROKEN, OTHER_TEST, EVICTED], leads: 2 },
    { name: "having passed the test", runs: [BUG, BUG, OTHER_TEST], leads: 2 },
    { name: "by the PR's fault too", runs: [BUG, BUG, BROKEN], leads: 2 },
  ])("$name: run $leads stands", async ({ runs, leads }) => {
    const { addRun, addOthers, sync } = await pullFixture();
    addOthers(GREEN, { ago: 20 });
    runs.forEach((run, index) => addRun({ pull: 7, ago: 9 - index, ...run }));
    await sync();
    const [{ results, attempts }] = (await reportPull(currentContext(), { repo: REPO, pull: 7 })).jobs;
    expect(results[0].run).toEqual(attempts.toReversed()[leads]);
    if (leads < runs.length - 1) expect(results[0].adviceText).toBe("Look at your change.");
  });
});

test.each([
  { name: "all 4 tests, 3 times", runs: ["abcd", "abcd", "abcd"], cause: "likely-this-pr" },
  { name: "all 4 tests, once", runs: ["abcd"], cause: "cant-tell" },
  { name: "another test, 3 times", runs: ["b", "b", "b"], cause: "likely-this-pr" },
  { name: "its test and another, twice", runs: ["ab", "ab"], cause: "cant-tell" },
  { name: "another test each time", runs: ["b", "c"], cause: "known-flake" },
  { name: "its own test, 3 times", runs: ["a", "a", "a"], cause: "known-flake" },
])("the words of one test's flake in $name: $cause", async ({ runs, cause }) => {
  const { addRun, addOthers, sync } = await pullFixture();
  const error = "etcd lost its leader";
  addOthers("frpfrpfrpfrp", { ago: 20, error });
  const failuresOf = (tests) => Object.fromEntries([...tests].map((one) => [one === "a" ? "scales" : one, error]));
  runs.forEach((tests, index) => addRun({ pull: 7, ago: 9 - index, failures: failuresOf(tests) }));
  await sync();
  expect((await ask()).cause).toBe(cause);
});

describe("a merge conflict that only the log shows", () => {
  const CONFLICT = "Auto-merging go.mod\nCONFLICT (content): Merge conflict in go.mod\n";
  const MERGE = `${CONFLICT}Automatic merge failed; fix conflicts and then commit the result.\n`;
  const GITLAB = "Uploading artifacts for failed job\nERROR: No files to upload\nERROR: Job failed: exit code 1\n";

  test.each([
    { name: "a merge", log: MERGE },
    { name: "a script's clean-up", log: `${MERGE}Deleting cluster "widgets" ...\n` },
    { name: "the clean-up of Actions", log: `${MERGE}Post job cleanup.\nCleaning up orphan processes\n` },
    { name: "GitLab's clean-up", log: MERGE + GITLAB },
    { name: "Prow's clone", log: `$ git merge --no-ff 0a1b\n${MERGE}# Error: exit status 1\n# Total runtime: 9s\n` },
    { name: "a make target", log: `${MERGE}make: *** [Makefile:4: merge] Error 1\n` },
    { name: "a rebase", log: `${CONFLICT}error: could not apply 0a1b2c3... Scale up\nhint: Resolve all conflicts\n` },
    { name: "a deleted file", log: "CONFLICT (modify/delete): a.go deleted in HEAD and modified in 0a1b2c3.\n" },
  ])("asks for a rebase: $name", async ({ log }) => {
    const { addRun, sync } = await pullFixture();
    for (const pull of [4, 5, 6, 7]) addRun({ pull, ago: 10 - pull, log });
    await sync();
    expect(await ask()).toMatchObject({ adviceText: "Rebase your change.", cause: "likely-this-pr" });
  });

  test.each([
    { name: "the run got past it", runs: [{ pull: 7, log: `${MERGE}Taking ours.\nError: the registry is gone\n` }] },
    {
      name: "a clean-up follows a later error",
      runs: [{ pull: 7, log: `${MERGE}Error: no quota is left\n${GITLAB}` }],
    },
    { name: "a later target fails", runs: [{ pull: 7, log: `${MERGE}make: *** [Makefile:9: lint] Error 1\n` }] },
    {
      name: "a later test fails in silence",
      runs: [{ pull: 7, log: `${MERGE}Testing\n--- FAIL: TestScale (0.1s)\n` }],
    },
    {
      name: "git then merged",
      runs: [{ pull: 7, log: `${MERGE}Merge made by the 'ort' strategy.\n2 files to format\n` }],
    },
    ...[
      "[topic/vans 0a1b2c3] Take theirs\n2 files to format",
      "[detached HEAD 0a1b2c3] Take theirs\n2 files to format",
      "ok  \tshop/till\t(cached)\nCoverage is 7%",
      "FAIL\tshop/till\t0.2s\nFAIL",
      "ERROR: cannot delete the table of vans: a view needs it",
    ].map((later) => ({ name: JSON.stringify(later), runs: [{ pull: 7, log: `${MERGE}${later}\n` }] })),
    { name: "a test quotes it", runs: [{ pull: 7, error: MERGE }] },
    { name: "the branch has it too", runs: [{ log: MERGE }, { log: MERGE }, { pull: 7, log: MERGE }] },
  ])("asks for none if $name", async ({ runs }) => {
    const { addRun, sync } = await pullFixture();
    runs.forEach((run, index) => addRun({ ago: 9 - index, ...run }));
    await sync();
    expect((await ask()).cause).not.toBe("likely-this-pr");
  });
});

test("a kind/flake PR that needs more runs gets the command for them", async () => {
  const { github, addRun, addOthers, sync } = await pullFixture({ comments: [REPO] });
  github.pulls.set(7, { head: sha("head of 7"), labels: ["kind/flake"] });
  addOthers("ffp".repeat(8), { ago: 10 });
  addRun({ pull: 7, ago: 5 });
  await sync();
  await followUp();
  expect(github.comments[0].body).toContain("Rerun the job on the PR. <code>/test pull-e2e</code>");
});

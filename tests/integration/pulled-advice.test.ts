import { describe, expect, test } from "vitest";
import { runRound } from "@/ingest/work/rounds";
import { toIso } from "@/lib/base/time";
import { startActions } from "../support/actions-stand-in";
import { getJson } from "../support/api";
import { sha } from "../support/github-stand-in";
import { hoursAgo, pulledFixture } from "../support/pulled-fixture";

const REPO = "acme/widget";
const [SECOND, MINUTE] = [1000, 60_000];
const FLAKE = "Error: the operator never became ready on port 8080";
const BUG = "cart.go:1:3: undefined: OldName";
const jobOf = (log, name = "test") => (log ? { name, conclusion: "failure", log } : { name });

async function onActions() {
  const { ci, sync } = await pulledFixture(await startActions(REPO));
  function push(pull, hours, head, jobs) {
    const branch = `topic-${pull}`;
    ci.github.pulls.set(pull, { headBranch: branch, head: sha(head), openedAt: toIso(hoursAgo(90)) });
    return ci.addRun({ at: hoursAgo(hours), event: "pull_request", branch, commit: sha(head), jobs });
  }
  const enqueue = (pull, hours, jobs) =>
    ci.addRun({
      at: hoursAgo(hours),
      event: "merge_group",
      branch: `gh-readonly-queue/main/pr-${pull}-${sha(hours)}`,
      jobs,
    });
  async function pullOf(pull) {
    await runRound(() => sync());
    return getJson(`/pulls/${REPO}/${pull}`);
  }
  return { ci, push, enqueue, pullOf };
}

describe("a PR that passed, and that the merge queue rejects,", () => {
  async function rejected(log) {
    const fixture = await onActions();
    fixture.push(4, 9, "first", [jobOf(), jobOf(null, "lint")]);
    fixture.enqueue(4, 8, [jobOf(log), jobOf(log, "e2e")]);
    return fixture;
  }

  test("is not green", async () => {
    expect(await (await rejected(BUG)).pullOf(4)).toMatchObject({
      ...{ state: "open", head: sha("first"), advice: "look" },
      summary: expect.stringContaining("merge queue"),
    });
  });

  test("is to be queued again, and is green once that passes", async () => {
    const { enqueue, pullOf } = await rejected(FLAKE);
    expect((await pullOf(4)).jobs[0].results[0]).toMatchObject({
      ...{ advice: "rerun", rerunCommand: null },
      adviceText: expect.stringContaining("merge queue again"),
    });
    enqueue(4, 7, [jobOf(), jobOf(null, "e2e")]);
    expect((await pullOf(4)).headline).toBe("All green");
  });

  test("is not blamed because others passed when queued again, which took no push", async () => {
    const { push, enqueue, pullOf } = await rejected(FLAKE);
    for (const pull of [1, 2, 3]) {
      push(pull, 50 - 10 * pull, `head ${pull}`, [jobOf()]);
      enqueue(pull, 49 - 10 * pull, [jobOf(FLAKE)]);
      enqueue(pull, 48 - 10 * pull, [jobOf()]);
    }
    expect((await pullOf(4)).advice).toBe("rerun");
  });

  test("is not told to queue again while it is in the queue, nor for a job that its last try left out", async () => {
    const { enqueue, pullOf } = await rejected(FLAKE);
    const [job] = enqueue(4, 0.5, [{ name: "test", conclusion: null }]).jobs;
    expect((await pullOf(4)).summary).toBe("Wait: 1 job in the merge queue still running.");
    job.conclusion = "success";
    expect((await pullOf(4)).summary).toBe("All green: 2 jobs passed on the newest revision.");
  });

  test("is green after a push, though the runs of the revision that was queued are too old to be stored", async () => {
    const { push, enqueue, pullOf } = await onActions();
    enqueue(4, 8, [jobOf(BUG)]);
    push(4, 7, "second", [jobOf()]);
    expect((await pullOf(4)).headline).toBe("All green");
  });

  test("is not blamed for a base that does not compile", async () => {
    const { ci, pullOf } = await rejected(BUG);
    ci.addRun({ at: hoursAgo(8.5), jobs: [jobOf(BUG), jobOf(BUG, "e2e")] });
    expect((await pullOf(4)).advice).toBe("wait");
  });

  test("has nothing red once it is mended, queued again and merged", async () => {
    const { ci, push, enqueue, pullOf } = await rejected(BUG);
    push(4, 7, "second", [jobOf(), jobOf(null, "lint")]);
    enqueue(4, 6, [jobOf(), jobOf(null, "e2e")]);
    ci.github.pulls.get(4).mergedAt = toIso(hoursAgo(5));
    expect((await pullOf(4)).summary).toBe("All green: 3 jobs passed on the newest revision.");
  });

  test("is green once a push has passed, and waits for no job that only the queue runs", async () => {
    const { push, pullOf } = await rejected(BUG);
    push(4, 7, "second", [jobOf(), jobOf(null, "lint")]);
    expect((await pullOf(4)).summary).toBe("All green: 2 jobs passed on the newest revision.");
  });
});

describe("a job that only reports on the others", () => {
  /** It starts once `test` has ended, five minutes into the workflow run. */
  const withGate = (hours, log) => [
    jobOf(log),
    {
      ...jobOf(log && "Error: a needed job failed", "gate"),
      startedAt: hoursAgo(hours) + 5 * MINUTE + 20 * SECOND,
      minutes: 0.25,
    },
  ];
  async function afterFlakes() {
    const fixture = await onActions();
    for (const pull of [1, 2, 3]) {
      const hours = 50 - 10 * pull;
      const run = fixture.push(pull, hours, `head ${pull}`, withGate(hours, FLAKE));
      fixture.ci.rerun(run, hoursAgo(hours - 1), withGate(hours - 1));
      fixture.push(10 + pull, hours - 2, `other ${pull}`, withGate(hours - 2));
    }
    return fixture;
  }
  const resultsOf = ({ jobs }) => Object.fromEntries(jobs.map(({ job, results }) => [job, results[0]]));

  test.each([
    [BUG, "likely-this-pr", "look"],
    [FLAKE, "known-flake", "rerun"],
  ])("is no known flake after %j, and leaves the advice to that", async (log, cause, advice) => {
    const { push, pullOf } = await afterFlakes();
    push(4, 5, "first", withGate(5, log));
    const pull = await pullOf(4);
    const { test: needed, gate } = resultsOf(pull);
    expect([needed.run.diagnosis.cause, pull.advice]).toEqual([cause, advice]);
    expect(gate).toMatchObject({
      advice: "wait",
      run: { diagnosis: { cause: "cant-tell", errors: [{ cause: "cant-tell" }] } },
    });
  });

  test("is to be rerun once the other has passed", async () => {
    const { ci, push, pullOf } = await afterFlakes();
    ci.rerun(push(4, 5, "first", withGate(5, FLAKE)), hoursAgo(4), [jobOf()]);
    const pull = await pullOf(4);
    expect([pull.advice, resultsOf(pull).gate.run.diagnosis.cause]).toEqual(["rerun", "cant-tell"]);
  });

  describe("is not a quick job that only had to wait for a runner,", () => {
    const STYLE = "Error: cart.go is not formatted";
    const inTurn = (hours, log, style) => [jobOf(log), { ...withGate(hours)[1], ...jobOf(style, "lint") }];

    test("and whose error repeats only here", async () => {
      const { push, pullOf } = await afterFlakes();
      for (const pull of [21, 22, 23]) push(pull, pull - 10, `other ${pull}`, inTurn(pull - 10));
      push(4, 6, "first", inTurn(6, null, STYLE));
      push(4, 5, "second", inTurn(5, FLAKE, STYLE));
      const pull = await pullOf(4);
      expect([resultsOf(pull).lint.run.diagnosis.cause, pull.advice]).toEqual(["likely-this-pr", "look"]);
    });

    test("and whose error others had with no failure before it", async () => {
      const { push, pullOf } = await afterFlakes();
      for (const pull of [21, 22, 23]) {
        push(pull, pull - 10, `untidy ${pull}`, inTurn(pull - 10, null, STYLE));
        push(pull, pull - 10.5, `tidy ${pull}`, inTurn(pull - 10.5));
      }
      push(4, 5, "first", inTurn(5, FLAKE, STYLE));
      const pull = await pullOf(4);
      expect([resultsOf(pull).lint.run.diagnosis.cause, pull.advice]).toEqual(["likely-this-pr", "look"]);
    });
  });

  test("is not one that ran beside the failure, or in another workflow", async () => {
    const { push, pullOf } = await afterFlakes();
    push(4, 5, "first", [
      { ...jobOf(BUG, "lint"), minutes: 1 },
      { ...jobOf(FLAKE), minutes: 2 },
    ]);
    expect(resultsOf(await pullOf(4)).test.run.diagnosis.cause).toBe("known-flake");
    push(5, 3, "other", [{ ...jobOf(BUG, "vet"), minutes: 1 }]).workflow = "static";
    push(5, 3 - 1.5 / 60, "other", [{ ...jobOf(FLAKE), minutes: 2 }]);
    expect(resultsOf(await pullOf(5)).test.run.diagnosis.cause).toBe("known-flake");
  });
});

import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { syncSources } from "@/ingest/sync/sync";
import { HOUR } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";
import { runAt, START, storeRuns } from "../support/stored-runs";

const timeOf = (hour) => new Date(START + hour * HOUR).toISOString();

describe.skipIf(noData)("CAPZ's real runs", () => {
  const PREFIX = "periodic-cluster-api-provider-azure-";
  const short = (job) => job.replace(PREFIX, "");
  const sources = [{ url: path.join(BUCKETS, "kubernetes-ci-logs"), since: "2026-01-01" }];
  const AS_OF = "asOf=2026-06-12";

  beforeAll(async () => {
    await freshDatabase();
    setConfig({ sources });
    await syncSources(loadConfig().sources, loadConfig());
  }, 60_000);

  test("the four red jobs come first, the longest streaks before the others", async () => {
    const { failing, summary } = await getJson(`/board?${AS_OF}`);
    expect(failing.map(({ job, streak, since }) => [short(job), streak, since.slice(0, 10)])).toEqual([
      ["apiversion-upgrade-main", 2, "2026-06-09"],
      ["e2e-aks-main", 2, "2026-06-08"],
      ["e2e-aks-v1beta1-release-1-24", 1, "2026-06-09"],
      ["e2e-aks-v1beta1-release-1-23", 1, "2026-06-09"],
    ]);
    expect(summary).toBe("4 jobs are failing, 2 of them from one new error.");
  });

  test("the BYO node error is new, in two jobs, on two branches", async () => {
    const { newErrors, failing } = await getJson(`/board?${AS_OF}`);
    const [{ id, title, state, jobs }] = newErrors;
    expect(title).toMatch(/byo/i);
    expect([state, jobs.map(short)]).toEqual(["new", ["e2e-aks-main", "e2e-aks-v1beta1-release-1-24"]]);
    const red = failing.filter(({ errorIds }) => errorIds[0] === id);
    expect(red.map(({ branch }) => branch)).toEqual(["main", "release-1.24"]);
  });

  test("on 7 June nothing is red, and that error is not known", async () => {
    const board = await getJson("/board?asOf=2026-06-07");
    expect(board.failing).toEqual([]);
    expect(JSON.stringify(board)).not.toMatch(/byo/i);
  });

  // Three jobs failed in a row on 8 June too, each for a reason of its own.
  test.each(["05-29", "06-04", "06-08", "06-09", "06-12"])("as of %s, 28 May is the one outage", async (day) => {
    const { outages } = await getJson(`/board?asOf=2026-${day}`);
    expect(outages.map(({ from, to, jobs }) => [from.slice(0, 13), to.slice(0, 13), jobs.map(short)])).toEqual([
      [
        "2026-05-28T09",
        "2026-05-28T21",
        ["e2e-aks-v1beta1-release-1-24", "e2e-workload-upgrade-1-33-1-34-main", "e2e-workload-upgrade-1-32-1-33-main"],
      ],
    ]);
  });

  test("a branch gives each job's latest result and commit, and its open errors", async () => {
    const { jobs, errors, summary } = await getJson(`/branches/release-1.24?${AS_OF}`);
    expect(jobs.map(({ job, latest }) => [short(job), latest.outcome, latest.at.slice(0, 10)])).toEqual([
      ["e2e-aks-v1beta1-release-1-24", "failed", "2026-06-09"],
      ["capi-e2e-v1beta1-release-1-24", "passed", "2026-06-09"],
    ]);
    expect(errors[0]).toMatchObject({
      title: expect.stringMatching(/byo/i),
      runs: 1,
      firstSeen: expect.stringMatching(/^2026-06-08/),
    });
    expect(summary).toMatch(/^1 of 2 jobs on release-1.24 is failing\./);
    const markdown = await (await callApi(`/branches/release-1.24?${AS_OF}&format=markdown`)).text();
    expect(markdown).toContain(jobs[0].latest.commit.slice(0, 7));
    expect(markdown).toContain("Issues and fixes are not known.");
  });

  test("the outage's runs count until the entry that is offered is declared", async () => {
    const failedOnRelease = async () => (await getJson("/branches/release-1.24")).jobs[0].failed;
    const [found] = (await getJson("/board")).outages;
    expect([found.declared, await failedOnRelease()]).toEqual([false, 2]);
    setConfig({ sources, ...parse(found.entry) });
    expect((await getJson("/board")).outages).toMatchObject([{ declared: true, entry: null, jobs: found.jobs }]);
    expect(await failedOnRelease()).toBe(1);
  });
});

describe("what counts as failing", () => {
  const END = 1000;
  const ERRORS = { x: "the disk is full", y: "the registry refused us" };
  /** Six-hourly runs up to an hour: a dot passed, x and y failed with those errors, a is aborted, and f has no cause. */
  const runsOf = (job, marks, { end = END, pulls = "", ...rest } = {}) =>
    [...marks].map((mark, index) =>
      runAt(job, end - 6 * (marks.length - 1 - index), {
        repo: "org/a",
        branch: "main",
        pull: Number(pulls[index]) || null,
        ...({ a: { result: "aborted" }, f: { result: "failed" } }[mark] ?? { tests: { boots: ERRORS[mark] ?? null } }),
        ...rest,
      }),
    );

  beforeAll(async () => {
    await freshDatabase();
    setConfig({});
    await storeRuns([
      ...runsOf("aborted-between", "..xaya"),
      ...runsOf("long-broken", `.${"x".repeat(150)}`),
      ...runsOf("recovered", "..xx.."),
      ...runsOf("flaked-once", "..x..."),
      ...runsOf("retired", "..xxx", { end: 100 }),
      ...runsOf("retired-repo", "..x", { end: 100, repo: "org/old" }),
      ...runsOf("on-release", "..y", { branch: "release/1.0" }),
      ...runsOf("three-prs", ".yxxx", { pulls: "12345" }),
      ...runsOf("one-pr", ".xxxx", { pulls: "12222" }),
      ...runsOf("own-errors", ".xyxy", { pulls: "12345" }),
      ...runsOf("unexplained", ".fff", { pulls: "1234" }),
      ...runsOf("pr-passes", ".x.", { pulls: "007", type: "postsubmit" }),
      ...runsOf("pr-fails", "..x", { pulls: "007", type: "postsubmit" }),
    ]);
  });

  const failingOf = async (query = "") =>
    Object.fromEntries((await getJson(`/board?${query}`)).failing.map(({ job, streak }) => [job, streak]));

  test("a live job's streak, and a presubmit that several PRs fail with one error", async () => {
    expect(await failingOf()).toEqual({
      "long-broken": 150,
      "three-prs": 3,
      "aborted-between": 2,
      "on-release": 1,
      "pr-passes": 1,
    });
  });

  test("a streak starts at its first failure, and names the latest error first", async () => {
    const { failing, errors } = await getJson("/board");
    const { since, errorIds } = failing.find(({ job }) => job === "aborted-between");
    const titles = errorIds.map((id) => errors.find((error) => error.id === id).title);
    expect([since, titles]).toEqual([timeOf(END - 18), [ERRORS.y, ERRORS.x]]);
  });

  test("a job recovers from a streak, and not from one flake", async () => {
    expect((await getJson("/board")).recovered).toMatchObject([
      { job: "recovered", since: timeOf(END - 6), streak: 2 },
    ]);
  });

  test.each([
    { query: "branch=release/1.0", failing: { "on-release": 1 } },
    // A job that has stopped has done so on every view.
    { query: "repo=ORG/old", failing: {} },
    { query: `repo=ORG/old&asOf=${timeOf(101)}`, failing: { "retired-repo": 1 } },
    { query: `asOf=${timeOf(100.25)}&repo=org/old`, failing: {} },
    { query: `asOf=${timeOf(101)}&repo=org/a`, failing: { retired: 3 } },
  ])("narrowed by $query, it ends at the newest run there", async ({ query, failing }) => {
    expect(await failingOf(query)).toEqual(failing);
  });

  test("a mistyped branch is refused, and not shown as green", async () => {
    const response = await callApi("/branches/mian");
    expect([response.status, (await response.json()).detail]).toEqual([404, expect.stringContaining("main")]);
  });

  test("a branch lists stopped jobs last, and presubmits only when they fail across PRs", async () => {
    const { jobs, failingPresubmits, summary } = await getJson("/branches/main?repo=org/a");
    expect(jobs.map(({ job }) => job)).toEqual([
      "aborted-between",
      "pr-passes",
      "long-broken",
      "flaked-once",
      "pr-fails",
      "recovered",
      "retired",
    ]);
    expect(failingPresubmits).toMatchObject([{ job: "three-prs", pulls: 3 }]);
    expect(summary).toMatch(
      /^3 of 6 jobs on main are failing\. 1 presubmit is failing across PRs\. 1 job has stopped running\./,
    );
  });

  test("an outage shows as soon as its runs are stored, and on each branch that it struck", async () => {
    const jobs = { first: "main", second: "main", third: "release/1.0", fourth: "main" };
    await freshDatabase();
    const store = (marks, end) =>
      storeRuns(Object.entries(jobs).flatMap(([job, branch]) => runsOf(job, marks, { end, branch })));
    await store(".".repeat(30), END);
    expect((await getJson("/board")).outages).toEqual([]);
    await store("yy", END + 12);
    const { outages } = await getJson("/board?branch=release/1.0");
    expect(outages).toMatchObject([{ from: timeOf(END + 6), to: timeOf(END + 12), failedRuns: 8, text: ERRORS.y }]);
  });

  test("an empty database gives an empty board", async () => {
    await freshDatabase();
    expect(await getJson("/board")).toMatchObject({ failing: [], errors: [], newestAt: null });
  });
});

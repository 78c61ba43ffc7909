import { beforeAll, describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { parseConfig } from "@/lib/config/parse";
import { ROUTES } from "@/lib/contracts/routes";
import { countCells, decodeCells } from "@/lib/domain/failure/test-history";
import { noSlowRunInWords } from "@/lib/render/words/duration-words";
import { jobAnswer } from "@/lib/render/words/job-words";
import { getExampleCalls } from "@/lib/reports/examples";
import { resolveJobFilter } from "@/lib/reports/job/job-filter";
import { getJobView } from "@/lib/reports/job/job-view";
import { callApi, getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";
import { hourly, runAt, setConfig, storeRuns } from "../support/stored-runs";

const viewOf = (job) => getJobView(currentContext(), { job, rows: "failing", limit: 25 });

async function given(runs, config = {}) {
  await freshDatabase();
  setConfig(config);
  await storeRuns(runs);
}

describe.skipIf(noData)("in OpenShift's real runs", () => {
  beforeAll(async () => {
    await given([]);
    const config = parseConfig(JSON.stringify({ sources: [{ url: `${BUCKETS}/origin-ci-test` }] }), "test.yaml");
    await syncSources(config.sources, config);
  });

  test("azure-serial's shift on 24 May names the error of its own stretch", async () => {
    const { items } = await getJson("/jobs/release-openshift-ocp-installer-e2e-azure-serial-4.5/changepoints");
    const { errors } = items.find(({ at }) => at.startsWith("2020-05-24"));
    expect(errors).toMatchObject([{ title: expect.stringContaining("container setup"), runsAfter: 49 }]);
  });

  test("promote-release's 968 runs fit a screen, with the test of its outage recovered", async () => {
    const { grid } = await viewOf("promote-release-openshift-machine-os-content-e2e-aws-4.5");
    expect([grid.runs.length, grid.olderRuns]).toEqual([968, 0]);
    const row = grid.tests.slice(0, 8).find(({ name }) => name.includes("should be rejected when no endpoints exist"));
    expect([countCells(decodeCells(row.cells)).failed, row.kind]).toEqual([76, "recovered"]);
    const inView = grid.columns.slice(-32)[0].start;
    for (const { cells } of grid.tests.slice(0, 8))
      expect(countCells(decodeCells(cells).subarray(inView)).failed).toBeGreaterThan(0);
  });
});

test.each([
  ["......FF", "Failed its last 2 runs, and passed 6 of 8 runs (75%) in all."],
  [".......F", "Failed its last run, and passed 7 of 8 runs (88%) in all."],
  ["......F.", "Passed 7 of 8 runs (88%)."],
  ["FFF", "Failed all 3 runs."],
  ["F.F.F.F.", "Below the 90% target: it passed 4 of 8 runs (50%)."],
])("a job that went %s: %s", async (marks, sentence) => {
  await given(hourly("ci", marks.length, (hour) => ({ tests: { boots: marks[hour] === "F" ? "no quota" : null } })));
  const { headline, rest } = jobAnswer((await viewOf("ci")).job, 0.9);
  expect(headline + rest).toBe(sentence);
});

test("a presubmit's shift that starts on the fix's own run names that PR, and the error that went", async () => {
  const runs = hourly("pull-e2e", 40, (hour) => ({
    repo: "acme/widget",
    pull: 100 + hour,
    commit: "base",
    head: `head-${hour}`,
    tests: { boots: hour < 20 ? "no quota" : null, scales: hour === 3 ? "lease lost" : null },
  }));
  await given(runs);
  expect((await getJson("/jobs/pull-e2e/changepoints")).items).toMatchObject([
    { pull: { repo: "acme/widget", number: 120 }, errors: [{ title: "no quota", runsBefore: 20, runsAfter: 0 }] },
  ]);
});

test.each([
  [6, "Too few passes to judge which runs were slow."],
  [8, "Nothing was unusually slow in 1 run, and the other 8 had too few passes"],
])("after %i passes, a run that is not found slow: %s", async (passes, words) => {
  await given(hourly("ci", passes + 1, (hour) => ({ minutes: hour === 6 && passes === 6 ? 50 : 5 })));
  expect(noSlowRunInWords((await viewOf("ci")).durations)).toContain(words);
});

test("errors that failed as many runs are ranked by their hours, not by their tests", async () => {
  await given([
    runAt("ci", 0, { minutes: 78, tests: { boots: "no quota", scales: "no quota" } }),
    runAt("ci", 5, { minutes: 240, tests: { boots: "lease lost" } }),
  ]);
  expect((await getJson("/errors")).items.map(({ hours }) => hours)).toEqual([4, 1.3]);
});

describe("a filter", () => {
  const NAMES = ["ci-e2e", "ci-e2e-aks-main", "ci-AKS-release", "unit [a, b]"];
  beforeAll(() => given(NAMES.map((job) => runAt(job, 0, { tests: { boots: "no quota" } }))));

  test.each([
    ["ci-e2e", ["ci-e2e"]],
    [" aks ", ["ci-AKS-release", "ci-e2e-aks-main"]],
    ["*-main", ["ci-e2e-aks-main"]],
    ["e2e*ma", ["ci-e2e-aks-main"]],
    ["*-{main,release}", ["ci-AKS-release", "ci-e2e-aks-main"]],
    ["[a, b", ["unit [a, b]"]],
    ["unit [a, b]", ["unit [a, b]"]],
  ])("of %j picks %j", async (typed, jobs) => {
    const job = encodeURIComponent(await resolveJobFilter(currentContext(), typed));
    expect((await getJson(`/errors?job=${job}`)).items[0].jobs).toEqual(jobs);
    expect((await getJson(`/tests?job=${job}`)).items[0].jobs).toEqual(jobs);
    if (typed === "ci-e2e") return;
    const listed = (await getJson(`/jobs?q=${encodeURIComponent(typed.trim())}`)).items;
    expect(listed.map(({ name }) => name).sort()).toEqual(jobs);
  });

  test("that matches nothing says so, and the API still takes no part of a name", async () => {
    await expect(resolveJobFilter(currentContext(), "gke*")).rejects.toThrow('No job matches "gke*".');
    expect((await callApi("/errors?job=aks")).status).toBe(404);
  });
});

describe("the API page's calls", () => {
  const ran = (job, rest) => hourly(job, 3, () => ({ branch: "main", tests: { boots: "no quota" }, ...rest }));
  const onPull = ran("pull-e2e", { repo: "acme/widget", pull: 12, head: "a" });
  const changes = [{ id: "fix", mergedAt: "2026-03-01T01:00:00Z", jobs: ["ci-*"] }];

  test.each([
    { on: "nothing", runs: [], change: undefined },
    { on: "a change with no runs", runs: [], changes, change: "/changes/fix" },
    { on: "a PR alone", runs: onPull, change: "/changes/acme%2Fwidget%2312" },
    { on: "everything", runs: [...ran("ci-e2e/a b"), ...onPull], changes, change: "/changes/fix" },
  ])("all answer on a database with $on", async ({ on, runs, changes, change }) => {
    await given(runs, { changes });
    const calls = await getExampleCalls(currentContext());
    expect(calls["/changes/{id}"]).toBe(change);
    if (on === "everything") expect(Object.keys(calls)).toEqual(Object.keys(ROUTES));
    for (const call of Object.values(calls)) expect([call, (await callApi(call)).status]).toEqual([call, 200]);
  });
});

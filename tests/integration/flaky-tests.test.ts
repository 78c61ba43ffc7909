import { beforeEach, expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { testDetailSchema } from "@/lib/contracts/tests";
import { database } from "@/lib/db/client";
import { getRunDetail } from "@/lib/reports/job/run-detail";
import { getGrid } from "@/lib/reports/job/grid";
import { getTest, listTestRuns, listTests } from "@/lib/reports/failure/tests";
import { freshDatabase } from "../support/database";
import { hourly, runAt, storeRuns, setConfig } from "../support/stored-runs";

const PAGE = { limit: 100 };
const OUTCOMES = { ".": null, F: "it broke", k: { status: "flaky", message: "it wobbled" } };

/** Each test has a mark for each run: passed, failed, flaky in its run, or (a space) not run. */
function runsOf(job, marks, describe: (hour: number) => object = () => ({})) {
  const rows = Object.entries(marks);
  const testsAt = (hour) => rows.flatMap(([name, row]) => (row[hour] === " " ? [] : [[name, OUTCOMES[row[hour]]]]));
  return hourly(job, rows[0][1].length, (hour) => ({ tests: Object.fromEntries(testsAt(hour)), ...describe(hour) }));
}

const tests = async (query = {}) => (await listTests(currentContext(), { ...PAGE, ...query })).items;

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("a pass in another leg of a matrix is no proof of a flake", async () => {
  const marks = { windows: "F.F.F.F.", rerun: "F.......", spared: "........" };
  const legs = (hour) => ({ labels: { os: hour % 2 ? "linux" : "windows" }, commit: `commit-${hour >> 2}` });
  await storeRuns(runsOf("ci-e2e", marks, legs));
  expect((await tests()).map(({ name, evidence }) => [name, evidence])).toEqual([
    ["windows", null],
    ["rerun", "same-revision"],
  ]);
});

test("broken tests come first, and the rest by the runs that they cost", async () => {
  const marks = {
    steady: "............",
    retried: "k.k.k.k.k.k.",
    once: "..F.........",
    costly: "F..F..F.F.F.",
    outage: "..FFFF......",
    broken: ".........FFF",
  };
  await storeRuns(runsOf("ci-e2e", marks, (hour) => ({ commit: hour < 2 ? "a" : `commit-${hour}` })));
  expect(await tests()).toMatchObject([
    { name: "broken", kind: "broken", failedRuns: 3, brokenSince: { job: "ci-e2e", buildId: "9" } },
    { name: "costly", kind: "flaky", evidence: "same-revision", failedRuns: 5, hours: 2.5, passed: 7, failed: 5 },
    { name: "outage", kind: "recovered", evidence: null, failedRuns: 4 },
    { name: "once", kind: "rare", failedRuns: 1 },
    { name: "retried", kind: "flaky", evidence: "same-run", failedRuns: 0, passed: 6, failed: 0, flaky: 6 },
  ]);
  expect((await tests({ kind: "flaky" })).map(({ name }) => name)).toEqual(["costly", "retried"]);
});

test("a test is judged on each job and branch alone, and counted over all that ran it", async () => {
  await storeRuns([
    ...runsOf("pull-e2e", { boots: "...F.F.F.F." }, (hour) => ({ branch: hour % 2 ? "old" : "main", commit: "a" })),
    ...runsOf("ci-e2e", { boots: "....." }, () => ({ commit: "a" })),
    ...runsOf("ci-unit", { parses: "..." }),
  ]);
  const expected = { kind: "broken-in-job", brokenSince: { buildId: "3" }, passed: 12, failed: 4, jobs: ["pull-e2e"] };
  const [listed] = await tests();
  expect(listed).toMatchObject(expected);
  expect(await getTest(currentContext(), { id: listed.id })).toMatchObject({
    ...expected,
    byJob: [
      { job: "pull-e2e", hit: 4, runs: 11 },
      { job: "ci-e2e", hit: 0, runs: 5 },
    ],
  });
  expect(await tests({ job: "ci-e2e" })).toEqual([]);
});

const kinds = async (query?) => Object.fromEntries((await tests(query)).map(({ name, kind }) => [name, kind]));
const oneCommit = () => ({ commit: "a" });

test("the tests of a run that collapsed are not each flaky, but one that also fails alone is", async () => {
  const marks = {
    a: ".F..F..F.",
    b: ".F..F..F.",
    c: ".F.FF..F.",
    d: ".........",
    "[BeforeSuite]": ".........",
    "[AfterSuite]": ".........",
    "[ReportAfterSuite]": ".........",
  };
  await storeRuns(runsOf("ci-e2e", marks, oneCommit));
  expect(await kinds()).toEqual({ a: "rare", b: "rare", c: "flaky" });
  expect(await tests({ kind: "flaky" })).toMatchObject([{ name: "c", failed: 4, collapsed: 3 }]);
});

test.each([
  { name: "ten that fail once among fifty are a collapse", others: ".F..", kind: "rare" },
  { name: "ten that are broken hide no flake", others: "FFFF", kind: "flaky" },
])("$name", async ({ others, kind }) => {
  const rest = Array.from({ length: 50 }, (_, index) => [`test ${index}`, index < 10 ? others : "...."]);
  await storeRuns(runsOf("ci-e2e", { ...Object.fromEntries(rest), one: ".F.." }, oneCommit));
  expect((await kinds()).one).toBe(kind);
});

test("runs that keep collapsing still leave their tests broken", async () => {
  await storeRuns(runsOf("ci-e2e", { a: "..FFF", b: "..FFF", c: "..FFF" }, oneCommit));
  expect(await kinds()).toEqual({ a: "broken", b: "broken", c: "broken" });
});

test("a new error in the latest runs of two jobs is a breakage, and an old one is not", async () => {
  await storeRuns([
    ...runsOf("ci-main", { fresh: "....FF", old: ".F..FF" }, oneCommit),
    ...runsOf("ci-release", { fresh: ".....F", old: ".....F" }, oneCommit),
  ]);
  expect(await kinds()).toEqual({ fresh: "broken", old: "flaky" });
  expect(await tests({ kind: "broken" })).toMatchObject([{ brokenSince: { job: "ci-main", buildId: "4" } }]);
});

test("a test with a result on each of three hosts counts once in its run, by the worst", async () => {
  const on = (suite, status, message) => ({
    identity: "pays",
    classname: "c",
    name: "pays",
    seconds: 1,
    suite,
    status,
    message,
  });
  const results = [on("a", "flaky", "it wobbled"), on("b", "failed", "it broke"), on("c", "passed", null)];
  await storeRuns(hourly("ci-e2e", 3).map((run) => ({ ...run, result: "failed", tests: results })));
  expect(await tests()).toMatchObject([{ kind: "broken", passed: 0, failed: 3, flaky: 0 }]);
  expect((await getGrid(currentContext(), { job: "ci-e2e", runs: 9, rows: "all" })).tests).toMatchObject([
    { cells: "f3" },
  ]);
});

test("a test that an older version stored under a random name goes on, and its old links lead to it", async () => {
  const [before, after] = ["[1] parser=shop.CsvParser@1b6d3586", "[1] parser=shop.CsvParser@4554617c"];
  // The ID is the one that the first release gave this name.
  const formerId = "c1a41c1acf4b9f75";
  await storeRuns([runAt("ci-e2e", 0, { tests: { [before]: "it broke" } })]);
  const db = await database();
  await db.testCase.updateMany({ data: { testId: formerId } });
  await db.setting.deleteMany();
  await storeRuns([runAt("ci-e2e", 1, { tests: { [after]: "it broke" } })]);
  const [only, ...others] = await tests();
  expect([only.failed, others]).toEqual([2, []]);
  expect(await getTest(currentContext(), { id: formerId })).toMatchObject({ id: only.id, failed: 2 });
});

test("a run leads with its likeliest root, and links the failures that are in its repo", async () => {
  const at = (file) => `[FAILED] timed out\nIn [It] at: /home/prow/go/${file}:12 @ 03/01/26`;
  const noise = { "a check": "rate limit exceeded" };
  const failures = {
    ...noise,
    boots: at("src/github.com/acme/shop/e2e/a.go"),
    drains: at("pkg/mod/x.io/y@v1.0.0/b.go"),
    scales: "quota exceeded for cores",
  };
  await storeRuns([
    ...hourly("ci-e2e", 2, () => ({ tests: noise, result: "passed" })),
    runAt("ci-e2e", 2, { tests: failures, repo: "acme/shop", commit: "base", pull: 7, head: "abc", synthetic: false }),
  ]);
  const run = await getRunDetail(currentContext(), { job: "ci-e2e", buildId: "2" });
  expect(run.errors[0]).toMatchObject({ title: "quota exceeded for cores", rootSign: "infrastructure", failed: 1 });
  expect(run.errors.at(-1)).toMatchObject({ title: "rate limit exceeded", otherRuns: 2 });
  expect(run.tests.slice(1, 3)).toMatchObject([
    { source: "e2e/a.go:12", sourceUrl: "https://github.com/acme/shop/blob/abc/e2e/a.go#L12" },
    { source: "/home/prow/go/pkg/mod/x.io/y@v1.0.0/b.go:12", sourceUrl: null },
  ]);
});

test("a changed Ginkgo label keeps a test's history", async () => {
  await storeRuns(runsOf("ci-e2e", { "[It] scales [aks]": ".F.   ", "[It] scales [aks, ha]": "   .k." }));
  const [{ id }, ...others] = await tests();
  expect(others).toEqual([]);
  expect(testDetailSchema.parse(await getTest(currentContext(), { id }))).toMatchObject({
    name: "[It] scales [aks, ha]",
    otherNames: ["[It] scales [aks]"],
    passed: 4,
    failed: 1,
    flaky: 1,
    errors: [{ title: "it broke" }, { title: "it wobbled" }],
  });
  expect((await listTestRuns(currentContext(), { id, ...PAGE })).items.map(({ buildId }) => buildId)).toEqual([
    "4",
    "1",
  ]);
});

test("a test that never failed has a page too, and an unknown one has none", async () => {
  await storeRuns(runsOf("ci-e2e", { boots: "..." }));
  const [{ id }] = (await getGrid(currentContext(), { job: "ci-e2e", runs: 10, rows: "all" })).tests;
  expect(await getTest(currentContext(), { id })).toMatchObject({
    kind: null,
    passed: 3,
    firstSeen: null,
    samples: [],
  });
  await expect(getTest(currentContext(), { id: "unknown" })).rejects.toMatchObject({ code: "not-found" });
});

test("the grid has failing rows first, and gaps where a test did not run", async () => {
  const marks = { steady: ".....", retried: ".kk..", late: "  .F.", worst: "FF..F" };
  await storeRuns([...runsOf("ci-e2e", marks), runAt("ci-e2e", 5, { result: "aborted" })]);
  const rowsOf = (grid) => grid.tests.map(({ name, cells }) => `${name} ${cells}`);
  const failing = await getGrid(currentContext(), { job: "ci-e2e", runs: 500, rows: "failing" });
  expect(rowsOf(failing)).toEqual(["worst f2p2f1n1", "late n2p1f1p1n1", "retried p1k2p2n1"]);
  expect(failing).toMatchObject({ passingTests: 1, olderRuns: 0 });

  const newest = await getGrid(currentContext(), { job: "ci-e2e", runs: 2, rows: "all" });
  expect(rowsOf(newest)).toEqual(["worst f1n1", "late p1n1", "retried p1n1", "steady p1n1"]);
  expect(newest).toMatchObject({ olderRuns: 4, runs: [{ buildId: "4" }, { buildId: "5", outcome: "aborted" }] });
});

test("the grid counts its passing tests anew when a run is read again with more", async () => {
  const passing = async () =>
    (await getGrid(currentContext(), { job: "ci-e2e", runs: 9, rows: "failing" })).passingTests;
  await storeRuns([runAt("ci-e2e", 0, { tests: { boots: null } })]);
  expect([await passing(), await passing()]).toEqual([1, 1]);
  await storeRuns([runAt("ci-e2e", 0, { tests: { boots: null, scales: null } })]);
  expect(await passing()).toBe(2);
});

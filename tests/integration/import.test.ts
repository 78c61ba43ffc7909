import { createReadStream, readdirSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, it } from "vitest";
import { importRows } from "@/ingest/import/import-rows";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { database, writeTransaction } from "@/lib/db/client";
import { chunksOf, writeFiles } from "../support/bytes";
import { freshDatabase, POSTGRES_SERVER, temporaryFolder } from "../support/database";
import { BUCKETS, DATA, noData } from "../support/shared-data";

const config = parseConfig("{}", "test.yaml");
const ID = "1602362182819909633";
const row = (number, more = {}) => ({
  path: `gs://b/logs/job/${number}`,
  started: 1773843080,
  finished: 1773850751,
  result: "FAILURE",
  ...more,
});
const lines = (rows) => rows.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join("\n");
const importText = (content, jobs?) => importRows([{ name: "rows.json", open: () => chunksOf(content) }], config, jobs);
const storedRuns = async () =>
  (await database()).run.findMany({ include: { failures: true }, orderBy: { buildId: "asc" } });

function syncRun(buildId, junit) {
  const bucket = temporaryFolder();
  writeFiles(path.join(bucket, "logs/job", buildId), {
    "finished.json": { timestamp: 1773850000, result: "FAILURE" },
    "artifacts/junit.xml": junit,
  });
  return syncSources([{ url: bucket, private: false, synthetic: false }], config);
}

beforeEach(async () => void (await freshDatabase()));

it("sums up each job by itself when one batch holds many", async () => {
  const DAY = 86_400;
  // A job's runs are two days apart, and its newest fails.
  const jobs = Array.from({ length: 130 }, (_, index) => ({ name: `job-${index}`, runs: 1 + (index % 40) }));
  const rows = jobs.flatMap(({ name, runs }, index) =>
    Array.from({ length: runs }, (_, age) => {
      const started = 1773843080 - (index + 2 * age) * DAY;
      const more = { path: null, job: name, number: runs - age, started, finished: started + 60 };
      return row(0, { ...more, result: age === 0 ? "FAILURE" : "SUCCESS" });
    }),
  );
  rows.sort((a, b) => a.started - b.started);
  expect(await importText(lines(rows))).toMatchObject({ added: rows.length, failed: 0 });

  const stored = new Map((await (await database()).job.findMany()).map((job) => [job.name, job]));
  for (const [index, { name, runs }] of jobs.entries()) {
    const newestAt = (1773843080 - index * DAY) * 1000;
    expect(stored.get(name)).toMatchObject({
      runCount: runs,
      newestAt: new Date(newestAt),
      oldestAt: new Date(newestAt - (runs - 1) * 2 * DAY * 1000),
    });
  }
  expect(await importText(lines(rows))).toMatchObject({ added: 0, updated: 0, unchanged: rows.length });
});

it("loses only the run that the database refuses, and stores no part of it", async () => {
  await writeTransaction((db) =>
    db.$executeRawUnsafe(
      POSTGRES_SERVER
        ? `ALTER TABLE "Failure" ADD CHECK (message <> 'refused')`
        : `CREATE TRIGGER refuse BEFORE INSERT ON "Failure" WHEN new.message = 'refused' BEGIN SELECT raise(ABORT, 'no'); END`,
    ),
  );
  const rows = Array.from({ length: 450 }, (_, index) =>
    row(index + 1, { test: [{ name: "t", failed: true, failure_text: index === 300 ? "refused" : "boom" }] }),
  );
  expect(await importText(lines(rows))).toMatchObject({
    added: 449,
    errors: [expect.stringContaining("build 301 was not stored")],
  });
  const runs = await storedRuns();
  expect(runs.map(({ failures }) => failures.length)).toEqual(Array(449).fill(1));
});

it("stores the same run from every form of export", async () => {
  const test = (failed, time) => `"test":[{"name":"t","time":${time},"failed":${failed},"failure_text":"boom"}]`;
  const forms = {
    query: `[{"path":null,"job":"job","number":"${ID}","started":"2026-03-18 14:11:20","result":"FAILURE","passed":"false",${test('"true"', '"1.5"')}}]`,
    extract: `{"job":"job","number":"${ID}","started":"2026-03-18 14:11:20 UTC","result":"FAILURE","passed":false,${test(true, 1.5)}}\n`,
    kettle: `{"job": "job", "number": ${ID}, "started": 1773843080, "result": "FAILURE", ${test(true, 1.5)}}\n`,
    console: `[{\n  "job": "job", "number": ${ID}, "started": "1.77384308E9", "result": "FAILURE", ${test(true, 1.5)}\n}]`,
  };
  const files = Object.fromEntries(
    Object.entries(forms).flatMap(([name, text]) => [
      [name, text],
      [`${name}-packed`, gzipSync(text)],
    ]),
  );
  const folder = writeFiles(temporaryFolder(), files);
  const opened = Object.keys(files).map((name) => ({ name, open: () => createReadStream(path.join(folder, name)) }));
  expect(await importRows(opened, config)).toMatchObject({ complete: true, added: 1, updated: 0, unchanged: 7 });
  expect(await storedRuns()).toMatchObject([
    { buildId: ID, result: "failed", startedAt: new Date("2026-03-18T14:11:20Z"), failures: [{ message: "boom" }] },
  ]);
});

it.each([
  ["first", 0],
  ["last", 1],
])("keeps the later finish of a repeated path when it comes %s", async (_, place) => {
  const rows = [row(1)];
  rows.splice(place, 0, row(1, { finished: 1773860000, result: "SUCCESS" }));
  await importText(lines(rows));
  expect(await storedRuns()).toMatchObject([{ result: "passed" }]);
});

it("names each bad row, and stores the others", async () => {
  const summary = await importText(lines([row(1), "{oops", row(2, { started: "soon" }), "7", row(3)]));
  expect(summary).toMatchObject({ complete: false, added: 2, failed: 3 });
  expect(summary.errors.join("\n")).toMatch(
    /rows.json, line 2 is not valid JSON.*line 3 has a bad started.*line 4 is not an object/s,
  );
  expect((await storedRuns()).map(({ buildId }) => buildId)).toEqual(["1", "3"]);
});

it("reads on after a file that is not an export", async () => {
  const files = ["a,b\n1,2", gzipSync(lines([row(1)])).subarray(0, 20), lines([row(2)])];
  const summary = await importRows(
    files.map((content, index) => ({ name: `f${index}`, open: () => chunksOf(content) })),
    config,
  );
  expect(summary).toMatchObject({
    added: 1,
    errors: [expect.stringMatching(/^f0 is not JSON/), expect.stringMatching(/^f1 is a damaged/)],
  });
});

it("takes only the jobs asked for", async () => {
  const summary = await importText(lines([row(1), row(2, { path: "gs://b/logs/other/2" })]), ["oth*"]);
  expect(summary).toMatchObject({ complete: true, added: 1, skipped: 1 });
  expect(await storedRuns()).toMatchObject([{ buildId: "2" }]);
});

it("warns of an export that is empty, or that bq cut at 100 rows", async () => {
  expect((await importText("[]")).warnings).toEqual([expect.stringContaining("no rows")]);
  const hundred = Array.from({ length: 100 }, (_, index) => row(index));
  expect((await importText(JSON.stringify(hundred))).warnings).toEqual([expect.stringContaining("--max_rows")]);
});

describe.each(["import", "sync"])("when the %s comes first", (first) => {
  async function both(rows, buildId, junit) {
    const steps = [() => importText(lines(rows)), () => syncRun(buildId, junit)];
    for (const step of first === "import" ? steps : steps.reverse()) expect((await step()).complete).toBe(true);
  }

  it("a run known both ways is stored once, as the bucket has it", async () => {
    const junit = '<testsuite><testcase name="t"><error>from the bucket</error></testcase></testsuite>';
    await both([row(ID, { test: [{ name: "t" }] })], ID, junit);
    expect(await storedRuns()).toMatchObject([{ origin: "bucket", failures: [{ message: "from the bucket" }] }]);
  });

  it("imported tests join the one JUnit test that matches, and no other", async () => {
    // Kettle's name, then the suite, classname and name of the testcase that it should join.
    const joined = [
      ["capz e2e [It] scales [old]", "capz e2e", "capz e2e", "[It] scales [new]"],
      ["capz e2e [It] mounts [ext4]", "capz e2e", "capz e2e", "[It] mounts [ext4]"],
      ["capz e2e [It] mounts [xfs]", "capz e2e", "capz e2e", "[It] mounts [xfs]"],
      ["capz e2e [BeforeSuite]", "capz e2e", "capz e2e", "[BeforeSuite]"],
      ["pkg/a TestNew", "pkg/a", "a", "TestNew"],
      ["pkg/b TestNew", "pkg/b", "b", "TestNew"],
      ["pkg/c <unspecified>", "pkg/c", "c", ""],
      ["TearDown", "", "e2e.go", "TearDown"],
      ["[sig-node] v1 [Slow]", "e2e", "e2e", "[sig-node] v1 [Slow]"],
    ];
    const strangers = ["TestNew", "Deferred TearDown", "another suite [BeforeSuite]"];
    const test = [...joined.map(([name]) => name), ...strangers].map((name) => ({
      name,
      failed: true,
      failure_text: name,
    }));
    const suites = joined.map(
      ([text, suite, classname, name]) =>
        `<testsuite name="${suite}"><testcase classname="${classname}" name="${name}"><failure message="${text.replace("<", "&lt;")}"/></testcase></testsuite>`,
    );
    await both([row(1, { test })], "2", `<testsuites>${suites.join("")}</testsuites>`);

    const failures = await (await database()).failure.findMany({ include: { case: true } });
    const idsOf = (text) => failures.filter(({ message }) => message === text).map((failure) => failure.case.testId);
    for (const [text] of joined) expect(idsOf(text), text).toEqual(Array(2).fill(idsOf(text)[0]));
    expect(new Set(failures.map((failure) => failure.case.testId)).size).toBe(joined.length + strangers.length);
  });
});

describe("Aster's job files", () => {
  const failedCase = { name: "t", status: "failed", failure_message: "boom" };
  const run = (build_id, more = {}) => ({
    build_id,
    started: "2026-06-11T01:56:19Z",
    finished: "2026-06-11T03:32:39Z",
    passed: false,
    result: "FAILURE",
    test_cases: [failedCase],
    ...more,
  });
  const jobFile = (runs, more = {}) => JSON.stringify({ name: "job", job_type: "periodic", repo: "", runs, ...more });

  it("leaves out a run that had not finished, and takes it from a later file", async () => {
    const pending = run("1", { result: "PENDING", finished: "0001-01-01T00:00:00Z", test_cases: null });
    expect(await importText(jobFile([pending]))).toMatchObject({
      complete: true,
      added: 0,
      warnings: [expect.stringContaining("1 run that Aster had not seen finish")],
    });
    await importText(jobFile([run("1", { finished: "0001-01-01T00:00:00Z" })]));
    expect(await storedRuns()).toMatchObject([{ result: "failed", finishedAt: null }]);
  });

  it("does not take a presubmit's test merge for a commit of the branch", async () => {
    const [merge, base, head] = ["a", "b", "c"].map((digit) => digit.repeat(40));
    const runs = [
      run("1", { pull_number: "7", commit: merge }),
      run("2", { pull_number: "7", commit: merge, repo_refs: { "org/repo": `main:${base},7:${head}` } }),
    ];
    await importText(jobFile(runs, { job_type: "presubmit", repo: "org/repo", job_id: "org/repo/job" }));
    expect(await storedRuns()).toMatchObject([
      { type: "presubmit", repo: "org/repo", pull: 7, commit: null, head: null },
      { type: "presubmit", repo: "org/repo", pull: 7, branch: "main", commit: base, head },
    ]);
  });

  it("does not count the case that Aster invents as a test", async () => {
    const invented = { ...failedCase, name: "Prow job execution", source: "build" };
    await importText(jobFile([run("1", { test_cases: [invented] })]));
    expect(await storedRuns()).toMatchObject([{ result: "failed", failures: [{ caseId: null }] }]);
    expect(await (await database()).testCase.count()).toBe(0);
  });

  it.each(["before", "after"])("keeps a run's cases when its retained copy comes %s", async (when) => {
    const files = [jobFile([run("1")]), jobFile(null, { retained_runs: [run("1", { test_cases: null })] })];
    for (const file of when === "after" ? files : files.reverse()) expect((await importText(file)).complete).toBe(true);
    expect(await storedRuns()).toMatchObject([{ failures: [{ message: "boom" }] }]);
  });

  it("keeps namesakes in two classes apart, under the IDs that the bucket gives them", async () => {
    await importText(
      jobFile([run("1", { test_cases: ["a", "b"].map((class_name) => ({ ...failedCase, class_name })) })]),
    );
    const testIds = async () => new Set((await (await database()).testCase.findMany()).map(({ testId }) => testId));
    const imported = await testIds();
    await syncRun("2", '<testsuite><testcase classname="a" name="t"/><testcase classname="b" name="t"/></testsuite>');
    expect(imported.size).toBe(2);
    expect(await testIds()).toEqual(imported);
  });

  it("names a bad run, stores the others, and keeps only links to a Prow page", async () => {
    const link = "https://prow.example.com/view/s3/b/logs/job/3";
    const runs = [
      run("1", { prow_url: "javascript:alert(1)" }),
      run("2", { started: "soon" }),
      run("3", { prow_url: link }),
    ];
    expect((await importText(jobFile(runs))).errors).toEqual([expect.stringContaining("runs[1] has a bad started")]);
    expect((await storedRuns()).map(({ url }) => url)).toEqual([null, link]);
  });

  it.each([
    ["dashboard.json", { generated_at: "2026-06-11T01:56:19Z", jobs: [{ name: "job", recent_runs: [] }] }],
    ["manifest.json", { name: "CAPZ", branding: {}, testgrid: { dashboard: "d" } }],
  ])("says which files to import instead of %s", async (name, content) => {
    const { errors } = await importText(JSON.stringify(content, null, 2));
    expect(errors).toEqual([expect.stringMatching(`is Aster's ${name}.*the jobs folder`)]);
  });

  it.skipIf(noData).each(["oldest", "newest"])("give what the bucket gives, the %s file first", async (first) => {
    const names = readdirSync(path.join(DATA, "aster")).sort();
    const files = (first === "newest" ? names : names.reverse()).map((name) => ({
      name,
      open: () => createReadStream(path.join(DATA, "aster", name)),
    }));
    const facts = async () => {
      const db = await database();
      const runs = await db.run.findMany({
        select: {
          ...{ buildId: true, result: true, startedAt: true, finishedAt: true, commit: true, failureKind: true },
          failures: {
            select: { errorId: true, message: true, case: { select: { testId: true } } },
            orderBy: { message: "asc" },
          },
        },
        orderBy: { buildId: "asc" },
      });
      return { runs, tests: new Set((await db.testCase.findMany()).map(({ testId }) => testId)) };
    };
    const sync = () =>
      syncSources(
        [{ url: path.join(BUCKETS, "kubernetes-ci-logs"), jobs: ["*-apiversion-*"], private: false, synthetic: false }],
        config,
      );

    expect(await importRows(files, config)).toMatchObject({ complete: true, added: 14, warnings: [] });
    expect(await importRows(files, config)).toMatchObject({ added: 0, updated: 0, unchanged: 14 });
    const imported = await facts();
    expect(imported.runs.filter(({ result }) => result === "passed")).toHaveLength(9);
    const isHit = ({ failures }) => failures.some(({ message }) => message.includes("not ready after 5m0s"));
    expect(imported.runs.filter(isHit).map(({ result }) => result)).toEqual(Array(5).fill("failed"));

    expect(await sync()).toMatchObject({ added: 0, updated: 14 });
    expect(await importRows(files, config)).toMatchObject({ unchanged: 14 });
    await freshDatabase();
    await sync();
    expect(imported).toEqual(await facts());
  });
});

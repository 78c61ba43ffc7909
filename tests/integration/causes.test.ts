import { readdirSync, readFileSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { withQuery } from "@/lib/contracts/links";
import { database } from "@/lib/db/client";
import { gistOf } from "@/lib/domain/failure/gist";
import { readClues } from "@/lib/domain/issue/clues";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";

const JOB = "synthetic-shop";
const FOLDER = new URL("../fixtures/causes/", import.meta.url);
const read = (name) => readFileSync(new URL(name, FOLDER), "utf8");

/** The runs of one kind. Its files are named `KIND[.RUN][.PART].xml`, and `.log` for a build log. */
function runsOf(kind) {
  const runs = [];
  for (const name of readdirSync(FOLDER).filter((name) => name.startsWith(`${kind}.`) && !name.endsWith(".md"))) {
    const run = (runs[Number(/\.(\d)\./.exec(name)?.[1] ?? 1) - 1] ??= { files: {} });
    run.files[name.endsWith(".log") ? "build-log.txt" : `artifacts/junit_${name}`] = read(name);
  }
  return runs;
}

async function upload(runs) {
  for (const [index, { files, passed }] of runs.entries()) {
    const reports = Object.fromEntries(Object.entries(files).filter(([name]) => name.endsWith(".xml")));
    const body = uploadForm({ job: JOB, build: String(index + 1), result: passed ? "passed" : "failed" }, reports);
    const response = await callApi("/runs", { method: "POST", headers: { authorization: "Bearer sesame" }, body });
    expect(response.status).toBe(201);
  }
  await tidyDatabase(loadConfig());
}

async function sync(runs) {
  const bucket = prowBucket(temporaryFolder(), "ci");
  // With a known timeout, a sync reads a log only if the tests leave it to say why.
  const prowjob = { spec: { decoration_config: { timeout: "2h0m0s" } } };
  for (const [index, { files, passed }] of runs.entries()) {
    const [at, result] = [Date.UTC(2026, 2, 1 + index), passed ? "SUCCESS" : "FAILURE"];
    bucket.addRun({ job: JOB, id: String(index + 1), at, result, files: { "prowjob.json": prowjob, ...files } });
  }
  setConfig({ sources: [{ url: bucket.folder }] });
  await syncAgain();
}

async function syncAgain() {
  await syncSources(loadConfig().sources, loadConfig());
  await tidyDatabase(loadConfig());
}

const storedFailures = async () =>
  (await database()).failure.findMany({ include: { error: true, case: true }, orderBy: { id: "asc" } });
const foundBy = async (q) => (await getJson(withQuery("/search", { q }))).errors.map(({ id }) => id);

/** Each phrase is in one error's title, there is no other error, and each stored text finds its own. */
async function expectErrors(phrases) {
  const failures = await storedFailures();
  const titles = [...new Map(failures.map(({ error }) => [error.id, error.title])).values()];
  expect(titles).toEqual(expect.arrayContaining(phrases.map((phrase) => expect.stringContaining(phrase))));
  expect(titles).toHaveLength(phrases.length);
  for (const { message, errorId } of failures) expect(await foundBy(gistOf(message))).toContain(errorId);
}

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "sesame");
});

describe.each([
  ["an upload", upload],
  ["a bucket", sync],
])("through %s", (_, store) => {
  test.each([
    { kind: "fail-fast-victims", errors: ["ledger refused"], failed: ["[It] Orders are billed"] },
    { kind: "robot-exit", errors: ["firmware checksum"], failed: ["Boots"] },
    { kind: "suite-timeout", errors: ["suite time"], failed: [null, null, null] },
    { kind: "suite-reason", errors: ["no specs ran"], failed: [null] },
    {
      kind: "runner-step",
      errors: ["stale record", "another host"],
      failed: ["[It] DNS finds a headless service", "[It] Ingress serves TLS"],
    },
    { kind: "kuttl", errors: ["readyReplicas", "signing-key"] },
    { kind: "chainsaw", errors: ["readyReplicas"] },
    { kind: "bats", errors: ["cannot bind port", "TOML"] },
    { kind: "clusterloader", errors: ["startup latency"] },
    { kind: "phpunit-data-set", errors: ["tax table", "CartTest.php:6", "CartTest.php:7", "size chart"] },
  ])("$kind is filed by its cause", async ({ kind, errors, failed }) => {
    await store(runsOf(kind));
    await expectErrors(errors);
    if (failed) expect((await storedFailures()).map((failure) => failure.case?.name ?? null).sort()).toEqual(failed);
  });

  test("a victim is not among its run's tests", async () => {
    await store(runsOf("fail-fast-victims"));
    expect((await getJson(`/jobs/${JOB}/runs/1`)).tests).toMatchObject([{ name: "[It] Orders are billed" }]);
  });

  test("a hook's failures and its test's passes are one history", async () => {
    const [failed, passed] = runsOf("hook-name");
    await store([1, 2, 3].flatMap(() => [failed, { ...passed, passed: true }]));
    expect((await getJson("/tests")).items).toMatchObject([{ name: "Basket adds an item", passed: 3, failed: 3 }]);
  });
});

test("a step that tells only its exit status is filed by the build log", async () => {
  const runs = runsOf("step-hides-log");
  runs[0].files["build-log.txt"] = "creating a disk\n".repeat(20_000) + runs[0].files["build-log.txt"];
  await sync(runs);
  await expectErrors(["Quota 'CPUS' exceeded", "manifest unknown"]);
});

test("a suite's reason is read from the log of a run that has no JUnit", async () => {
  await sync([...runsOf("suite-reason"), { files: { "build-log.txt": read("suite-reason.log") } }]);
  await expectErrors(["no specs ran"]);
});

test.each([
  [
    {
      terminated: {
        exitCode: 1,
        message: '{"component":"initupload","error":"the bucket is read-only","level":"fatal"}',
      },
    },
    "the bucket is read-only",
  ],
  [{ terminated: { exitCode: 1, message: "fetching\nfatal: could not read Username" } }, "could not read Username"],
  [{ terminated: { exitCode: 2 } }, "init container prepare failed with exit code 2"],
  [{ terminated: { exitCode: 137, reason: "OOMKilled" } }, "out of memory"],
  [{ waiting: { message: 'Back-off pulling image "tools"' } }, "Back-off pulling image"],
])("a run with no log is filed by its init container's state %j", async (state, phrase) => {
  const initContainerStatuses = [
    { name: "clonerefs", state: { terminated: { exitCode: 0, reason: "Completed" } } },
    { name: "prepare", state },
  ];
  await sync([{ files: { "podinfo.json": { pod: { status: { initContainerStatuses } } } } }]);
  await expectErrors([phrase]);
});

test("an issue that quotes Prow's page is taken to quote the error", async () => {
  await sync(runsOf("bare-quote"));
  const [{ error }] = await storedFailures();
  const quotes = (body) => readClues({ title: "A flake", body }).quotes(error);
  expect(quotes(read("bare-quote.md"))).toBe(true);
  expect(quotes(read("bare-quote.md").replaceAll("go:40", "go:77"))).toBe(false);
});

const report = (...cases) => ({
  files: {
    "artifacts/junit.xml": `<testsuite name="e2e">${cases
      .map(([name, text]) => `<testcase name="${name}"><failure><![CDATA[${text}]]></failure></testcase>`)
      .join("")}</testsuite>`,
  },
});

test("pasting a Ginkgo process's echo, or the text of a stopped spec, finds what caused it", async () => {
  const echo = "[FAILED] SynchronizedBeforeSuite failed on Ginkgo parallel process #1";
  const setUp = report(["[SynchronizedBeforeSuite]", echo], ["[SynchronizedBeforeSuite]", "[FAILED] kind is gone"]);
  await sync([setUp, ...runsOf("suite-timeout")]);
  const idOf = async (title) => (await storedFailures()).find(({ error }) => error.title === title).errorId;
  expect(await foundBy(echo)).toEqual([await idOf("kind is gone")]);
  const stopped = "[TIMEDOUT] A suite timeout occurred\nIn [It] at: /a/b_test.go:8 @ 06/01/26 10:00:00.000";
  expect(await foundBy(stopped)).toEqual([await idOf("The suite timed out")]);
});

test("pasting a text that is filed by its test finds each such error, beside the one that has no test", async () => {
  const text = "timed out waiting for the condition\n1 2 3 4 5 6 7 8";
  await sync([report(["scales", text], ["boots", text]), { files: { "build-log.txt": text.split("\n")[0] } }]);
  await expectErrors(["(in scales)", "(in boots)", "timed out waiting"]);
});

test("once a run is read again, a link to its victim's error leads to the cause", async () => {
  await sync(runsOf("runner-step").slice(0, 1));
  const db = await database();
  const [{ runId, jobId, at, errorId }] = await storedFailures();
  // Earlier rules stored the step's failure too.
  const { id: caseId } = await db.testCase.findFirstOrThrow({ where: { name: "Up" } });
  await db.storedError.create({ data: { id: "0123456789ab", title: "exit status 255", rulesVersion: 2 } });
  const message = "exit status 255";
  await db.failure.create({ data: { runId, jobId, at, caseId, flaky: false, errorId: "0123456789ab", message } });
  await db.run.updateMany({ data: { rulesVersion: 1, digest: "earlier" } });
  await tidyDatabase(loadConfig());
  await syncAgain();
  expect(await getJson("/errors/0123456789ab")).toMatchObject({ id: errorId });
});

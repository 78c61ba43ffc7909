import { gzipSync } from "node:zlib";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { junit, prowBucket } from "../support/prow-bucket";

const MIB = 2 ** 20;
const headers = { authorization: "Bearer sesame" };
const bucket = prowBucket(temporaryFolder(), "ci");

const post = (init) => callApi("/runs", { method: "POST", headers, ...init });
async function upload(fields, files) {
  const response = await post({ body: uploadForm({ build: "1", result: "passed", ...fields }, files) });
  return { http: response.status, ...(await response.json()) };
}
const statuses = ({ tests }) => Object.fromEntries(tests.map(({ name, status }) => [name, status]));
const expectNoJob = async (job) => expect((await callApi(`/jobs/${job}`)).status).toBe(404);

beforeAll(async () => {
  await freshDatabase();
  setConfig({
    sources: [{ url: bucket.folder }],
    changes: [{ id: "fix", repo: "acme/widget", pull: 7, mergedAt: "2026-03-10", jobs: ["judged"] }],
  });
});
beforeEach(() => void vi.stubEnv("FLAKEPROOF_TOKEN", "sesame"));

test.each([
  ["no token on the server", "", "Bearer ", 403],
  ["no token in the request", "sesame", undefined, 401],
  ["a wrong token", "sesame", "Bearer sesam", 401],
  ["another scheme", "sesame", "Basic sesame", 401],
])("with %s, nothing is stored", async (_, token, authorization, status) => {
  vi.stubEnv("FLAKEPROOF_TOKEN", token);
  const body = uploadForm({ job: "guarded", build: "1", result: "passed" });
  const response = await post({ body, headers: authorization ? { authorization } : {} });
  expect([response.status, response.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
  await expectNoJob("guarded");
});

test("uploading twice is harmless, even from another folder", async () => {
  const [fields, report] = [{ job: "twice", result: "failure" }, junit({ boots: "no route", scales: null })];
  expect(await upload(fields, { "a/junit.xml": report })).toMatchObject({ http: 201, run: { outcome: "failed" } });
  const stored = await dumpDatabase();
  expect(await upload(fields, { "b/junit.xml": report })).toMatchObject({ http: 200, status: "unchanged" });
  expect(await dumpDatabase()).toEqual(stored);
});

test.each([
  ["failed-first", ["failed", "passed"]],
  ["failed-last", ["passed", "failed"]],
])("shards of one build add up, although their files share a name: %s", async (job, results) => {
  const reports = { failed: junit({ boots: "no route" }), passed: gzipSync(junit({ scales: null, drains: null })) };
  for (const result of results) await upload({ job, result }, { "junit.xml": reports[result] });
  const run = await getJson(`/jobs/${job}/runs/1`);
  expect([run.outcome, run.reports.length]).toEqual(["failed", 2]);
  expect(statuses(run)).toEqual({ boots: "failed", scales: "passed", drains: "passed" });
});

test("the job's result decides, and a broken file is a warning", async () => {
  const receipt = await upload(
    { job: "broken" },
    { "ok.xml": junit({ boots: "no route" }), "cut.xml": "<testsuite><t" },
  );
  expect(receipt).toMatchObject({
    http: 201,
    run: { outcome: "passed" },
    warnings: [expect.stringContaining("cut.xml")],
  });
  expect(statuses(await getJson("/jobs/broken/runs/1"))).toEqual({ boots: "failed" });
});

test("a label's value is a set", async () => {
  const spellings = [["options=ha,misc"], ["options=misc, ha,ha"], ["options=misc", "options=ha"]];
  for (const [build, label] of spellings.entries())
    expect((await upload({ job: "labelled", build, label })).run.labels).toEqual({ options: "ha,misc" });
  expect((await getJson("/variants/runs?job=labelled&label=options=misc,ha")).items).toHaveLength(3);
});

test("two variants under one build ID are warned of", async () => {
  await upload({ job: "matrix", label: "infra=capo" });
  expect((await upload({ job: "matrix", label: "infra=capm3" })).warnings).toEqual([
    expect.stringMatching(/own build ID/),
  ]);
});

test("a label may be named like a property of every object", async () => {
  await upload({ job: "inherited", label: "constructor=a" });
  expect(await upload({ job: "inherited" })).toMatchObject({ warnings: [], run: { labels: { constructor: "a" } } });
});

test("a build that came from Prow is not replaced", async () => {
  const { job, id } = bucket.addRun({ job: "prow", at: "2026-03-01", result: "FAILURE" });
  await syncSources(loadConfig().sources, loadConfig());
  expect(await upload({ job, build: id })).toMatchObject({ http: 409 });
  expect(await getJson(`/jobs/prow/runs/${id}`)).toMatchObject({ outcome: "failed" });
});

test("uploaded runs get a verdict", async () => {
  const job = { job: "judged", repo: "acme/widget" };
  for (let hour = 0; hour < 50; hour++) {
    const startedAt = new Date(Date.UTC(2026, 2, 1, hour)).toISOString();
    await upload({ ...job, build: hour, pull: 100 + hour, startedAt, result: hour % 5 === 2 ? "passed" : "failed" });
  }
  for (const day of [4, 5, 6]) await upload({ ...job, build: `own-${day}`, pull: 7, startedAt: `2026-03-0${day}` });
  expect((await getJson("/changes/fix")).comparisons).toMatchObject([
    { verdict: "improved", before: { passed: 10, failed: 40 }, evidence: { improved: expect.closeTo(27.5568, 3) } },
  ]);
});

describe("a refusal names its cause and stores nothing", () => {
  test.each([
    [{ result: "green" }, /result must be passed, failed/],
    [{ build: "" }, /build is missing/],
    [{ label: "capo" }, /label must be KEY=VALUE/],
    [{ pull: "1e3" }, /pull is not a number/],
    [{ url: "javascript:alert(1)" }, /url is not a web address/],
    [{ startedAt: "2026-03-02", finishedAt: "2026-03-01" }, /finishedAt is before/],
    [{ file: "junit.xml" }, /file=@junit.xml/],
    [{ lable: "infra=capo" }, /lable.*Did you mean "label"/],
  ])("%j", async (fields, detail) => {
    expect(await upload({ job: "refused", ...fields })).toMatchObject({
      http: 400,
      detail: expect.stringMatching(detail),
    });
    await expectNoJob("refused");
  });

  test("a body that is not a form", async () => {
    expect(await (await post({ body: "{}" })).json()).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/multipart/),
    });
  });

  test("files of one byte over 64 MiB", async () => {
    const files = { "a.xml": new Uint8Array(32 * MIB), "b.xml": new Uint8Array(32 * MIB + 1) };
    expect(await upload({ job: "refused" }, files)).toMatchObject({
      http: 413,
      detail: expect.stringContaining("64 MiB"),
    });
    await expectNoJob("refused");
  });

  test.each([
    ["is not read if its length is declared", { "content-length": String(500 * MIB) }, 3],
    ["is read no further than the limit", {}, 70],
  ])("a body of 500 MiB %s", async (_, declared, mostRead) => {
    let read = 0;
    const body = new ReadableStream({
      pull: (stream) => (read++ < 500 ? stream.enqueue(new Uint8Array(MIB)) : stream.close()),
    });
    const response = await post({
      body,
      headers: { ...headers, ...declared, "content-type": "multipart/form-data; boundary=b" },
    });
    expect(response.status).toBe(413);
    expect(read).toBeLessThan(mostRead);
  });
});

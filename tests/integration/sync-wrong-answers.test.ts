import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { storedRuns } from "../support/database-dump";
import { buildIdAt, junit, prowBucket } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

const REPORT = junit({ boots: null, scales: "no route to host" });
const FAILED_RUN = {
  job: "ci-e2e",
  at: march(1),
  result: "FAILURE",
  files: { "artifacts/junit.xml": REPORT, "artifacts/junit_encoded.xml": gzipSync(REPORT), "build-log.txt": "No.\n" },
};
const WHOLE_REPORT = { passed: 1, failed: 1, problem: null };
const READ_WHOLE = { result: "failed", warnings: [], reports: [WHOLE_REPORT, WHOLE_REPORT] };
const isGzipEncoded = (name) => name.endsWith("_encoded.xml");

describe.each(["html", "empty", "short", "garbled"])("a download answered with 200 and a body that is %s", (fault) => {
  const FILES = ["started.json", "finished.json", "junit.xml", "junit_encoded.xml", "build-log.txt"];

  test("is fetched again, and its run is not stored until it comes right", async () => {
    const { bucket, sync, gcs } = await syncFixture({ isGzipEncoded });
    for (const file of FILES) bucket.addRun({ ...FAILED_RUN, job: `ci-${file}` });
    const isHit = ({ name }) => FILES.some((file) => name.includes(`/ci-${file}/`) && name.endsWith(`/${file}`));
    gcs.options.faults = (request) => (isHit(request) ? fault : undefined);
    const errors = FILES.map(() => expect.stringMatching(/was not stored.*that it lists/));
    expect(await sync()).toMatchObject({ added: 0, failed: FILES.length, errors });
    expect(await storedRuns()).toEqual([]);

    const isFirstTry = (request) => gcs.requests.find(({ name }) => name === request.name) === request;
    gcs.options.faults = (request) => (isHit(request) && isFirstTry(request) ? fault : undefined);
    expect(await sync()).toMatchObject({ complete: true, warnings: [] });
    expect(await storedRuns()).toMatchObject(FILES.map(() => READ_WHOLE));
  });

  test("is not taken for a listing either", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const run = bucket.addRun(FAILED_RUN);
    gcs.options.faults = ({ name }) => (name === `${run.path}/` ? fault : undefined);
    expect(await sync()).toMatchObject({ failed: 1, errors: [expect.stringContaining("is not a listing")] });
  });
});

test("a file that really is HTML, empty or short is named as broken, after one download", async () => {
  const { bucket, sync, downloads } = await syncFixture();
  const files = { "junit_1.xml": `<html>${"x".repeat(500_000)}</html>`, "junit_2.xml": "", "junit_3.xml": "<tests" };
  bucket.addRun({ ...FAILED_RUN, files });
  const warnings = ["is not JUnit", "is empty", "ends mid-element"].map((why) => expect.stringContaining(why));
  expect(await sync()).toMatchObject({ complete: true, added: 1, warnings });
  expect(downloads().filter((name) => name.endsWith(".xml"))).toHaveLength(3);
});

test("files that a proxy packs or unpacks on the way are read", async () => {
  const { bucket, sync } = await syncFixture({ isGzipEncoded, recodes: true });
  bucket.addRun(FAILED_RUN);
  await sync();
  expect(await storedRuns()).toMatchObject([READ_WHOLE]);
});

test.each([
  ["a file that drips", "junit.xml", "drip", /junit\.xml: .* sent less than 64 KiB in 0.5 s/],
  ["a listing that drips", "logs/ci-e2e/", "drip", /Could not list .* sent less than 64 KiB/],
  ["a listing that repeats its page token", "logs/ci-e2e/", "same token", /repeated a page token/],
  ["a first listing that repeats its page token", "logs/", "same token", /repeated a page token/],
  ["a listing of ever more empty pages", "logs/ci-e2e/", "endless", /kept sending pages with nothing new/],
])("%s is given up on by name, and the next source is synced", async (_, ending, fault, why) => {
  const faults = ({ bucket, name }) => (bucket === "ci" && name.endsWith(ending) ? fault : undefined);
  const { root, bucket, sync } = await syncFixture({ faults });
  bucket.addRun(FAILED_RUN);
  prowBucket(root, "other").addRun({ job: "ci-other", at: march(1) });
  const config = { sources: [{ url: "gs://other" }] };
  const summary = await sync({ config, alsoSyncs: 1, http: { idleTimeout: 500 } });
  expect(summary).toMatchObject({ complete: false, errors: [expect.stringMatching(why)] });
  expect(await storedRuns()).toMatchObject([{ job: "ci-other" }]);
});

test("a bucket whose every file drips is soon left alone", async () => {
  const { bucket, sync, downloads } = await syncFixture({
    faults: ({ kind }) => (kind === "read" ? "drip" : undefined),
  });
  for (let index = 0; index < 100; index++) bucket.addRun({ job: `ci-${index % 20}`, at: Date.UTC(2026, 2, 1, index) });
  expect(await sync({ http: { idleTimeout: 500 } })).toMatchObject({ added: 0, failed: 100 });
  expect(downloads().length).toBeLessThanOrEqual(128);
});

describe("a time in 2062 is a warning, and the run is placed by its other times", () => {
  const FUTURE = "2062-03-01T12:00:00Z";
  const timestamp = Date.parse(FUTURE) / 1000;

  test.each([
    ["started.json", { files: { "started.json": { timestamp } } }, march(1)],
    ["finished.json", { files: { "finished.json": { timestamp, passed: true } } }, march(1)],
    ["prowjob.json", { files: { "started.json": null, "prowjob.json": { status: { startTime: FUTURE } } } }, march(1)],
    ["started.json", { id: buildIdAt(FUTURE), files: { "started.json": { timestamp } } }, march(1, "12:10")],
  ])("in %s (%#)", async (file, run, at) => {
    const { bucket, sync } = await syncFixture();
    bucket.addRun({ job: "ci-e2e", at: march(1), ...run });
    expect(await sync()).toMatchObject({ complete: true, warnings: [expect.stringMatching(`${file} .*2062.*future`)] });
    const [stored] = await storedRuns();
    expect(stored).toMatchObject({ result: "passed", at: new Date(at) });
    expect(Math.max(stored.startedAt, stored.finishedAt)).toBeLessThan(Date.parse(march(2)));
  });
});

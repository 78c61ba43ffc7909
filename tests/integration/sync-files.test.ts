import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { freshDatabase } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { junit } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

const job = "ci-e2e";

describe.each([
  ["GCS", "url"],
  ["a directory", "folder"],
])("from %s", (_, source) => {
  test("a run with 1,200 JUnit files in nested folders is read whole", async () => {
    const { bucket, sync } = await syncFixture();
    const files = Array.from({ length: 1200 }, (_, index) => [
      `artifacts/step-${index % 10}/${"deeper/".repeat(index % 4)}junit_${index}.xml`,
      junit({ [`test ${index}`]: index % 100 === 99 ? "timed out" : null }),
    ]);
    bucket.addRun({ job, at: march(1), result: "FAILURE", files: Object.fromEntries(files) });
    expect(await sync({ url: bucket[source] })).toMatchObject({ complete: true, warnings: [] });
    const [{ reports, tests, failures }] = await storedRuns();
    expect([reports.length, tests.length, failures.length]).toEqual([1200, 1200, 12]);
  });

  test("gzip is read whatever the name and the headers say, and a damaged file costs no other", async () => {
    const { bucket, sync } = await syncFixture({ isGzipEncoded: (name) => /encoded|finished/.test(name) });
    const zipped = (name) => gzipSync(junit({ [name]: null }));
    const files = {
      "finished.json": gzipSync('{"result":"SUCCESS"}'),
      "artifacts/junit_encoded.xml": zipped("encoded"),
      "artifacts/junit_encoded_twice.xml": gzipSync(zipped("twice")),
      "artifacts/junit_named.xml.gz": zipped("named"),
      "artifacts/junit_raw.xml": zipped("raw"),
      "artifacts/junit_encoded_short.xml": zipped("short").subarray(0, 40),
      "artifacts/junit_encoded_wrong.xml": zipped("wrong").fill(0xff, 10, 30),
    };
    bucket.addRun({ job, at: march(1), files });
    const warnings = [expect.stringContaining("_short.xml"), expect.stringContaining("_wrong.xml")];
    expect(await sync({ url: bucket[source] })).toMatchObject({ complete: true, warnings });
    const [{ result, tests }] = await storedRuns();
    expect([result, tests.map(({ name }) => name).sort()]).toEqual(["passed", ["encoded", "named", "raw", "twice"]]);
  });
});

test("a file whose listed size is over its limit is refused by name, without a download", async () => {
  const { bucket, sync, downloads } = await syncFixture();
  bucket.addRun({ job, at: march(1), files: { "prowjob.json": " ".repeat(8 * 1024 * 1024 + 1) } });
  expect(await sync()).toMatchObject({ added: 1, warnings: [expect.stringMatching(/prowjob.json.*8 MiB/)] });
  expect(downloads().filter((name) => name.endsWith("prowjob.json"))).toEqual([]);
});

describe("no damage to a run's files crashes the sync or loses the run", () => {
  const refs = {
    org: "acme",
    repo: "widget",
    base_ref: "main",
    base_sha: "aaaaaaa",
    pulls: [{ number: 7, sha: "bbbbbbb" }],
  };
  const report = junit({ boots: null, "[It] scales [slow]": "no route to host" });
  const FILES = Object.entries({
    "started.json": { timestamp: 1772366400, pull: "7", repos: { "acme/widget": "main:aaaaaaa,7:bbbbbbb" } },
    "finished.json": { timestamp: 1772367000, passed: false, result: "FAILURE", revision: "bbbbbbb" },
    "prowjob.json": {
      metadata: { labels: { "prow.k8s.io/is-optional": "false" } },
      spec: { type: "presubmit", job, context: "e2e", refs, decoration_config: { timeout: "2h0m0s" } },
      status: { state: "failure", description: "Job failed.", url: "https://prow.example.test/", startTime: march(1) },
    },
    "clone-records.json": [
      { refs, failed: true, commands: [{ command: "git merge", output: "CONFLICT", error: "1" }] },
    ],
    "podinfo.json": { pod: { status: { reason: "Evicted" } } },
    "build-log.txt": "error: no route to host\n",
    "artifacts/junit.xml": report,
    "artifacts/junit_zipped.xml": gzipSync(junit({ zipped: null })),
  }).map(([name, content]) => [name, Buffer.from(name.endsWith(".json") ? JSON.stringify(content) : content)]);

  const ODD_TEXT = [
    "\0",
    "\\u0000",
    "\\ud800",
    "&#0;",
    "&#xD800;",
    "\x1b[1m",
    "\n",
    "<",
    '"',
    "-",
    "9".repeat(30),
    "e99",
  ];
  const ODD_VALUES = ["null", "[]", "{}", '""', "-1", "1e999", "0.5", "true", '"\\u0000"', '"\\ud800"', "99999999999"];
  const splice = (bytes, at, length, insert) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(insert), bytes.subarray(at + length)]);
  const place = fc.noBias(fc.nat(10_000));
  const damage = fc.oneof(
    fc.constant((bytes) => bytes),
    place.map((at) => (bytes) => bytes.subarray(0, at % bytes.length)),
    fc.tuple(place, fc.nat(8), fc.oneof(fc.uint8Array({ maxLength: 8 }), fc.constantFrom(...ODD_TEXT))).map(
      ([at, length, insert]) =>
        (bytes) =>
          splice(bytes, at % bytes.length, length, insert),
    ),
    fc.tuple(place, fc.constantFrom(...ODD_VALUES)).map(([pick, value]) => (bytes) => {
      const values = [...bytes.toString("latin1").matchAll(/(?<=[:=])("[^"]*"|\w+)/g)];
      const found = values[pick % values.length];
      return found ? splice(bytes, found.index, found[0].length, value) : bytes;
    }),
  );
  const damagedRun = fc
    .tuple(...FILES.map(() => damage))
    .map((damages) => Object.fromEntries(FILES.map(([name, bytes], index) => [name, damages[index](bytes)])));

  test("and both kinds of source read it alike", async () => {
    const { bucket, sync } = await syncFixture();
    const runs = fc.sample(damagedRun, { seed: 6329, numRuns: 100 });
    const ids = runs.map((files, index) => bucket.addRun({ job, at: Date.UTC(2026, 2, 1, index), files }).id);
    const readings = [];
    for (const url of [bucket.url, bucket.folder]) {
      await freshDatabase();
      expect(await sync({ url })).toMatchObject({ errors: [], added: 100 });
      const stored = await storedRuns();
      expect(stored.map(({ buildId }) => buildId)).toEqual(ids);
      readings.push(stored.map(({ digest }) => digest));
    }
    expect(readings[0]).toEqual(readings[1]);
  });
});

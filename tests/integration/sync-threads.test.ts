import { execFile } from "node:child_process";
import path from "node:path";
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { freshDatabase, ROOT, temporaryFolder } from "../support/database";
import { dumpDatabase, storedRuns } from "../support/database-dump";
import { failOneIn } from "../support/gcs-stand-in";
import { junit } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

const MIB = 2 ** 20;
const COUNT_THREADS = `data:text/javascript,process.on("worker", () => console.error("A thread started."))`;

async function syncWithCli(source = "gs://ci") {
  await freshDatabase();
  const command = ["--import", COUNT_THREADS, path.join(ROOT, "dist/cli.js"), "sync", source];
  const { stderr } = await promisify(execFile)(process.execPath, command, { cwd: temporaryFolder() });
  return { usedThreads: stderr.includes("A thread started.") };
}

/** About `size` bytes, of which the tests' names and results tell the day. */
function report(day, size) {
  const cases = `<testcase classname="a" name="day ${day}" time="${day}"/><testcase classname="a" name="é"/>
    <testcase classname="" name="breaks"><failure>on day ${day}</failure></testcase>`;
  const output = `<system-out>${"x".repeat(size)}</system-out>`;
  return `<testsuites><testsuite name="one">${cases}${output}</testsuite>${junit({ last: null })}</testsuites>`.replace(
    /<\?xml.*\n/,
    "",
  );
}

test.skipIf(availableParallelism() < 2)("threads store what the main thread alone does", async () => {
  const { bucket, gcs, sync } = await syncFixture({ isGzipEncoded: (name) => name.endsWith("junit_encoded.xml") });
  const stored = (content) => gzipSync(content, { level: 0 });
  // The newest runs are read first, so the odd files of the oldest meet threads that are running.
  const oddFiles = {
    "junit_cut.xml": report(1, MIB).slice(0, -100),
    "junit_zipped.xml.gz": stored(report(1, MIB)),
    "junit_damaged.xml.gz": stored(report(1, MIB)).subarray(0, -100),
    "junit_encoded.xml": Buffer.concat([stored(" ".repeat(MIB)), gzipSync(report(1, 9 * MIB))]),
    "junit_many.xml": `<testsuite>${'<testcase name="again"/>'.repeat(10_001)}</testsuite>`,
  };
  bucket.addRun({ job: "ci-e2e", at: march(1), files: oddFiles });
  for (let day = 2; day <= 20; day++)
    bucket.addRun({ job: "ci-e2e", at: march(day), files: { "junit.xml": report(day, 2 * MIB - day * 1000) } });
  await sync();
  const alone = await dumpDatabase();
  expect(alone.runs[0].reports.map(({ passed }) => passed)).toEqual([2, 0, 3, 10_001, 3]);

  gcs.options.faults = failOneIn(7, ["cut"]);
  expect(await syncWithCli()).toEqual({ usedThreads: true });
  expect(await dumpDatabase()).toEqual(alone);
});

test.skipIf(availableParallelism() < 2)(
  "threads read a directory's files whole, up to the last byte that fits",
  async () => {
    const { bucket } = await syncFixture();
    const spare = 8 * MIB - Buffer.byteLength(report(1, 0));
    const sizes = [spare, spare - 1, MIB, 2 * MIB, spare - 2, spare - 3, spare - 4];
    for (const [index, size] of sizes.entries())
      bucket.addRun({ job: "ci-e2e", at: march(index + 1), files: { "junit.xml": report(index + 1, size) } });
    expect(await syncWithCli(bucket.folder)).toEqual({ usedThreads: true });
    expect((await dumpDatabase()).runs.map(({ reports }) => reports)).toMatchObject(
      sizes.map(() => [{ passed: 3, failed: 1, problem: null }]),
    );
  },
);

test("a small sync starts no thread", async () => {
  const { bucket } = await syncFixture();
  bucket.addRun({ job: "ci-e2e", at: march(1), files: { "junit.xml": report(1, 2 * MIB) } });
  expect(await syncWithCli()).toEqual({ usedThreads: false });
  expect((await storedRuns())[0].tests).toHaveLength(4);
});

test("failure text that looks like a date, JSON or a parameter is stored as it is", async () => {
  const { bucket, sync } = await syncFixture();
  const texts = ["2026-03-01T12:00:00.000Z", '{"prisma__type":"date"}', "$1 ?2 '); --", "007"];
  const tests = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`t${1000 + index}`, texts[index % 4]]));
  bucket.addRun({ job: "ci-e2e", at: march(1), result: "FAILURE", files: { "junit.xml": junit(tests) } });
  await sync();
  const [{ failures }] = await storedRuns();
  expect(Object.fromEntries(failures.map(({ test, message }) => [test, message]))).toEqual(tests);
});

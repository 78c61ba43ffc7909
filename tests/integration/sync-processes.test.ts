import { execFile } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { database } from "@/lib/db/client";
import { newDatabaseUrl, ROOT, temporaryFolder } from "../support/database";
import { dumpDatabase, storedRuns } from "../support/database-dump";
import { failOneIn } from "../support/gcs-stand-in";
import { HISTORY_RUNS as RUNS, historyFixture, march, syncFixture } from "../support/sync-fixture";

function startSync(...args) {
  let child;
  const ended = new Promise((resolve) => {
    const command = [path.join(ROOT, "dist/cli.js"), "sync", ...args, "--json"];
    child = execFile(process.execPath, command, { cwd: temporaryFolder() }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode ?? child.signalCode, summary: stdout && JSON.parse(stdout), stderr }),
    );
  });
  return { child, ended };
}

test("a sync killed half-way, against a bucket that fails one request in seven, is made good by the next", async () => {
  const { gcs, clean } = await historyFixture();
  const flaky = failOneIn(7);
  // Holding back one old run keeps the sync from ending before it is killed.
  gcs.options.faults = (request) => (request.name.startsWith("logs/ci-counted/1/") ? "silence" : flaky(request));
  const killed = startSync("gs://ci");
  const db = await database();
  await expect.poll(() => db.run.count(), { timeout: 60_000, interval: 20 }).toBeGreaterThan(RUNS / 4);
  killed.child.kill("SIGKILL");
  expect((await killed.ended).status).toBe("SIGKILL");
  const kept = await storedRuns();
  expect(clean.runs).toEqual(expect.arrayContaining(kept));

  gcs.options.faults = flaky;
  const repeated = await startSync("gs://ci").ended;
  expect(repeated).toMatchObject({ status: 0, summary: { added: RUNS - kept.length, updated: 0 } });
  expect(await dumpDatabase()).toEqual(clean);
  expect(gcs.requests.map(({ fault }) => fault)).toEqual(expect.arrayContaining([503, 429, "reset", "cut"]));
});

test("two first syncs at once store each run once", async () => {
  const { gcs, clean } = await historyFixture();
  process.env.DATABASE_URL = await newDatabaseUrl();
  // Neither gets past listing this job until both have come that far.
  const waiting = [];
  gcs.options.faults = ({ name }) =>
    name === "logs/ci-e2e/"
      ? new Promise((resolve) => waiting.push(resolve) >= 2 && waiting.forEach((release) => release()))
      : undefined;
  const [one, other] = await Promise.all([startSync("gs://ci").ended, startSync("gs://ci").ended]);
  expect([one, other]).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect(one.summary.added + other.summary.added).toBe(RUNS);
  expect(await dumpDatabase()).toEqual(clean);
});

describe("a refusal is explained, and exits 1", () => {
  test.each([
    ["a private bucket", { access: { ci: { token: "secret" } } }, ["gs://ci"], /HTTP 401.*--private/],
    ["no permission", { faults: () => 403 }, ["gs://ci"], /HTTP 403.*no permission to list/],
    ["listing but no reading", { access: { ci: { denies: "read" } } }, ["gs://ci"], /no permission to read/],
    ["no such bucket", {}, ["gs://typo"], /no such bucket as gs:\/\/typo/],
    ["no job matching", {}, ["gs://ci", "--jobs", "nightly-*"], /No job matches "nightly-\*"/],
  ])("%s", async (_, options, args, reason) => {
    const { bucket } = await syncFixture(options);
    bucket.addRun({ job: "ci-e2e", at: march(1) });
    const { status, summary, stderr } = await startSync(...args).ended;
    expect([status, summary.complete, stderr]).toEqual([1, false, expect.stringMatching(reason)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

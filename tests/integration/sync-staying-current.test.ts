import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { database, writeTransaction } from "@/lib/db/client";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { dumpDatabase, storedRuns } from "../support/database-dump";
import { junit, prowBucket } from "../support/prow-bucket";
import { march, setNow, syncFixture } from "../support/sync-fixture";

const job = "ci-e2e";
const FAILED = { result: "FAILURE", files: { "artifacts/junit.xml": junit({ boots: "no route to host" }) } };
const ageRules = async (data) =>
  (await database()).run.updateMany({ data: { rulesVersion: RULES_VERSION - 1, ...data } });
const visitsTo = (gcs, run) => gcs.requests.filter(({ name }) => name.startsWith(run.path));

describe("runs that may still change", () => {
  test.each([
    ["running", march(1, "12:05")],
    ["lost", march(20)],
  ])("a %s run gets its result when that arrives", async (_, now) => {
    const { bucket, sync, downloads } = await syncFixture();
    setNow(now);
    bucket.addRun({ job, at: march(1), result: null });
    await sync();
    expect(await sync()).toMatchObject({ unchanged: 1 });
    expect([await storedRuns(), downloads()]).toMatchObject([[{ result: null }], []]);
    bucket.addRun({ job, at: march(1), ...FAILED });
    expect(await sync()).toMatchObject({ added: 0, updated: 1 });
    expect(await storedRuns()).toMatchObject([{ result: "failed", failures: [{ test: "boots" }] }]);
  });

  test.each([undefined, "12"])("a running run is not left behind by a moving since (ID %s)", async (id) => {
    const { bucket, sync } = await syncFixture();
    setNow(march(1, "12:05"));
    bucket.addRun({ job, id, at: march(1), result: null });
    await sync({ since: "1h" });
    setNow(march(1, "18:00"));
    bucket.addRun({ job, id, at: march(1) });
    await sync({ since: "1h" });
    expect(await storedRuns()).toMatchObject([{ result: "passed" }]);
  });

  test("late and replaced files count until two hours after the finish, and then only in a full sync", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    setNow(march(1, "12:11"));
    const run = bucket.addRun({ job, at: march(1), result: "ABORTED" });
    await sync();
    setNow(march(1, "14:09"));
    await sync();

    bucket.addRun({ job, at: march(1), ...FAILED });
    setNow(march(9));
    expect(await sync()).toMatchObject({ updated: 1 });
    expect(await storedRuns()).toMatchObject([{ result: "failed", tests: [{ name: "boots" }] }]);

    bucket.write(`${run.path}/artifacts/junit_late.xml`, junit({ scales: null }));
    await sync();
    expect(visitsTo(gcs, run)).toEqual([]);
    expect(await sync({ full: true })).toMatchObject({ updated: 1 });
    expect((await storedRuns())[0]).toMatchObject({ tests: { length: 2 }, failures: { length: 1 } });
  });

  test("an aborted presubmit that never gets a completion time is aborted, and is soon left alone", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const files = { "prowjob.json": { status: { state: "aborted", description: "Aborted by trigger plugin." } } };
    const run = bucket.addRun({ job: "pull-e2e", under: "pr-logs/pull/7", at: march(1), result: null, files });
    for (const now of [march(1, "12:05"), march(3), march(3, "12:05")]) {
      setNow(now);
      await sync();
      expect(await storedRuns()).toMatchObject([{ result: "aborted" }]);
    }
    expect(visitsTo(gcs, run)).toEqual([]);
  });

  test("a run that did not change is left alone once its two hours are over", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const run = bucket.addRun({ job, at: march(1) });
    const visits = [];
    for (const clock of ["12:11", "14:11", "14:12"]) {
      setNow(march(1, clock));
      await sync();
      visits.push(visitsTo(gcs, run).length);
    }
    expect(visits).toEqual([3, 1, 0]);
  });

  test("a long history is listed from near its end, yet its lost runs and stragglers are found", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const hour = (count) => Date.parse(march(1)) + count * 3_600_000;
    bucket.addRun({ job, at: hour(0), result: null });
    for (let count = 1; count < 520; count++) bucket.addRun({ job, at: hour(count), files: { "started.json": null } });
    await sync();
    bucket.addRun({ job, at: hour(0) });
    bucket.addRun({ job, at: hour(400.5) });
    expect(await sync()).toMatchObject({ added: 1, updated: 1, unchanged: 519 });
    expect(gcs.requests.find(({ name }) => name === `logs/${job}/`).query.startOffset).toMatch(
      /^logs\/ci-e2e\/\d{19}$/,
    );
  });

  test.each([{}, { "ci-e2e": "ci-renamed" }])(
    "the runs before where a listing starts are counted again only once their job has changed, with aliases %j",
    async (aliases) => {
      const { bucket, sync } = await syncFixture();
      const addRun = (hour) =>
        bucket.addRun({ job, at: Date.parse(march(1)) + hour * 3_600_000, files: { "started.json": null } });
      for (let hour = 0; hour < 520; hour++) addRun(hour);
      const config = { aliases };
      await sync({ config });
      expect(await sync({ config })).toMatchObject({ added: 0, unchanged: 520 });

      // A wrong count that comes back shows that nothing was counted.
      await writeTransaction((db) => db.listing.updateMany({ data: { runsBehind: { increment: 1000 } } }));
      expect(await sync({ config })).toMatchObject({ unchanged: 1520 });
      await sync({ config, url: `${bucket.url}/${addRun(-1).path}` });
      expect(await sync({ config })).toMatchObject({ added: 0, unchanged: 521 });
      expect(await sync({ config, since: march(2) })).toMatchObject({ added: 0, unchanged: 498 });
      await writeTransaction((db) => db.listing.updateMany({ data: { runsBehind: { increment: 1000 } } }));
      const anHourLater = new Date(Date.parse(march(2)) + 3_600_000).toISOString();
      expect(await sync({ config, since: anHourLater })).toMatchObject({ unchanged: 1497 });
    },
  );

  test("a declared PR's runs are counted once, though they lie before where the listing starts", async () => {
    const { bucket, sync } = await syncFixture();
    for (let count = 0; count < 520; count++) {
      const under = `pr-logs/pull/acme_widget/${count < 10 ? 7 : 8}`;
      bucket.addRun({ job: "pull-e2e", at: Date.UTC(2026, 2, 1, count), under, files: { "started.json": null } });
    }
    const config = { changes: [{ repo: "acme/widget", pull: 7, jobs: ["pull-e2e"] }] };
    expect(await sync({ config })).toMatchObject({ added: 520, unchanged: 0 });
    expect(await sync({ config })).toMatchObject({ added: 0, unchanged: 520 });
  });
});

test("the database keeps a run whose files expire, one by one", async () => {
  const { bucket, sync } = await syncFixture();
  bucket.addRun({ job, at: march(2) });
  const run = bucket.addRun({ job, at: march(1), ...FAILED });
  await sync();
  for (const gone of ["/artifacts", "/finished.json", ""]) {
    bucket.remove(run.path + gone);
    expect(await sync({ full: true })).toMatchObject({ complete: true, updated: 0 });
    expect((await storedRuns())[0]).toMatchObject({ result: "failed", failures: [{ test: "boots" }] });
  }
});

describe("runs read by older rules", () => {
  test("are read again, once", async () => {
    const { bucket, sync, downloads } = await syncFixture();
    bucket.addRun({ job, at: march(1), ...FAILED });
    await sync();
    const clean = await dumpDatabase();
    await ageRules({ result: "passed", digest: "misread" });
    expect(await sync()).toMatchObject({ updated: 1 });
    expect(await dumpDatabase()).toEqual(clean);
    await sync();
    expect(downloads()).toEqual([]);
  });

  test("are looked for only once if they have expired", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const [expired] = [1, 2].map((day) => bucket.addRun({ job, at: march(day) }));
    await sync();
    await ageRules();
    bucket.remove(expired.path);
    await sync();
    await sync();
    expect(visitsTo(gcs, expired)).toEqual([]);
    expect(await storedRuns()).toHaveLength(2);
  });
});

describe("a renamed bucket", () => {
  test("continues the same history, though its aliases name the old bucket", async () => {
    const { root, bucket, sync } = await syncFixture();
    const presubmit = { job: "pull-e2e", under: "pr-logs/pull/acme_widget/7" };
    bucket.addRun({ ...presubmit, at: march(1) });
    bucket.addRun({ ...presubmit, at: march(2), result: null });
    await sync();
    bucket.addRun({ ...presubmit, at: march(3) });
    const renamed = prowBucket(root, "renamed");
    cpSync(bucket.folder, renamed.folder, { recursive: true });
    bucket.remove("");
    renamed.addRun({ ...presubmit, at: march(2), ...FAILED });
    expect(await sync({ url: renamed.url })).toMatchObject({ complete: true, added: 1, updated: 1, unchanged: 1 });
    expect((await storedRuns()).map(({ result }) => result)).toEqual(["passed", "failed", "passed"]);
  });

  const DECK = "https://prow.example.test";
  test.each([
    ["the source's Deck", { deck: DECK }, "renamed"],
    ["the Deck in prowjob.json", {}, "renamed"],
    ["the old bucket while the config still follows that", { config: { sources: [{ url: "gs://ci" }] } }, "ci"],
  ])("has its settled runs link to %s, with no download", async (_, source, linked) => {
    const { root, bucket, sync, downloads } = await syncFixture();
    const files = { "prowjob.json": { status: { url: `${DECK}/view/gs/ci/logs/${job}/1` } } };
    bucket.addRun({ job, id: "1", at: march(1), files });
    await sync();
    cpSync(bucket.folder, prowBucket(root, "renamed").folder, { recursive: true });
    expect(await sync({ url: "gs://renamed", ...source })).toMatchObject({ complete: true, unchanged: 1 });
    const expected = [{ bucket: `gs://${linked}`, url: `${DECK}/view/gs/${linked}/logs/${job}/1` }];
    expect([await storedRuns(), downloads()]).toMatchObject([expected, []]);
    await sync({ url: bucket.folder });
    expect(await storedRuns()).toMatchObject(expected);
  });

  test("does not download the same runs on every sync", async () => {
    const { root, bucket, sync, downloads } = await syncFixture();
    bucket.addRun({ job, at: march(1) });
    bucket.addRun({ job, at: march(2), result: null });
    await sync();
    await ageRules();
    cpSync(bucket.folder, prowBucket(root, "renamed").folder, { recursive: true });
    await sync({ url: "gs://renamed" });
    await sync({ url: "gs://renamed" });
    expect(downloads()).toEqual([]);
  });
});

describe("a renamed job", () => {
  const config = { aliases: { "old-e2e": job } };
  const filing = async () => (await storedRuns()).map((run) => `${run.job} ${run.buildId}`);

  test("is one history while the config has its alias, and two again without", async () => {
    const { bucket, sync, downloads } = await syncFixture();
    bucket.addRun({ job: "old-e2e", id: "1", at: march(1), ...FAILED });
    bucket.addRun({ job, id: "2", at: march(2) });
    await sync();
    const apart = await dumpDatabase();

    expect(await sync({ config })).toMatchObject({ complete: true, added: 0 });
    expect(downloads()).toEqual([]);
    expect(await dumpDatabase()).toMatchObject({
      jobs: [{ name: job, runCount: 2 }],
      runs: [{ job, failures: [{ job }] }, { job }],
    });
    await sync();
    expect(await dumpDatabase()).toEqual(apart);
  });

  test("is fetched under its former name too", async () => {
    const { bucket, sync } = await syncFixture();
    bucket.addRun({ job: "old-e2e", id: "1", at: march(1) });
    bucket.addRun({ job, id: "2", at: march(2) });
    expect(await sync({ jobs: "ci-*", config })).toMatchObject({ jobs: 1, warnings: [] });
    expect(await filing()).toEqual(["ci-e2e 1", "ci-e2e 2"]);
  });

  test("loses no run if it began counting from 1 again", async () => {
    const { bucket, sync } = await syncFixture();
    for (const id of ["1", "2"]) bucket.addRun({ job: "old-e2e", id, at: march(id) });
    bucket.addRun({ job, id: "1", at: march(3) });
    for (const added of [3, 0]) {
      expect(await sync({ config })).toMatchObject({ added, warnings: [expect.stringMatching(/same build IDs/)] });
      expect(await filing()).toEqual(["ci-e2e 1", "ci-e2e 2", "old-e2e 1"]);
    }
  });
});

test("each job shows when it last synced and what last went wrong", async () => {
  const { bucket, sync, gcs } = await syncFixture();
  async function syncOn(day, faults) {
    setNow(march(day));
    gcs.options.faults = faults;
    await sync();
    const db = await database();
    const rows = [...(await db.job.findMany({ orderBy: { name: "asc" } })), ...(await db.source.findMany())];
    return rows.map(({ lastSyncAt, lastError }) => [lastSyncAt.getUTCDate(), lastError]);
  }
  for (const name of ["ci-a", "ci-b"]) bucket.addRun({ job: name, at: march(1) });
  const failing = (day, status) => [day, expect.stringContaining(`HTTP ${status}`)];
  const fine = (day) => [day, null];

  expect(await syncOn(2)).toEqual([fine(2), fine(2), fine(2)]);
  const oneJobDown = ({ name }) => (name.startsWith("logs/ci-b/") ? 503 : undefined);
  expect(await syncOn(3, oneJobDown)).toEqual([fine(3), failing(2, 503), failing(2, 503)]);
  expect(await syncOn(4, () => 403)).toEqual([failing(3, 403), failing(2, 403), failing(2, 403)]);
  expect(await syncOn(5)).toEqual([fine(5), fine(5), fine(5)]);
});

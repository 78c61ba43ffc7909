import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { getHealth } from "@/lib/reports/board/health";
import { database, writeTransaction } from "@/lib/db/client";
import { POSTGRES_SERVER } from "../support/database";
import { dumpDatabase, storedRuns } from "../support/database-dump";
import { addHistory, junit } from "../support/prow-bucket";
import { HISTORY_RUNS, historyFixture, march, syncFixture } from "../support/sync-fixture";

const FAILED_RUN = {
  job: "ci-e2e",
  at: march(1),
  result: "FAILURE",
  files: { "artifacts/junit.xml": junit({ boots: null, scales: "no route to host" }), "build-log.txt": "It failed.\n" },
};
const READ_WHOLE = [{ result: "failed", warnings: [], reports: [{ passed: 1, failed: 1, problem: null }] }];
/** A pragma holds for one connection, and writes have their own. */
const setOnWriter = (pragma) => writeTransaction((db) => db.$queryRawUnsafe(`PRAGMA ${pragma}`));
const on = (ending, fault) => (request) => (request.name.endsWith(ending) ? fault : undefined);
const once = (faults) => {
  const seen = new Set();
  return (request) => (seen.has(request.name) ? undefined : (seen.add(request.name), faults(request)));
};

describe("a request that fails", () => {
  test("is repeated if the fault may pass", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const faults = [408, 429, 500, 502, 503, 504, "reset", "cut"];
    faults.forEach((fault) => bucket.addRun({ ...FAILED_RUN, job: `ci-${fault}` }));
    // A failed listing of a job gets no second round, so only a retry can save it.
    gcs.options.faults = once(({ name }) => faults.find((fault) => name.includes(`ci-${fault}/`)));
    expect(await sync()).toMatchObject({ errors: [], added: 8 });
    expect(await storedRuns()).toMatchObject(faults.flatMap(() => READ_WHOLE));
  });

  test.each([
    [400, 1],
    [403, 1],
    [503, 6],
  ])("with HTTP %i is made %i time(s), and then reported", async (status, times) => {
    const { sync, gcs } = await syncFixture({ faults: () => status });
    const { errors } = await sync({ url: "gs://ci/logs" });
    expect(errors).toEqual([expect.stringContaining(`HTTP ${status}`)]);
    expect(gcs.requests).toHaveLength(times);
  });

  test.each(["silence", "stall"])("by %s is given up on, and repeated", async (fault) => {
    const { bucket, sync, gcs } = await syncFixture({ faults: once(on("junit.xml", fault)) });
    bucket.addRun(FAILED_RUN);
    expect(await sync({ http: { idleTimeout: 400 } })).toMatchObject({ errors: [], added: 1 });
    expect(await storedRuns()).toMatchObject(READ_WHOLE);
    expect(gcs.requests.filter((request) => request.fault)).toHaveLength(1);
  });

  test("by hanging is called slow long before it is given up on", async () => {
    const faults = ["silence"];
    const { bucket, gcs } = await syncFixture({ faults: () => faults.pop() });
    bucket.addRun(FAILED_RUN);
    const config = parseConfig(JSON.stringify({ sources: [{ url: `${bucket.url}/logs` }] }), "test.yaml");
    const notices = [];
    const onSlow = (notice) => notices.push([notice, gcs.requests.length]);
    const syncing = syncSources(config.sources, config, { onSlow, http: { idleTimeout: 3000, firstRetryDelay: 1 } });
    const source = async () => (await getHealth({ config, now: Date.now() })).sources[0];
    await expect.poll(async () => (await source()).silentSince, { timeout: 10_000 }).not.toBeNull();
    expect(await syncing).toMatchObject({ errors: [], added: 1 });
    expect(notices[0]).toEqual([
      expect.stringMatching(/^gs:\/\/ci\/logs is slow: no request has been answered for/),
      1,
    ]);
    expect((await source()).silentSince).toBeNull();
  });

  test("because nothing is listening is explained", async () => {
    const { sync, gcs } = await syncFixture();
    await gcs.close();
    expect((await sync()).errors).toEqual([expect.stringMatching(/Could not list gs:\/\/ci.*ECONNREFUSED/)]);
  });
});

test.each([
  ["junit.xml", 503],
  ["junit.xml", 404],
  ["junit.xml", "cut"],
  ["finished.json", "cut"],
  ["build-log.txt", "reset"],
])("a run whose %s meets %s is not stored until it can be read whole", async (file, fault) => {
  const { bucket, sync, gcs } = await syncFixture({ faults: on(file, fault) });
  const run = bucket.addRun(FAILED_RUN);
  const summary = await sync();
  expect(summary).toMatchObject({ complete: false, added: 0, failed: 1, errors: [expect.stringContaining(run.id)] });
  expect(await storedRuns()).toEqual([]);
  gcs.options.faults = undefined;
  expect(await sync()).toMatchObject({ complete: true, added: 1 });
  expect(await storedRuns()).toMatchObject(READ_WHOLE);
});

test.each([true, false])(
  "a gzipped file cut in transit is not taken for a broken one (encoded: %s)",
  async (encoded) => {
    const { bucket, sync } = await syncFixture({
      faults: once(on("junit.xml", "cut")),
      isGzipEncoded: (name) => encoded && name.endsWith(".xml"),
    });
    bucket.addRun({
      ...FAILED_RUN,
      files: { "artifacts/junit.xml": gzipSync(FAILED_RUN.files["artifacts/junit.xml"]) },
    });
    await sync();
    expect(await storedRuns()).toMatchObject(READ_WHOLE);
  },
);

test("a file replaced between the listing and the download is read in its new form", async () => {
  const { bucket, sync, gcs } = await syncFixture();
  bucket.addRun({ ...FAILED_RUN, result: "ABORTED" });
  gcs.options.faults = once(({ name }) => void (name.endsWith("finished.json") && bucket.addRun(FAILED_RUN)));
  expect(await sync()).toMatchObject({ complete: true, added: 1 });
  expect(await storedRuns()).toMatchObject(READ_WHOLE);
});

test("a bucket that refuses every download is soon left alone, and each job says why", async () => {
  const { bucket, sync, downloads } = await syncFixture({ access: { ci: { denies: "read" } } });
  const files = { "started.json": null };
  for (let index = 0; index < 200; index++) {
    bucket.addRun({ job: `ci-${Math.floor(index / 10)}`, at: Date.UTC(2026, 2, 1, index), files });
  }
  const { failed, errors } = await sync();
  expect([failed, errors]).toEqual([200, Array(20).fill(expect.stringContaining("HTTP 401"))]);
  expect(downloads().length).toBeLessThan(150);
});

test("no more requests are open at once than the bound allows", async () => {
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 10));
  const { bucket, sync, gcs } = await syncFixture({ faults: slowly });
  addHistory(bucket, 24);
  await sync({ http: { concurrency: 5 } });
  expect(gcs.load.peak).toBeGreaterThan(1);
  expect(gcs.load.peak).toBeLessThanOrEqual(5);
});

describe("the next sync ends as a clean one does, after", () => {
  /** SQLite can be made to run out of room for real. PostgreSQL raises the same error as it would. */
  async function fillDisk() {
    const db = await database();
    if (!POSTGRES_SERVER) {
      const [{ page_count: pages }] = await db.$queryRawUnsafe("PRAGMA page_count");
      await setOnWriter(`max_page_count = ${Number(pages) + 8}`);
      return () => setOnWriter("max_page_count = 1000000");
    }
    await db.$executeRawUnsafe(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF (SELECT count(*) FROM "RunDetail") > 20 THEN RAISE disk_full USING MESSAGE = 'the disk is full'; END IF;
      RETURN NULL; END $$`);
    await db.$executeRawUnsafe(`CREATE TRIGGER no_room AFTER INSERT ON "RunDetail" EXECUTE FUNCTION no_room()`);
    return () => db.$executeRawUnsafe(`DROP TRIGGER no_room ON "RunDetail"`);
  }

  test("a bucket that went down half-way", async () => {
    const { sync, gcs, clean, requests } = await historyFixture();
    gcs.options.faults = ({ number }) => (number > requests / 2 ? 503 : undefined);
    expect(await sync()).toMatchObject({ complete: false });
    gcs.options.faults = undefined;
    expect(await sync()).toMatchObject({ complete: true });
    expect(await dumpDatabase()).toEqual(clean);
  });

  test("a full disk", async () => {
    const { sync, clean } = await historyFixture();
    const makeRoom = await fillDisk();
    const { complete, added, errors } = await sync();
    expect([complete, errors]).toEqual([false, expect.arrayContaining([expect.stringMatching(/disk is full/)])]);
    const kept = await storedRuns();
    expect(kept).toHaveLength(added);
    expect(added).toBeGreaterThan(0);
    expect(clean.runs).toEqual(expect.arrayContaining(kept));

    await makeRoom();
    expect(await sync()).toMatchObject({ complete: true, added: HISTORY_RUNS - added });
    expect(await dumpDatabase()).toEqual(clean);
  });
});

test.skipIf(POSTGRES_SERVER)("a database that takes no write at all is explained", async () => {
  const { bucket, sync } = await syncFixture();
  bucket.addRun(FAILED_RUN);
  await sync();
  await setOnWriter("query_only = ON");
  const { errors } = await sync({ config: { aliases: { "ci-e2e": "ci-renamed" } } });
  expect(errors).toEqual([expect.stringMatching(/^The database is read-only/)]);
});

// A full disk mostly shows at the commit, whose errors reach us from the driver and not from Prisma.
test.skipIf(POSTGRES_SERVER)("a commit that fails after the runs are stored is explained", async () => {
  const { bucket, sync } = await syncFixture();
  bucket.addRun(FAILED_RUN);
  const db = await database();
  await db.$executeRawUnsafe("CREATE TABLE doomed (job REFERENCES Job (id) DEFERRABLE INITIALLY DEFERRED)");
  await db.$executeRawUnsafe("CREATE TRIGGER doom AFTER INSERT ON Listing BEGIN INSERT INTO doomed VALUES (-1); END");
  expect(await sync()).toMatchObject({ added: 1, errors: [expect.stringMatching(/^The database refused a write/)] });
});

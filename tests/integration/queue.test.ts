import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { database } from "@/lib/db/client";
import { temporaryFolder } from "../support/database";
import { dumpDatabase, storedRuns } from "../support/database-dump";
import { startGcs } from "../support/gcs-stand-in";
import { startPostgres, WHY_NO_POSTGRES } from "../support/own-postgres";
import { addHistory, prowBucket } from "../support/prow-bucket";
import { SOON, startCommand, startServe } from "../support/running-command";
import { march } from "../support/sync-fixture";

let postgres;
beforeAll(async () => void (postgres = WHY_NO_POSTGRES ? null : await startPostgres()));
afterAll(() => postgres?.remove());
beforeEach(async ({ skip }) => {
  if (WHY_NO_POSTGRES) skip(WHY_NO_POSTGRES);
  await postgres.freshDatabase();
});

async function newBucket() {
  const root = temporaryFolder();
  const gcs = await startGcs({ root });
  vi.stubEnv("STORAGE_EMULATOR_HOST", gcs.url);
  onTestFinished(() => gcs.close());
  return { gcs, bucket: prowBucket(root, "ci") };
}

/** What one plain sync stores. The database is a new, empty one afterwards. */
async function cleanSync(config) {
  const parsed = parseConfig(JSON.stringify(config), "test.yaml");
  await syncSources(parsed.sources, parsed);
  const dump = await dumpDatabase();
  await postgres.freshDatabase();
  return dump;
}

/** Holds back the stand-in's answers to some requests until they are released. */
function holdBack(gcs, isHeld) {
  const held = [];
  const released = new Promise((resolve) => (held.release = resolve));
  gcs.options.faults = (request) => (isHeld(request) ? (held.push(request), released) : undefined);
  return held;
}

const eventsOf = (commands, name) => commands.flatMap((command) => command.events(name));
const busyWorkers = () =>
  postgres.query("SELECT locked_by AS id FROM graphile_worker.jobs WHERE task_identifier = 'share' AND locked_by > ''");
const sourceRows = async () => (await database()).source.findMany();

test("three workers, one killed mid-job and the database restarted, end with the data of one clean sync", async () => {
  const { gcs, bucket } = await newBucket();
  addHistory(bucket, 240);
  for (let index = 0; index < 210; index++) bucket.addRun({ job: "ci-long", at: Date.UTC(2026, 2, 1, index) });
  bucket.addRun({ job: "pull-never-aliased", at: march(2), under: "pr-logs/pull/acme_widget/7", alias: false });
  const copy = prowBucket(temporaryFolder(), "copy");
  for (const day of [1, 2, 3]) for (const job of ["local", "unwanted"]) copy.addRun({ job, at: march(day) });
  copy.addRun({ job: "pull-never-aliased", at: march(2), under: "pr-logs/pull/acme_widget/7", result: "FAILURE" });
  const config = { sources: [{ url: bucket.url }, { url: copy.folder, jobs: ["local", "pull-*"] }] };
  const clean = await cleanSync(config);
  expect(clean.runs).toHaveLength(240 + 210 + 1 + 3);

  const held = holdBack(gcs, ({ name }) => name === "logs/ci-counted/1/");
  const workers = [1, 2, 3].map(() => startCommand(["worker"], { config }));
  await expect.poll(async () => held.length === 1 && (await busyWorkers()).length, SOON).toBe(1);
  const [{ id }] = await busyWorkers();
  const victim = workers.find((worker) => worker.events("worker").some((entry) => entry.worker === id));
  await victim.kill();
  await expect.poll(() => held.length, SOON).toBe(2);

  const survivors = workers.filter((worker) => worker !== victim);
  await postgres.stop("immediate");
  await postgres.start();
  await expect.poll(() => eventsOf(survivors, "worker").length, SOON).toBe(4);
  await expect.poll(() => held.length, SOON).toBe(3);
  held.release();

  await expect.poll(() => eventsOf(survivors, "round"), SOON).toMatchObject([{ complete: true }]);
  expect(await dumpDatabase()).toEqual(clean);
  expect(await Promise.all(survivors.map((worker) => worker.stop()))).toEqual([0, 0]);
}, 300_000);

test("a server and a worker share a source by job, and health shows how far they are", async () => {
  const { gcs, bucket } = await newBucket();
  const jobs = ["a", "b", "c", "d", "e", "f"];
  for (const job of jobs) for (const day of [1, 2]) bucket.addRun({ job, at: march(day) });
  for (let hour = 0; hour < 130; hour++) bucket.addRun({ job: "long", at: Date.UTC(2026, 2, 1, hour) });
  const config = { sources: [{ url: bucket.url }] };
  const held = holdBack(gcs, ({ kind }) => kind === "read");
  const commands = [startCommand(["worker"], { config }), await startServe([], { config })];
  const health = async () => (await commands[1].ask("/api/v1/health")).json().sources;

  // The round and a share of each job fill the eight places, and the long job's second share waits for its first.
  await expect.poll(async () => (await busyWorkers()).length, SOON).toBe(7);
  expect(new Set((await busyWorkers()).map(({ id }) => id)).size).toBe(2);
  const queues = await postgres.query("SELECT DISTINCT queue_name FROM graphile_worker.jobs WHERE locked_by > ''");
  expect(queues).toHaveLength(8);
  await expect.poll(health, SOON).toMatchObject([{ syncing: true, runsDone: 0, runsFound: 142, lastSyncAt: null }]);
  held.release();

  await expect.poll(() => eventsOf(commands, "round"), SOON).toMatchObject([{ complete: true, jobs: 7, added: 142 }]);
  expect(await health()).toMatchObject([{ syncing: false, lastError: null, lastSyncAt: expect.any(String) }]);
  const downloads = gcs.requests.filter(({ kind }) => kind === "read").map(({ name }) => name);
  expect([downloads.length, new Set(downloads).size]).toEqual([284, 284]);
});

test("a job that cannot be read is its source's error, whatever else was synced", async () => {
  const { gcs, bucket } = await newBucket();
  for (const job of ["closed", "open"]) bucket.addRun({ job, at: march(1) });
  gcs.options.faults = ({ kind, name }) => (kind === "read" && name.startsWith("logs/closed/") ? 403 : undefined);
  const config = { sources: [{ url: bucket.url }, { url: "gs://typo" }] };
  const clean = await cleanSync(config);
  const worker = startCommand(["worker"], { config });
  await expect.poll(() => worker.events("round"), SOON).toMatchObject([{ complete: false, added: 1, failed: 1 }]);
  expect(await dumpDatabase()).toEqual(clean);
  const failed = { lastSyncAt: null, syncingUntil: null, lastError: expect.stringMatching(/closed|no such bucket/) };
  expect(await sourceRows()).toMatchObject([failed, failed]);
});

test("a round is due every syncMinutes, and not each time a worker starts", async () => {
  const { bucket } = await newBucket();
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  const config = { sources: [{ url: bucket.url }], syncMinutes: 30 };
  const workers = [startCommand(["worker"], { config })];
  await expect.poll(() => eventsOf(workers, "round"), SOON).toHaveLength(1);
  const age = (minutes) =>
    postgres.query(`UPDATE "Setting" SET value = jsonb_set(value::jsonb, '{endedAt}', '${Date.now() - minutes * 60_000}')
      WHERE key = 'lastRound' RETURNING key`);
  await expect.poll(() => age(25), SOON).toHaveLength(1);

  bucket.addRun({ job: "ci-e2e", at: march(2) });
  workers.push(startCommand(["worker"], { config, env: { FLAKEPROOF_LOG_LEVEL: "debug" } }));
  await expect.poll(() => workers[1].events("schedule")[0], SOON).toMatchObject({ isDue: false });
  expect(await storedRuns()).toHaveLength(1);
  await age(31);
  await expect.poll(() => eventsOf(workers, "round"), SOON).toMatchObject([{ added: 1 }, { added: 1 }]);
});

test("a server answers 503 while PostgreSQL is down, and carries on when it is back", async () => {
  const server = await startServe();
  expect((await server.ask("/api/v1/jobs")).status).toBe(200);
  await postgres.stop();
  try {
    for (const route of ["health", "jobs", "search?q=timeout", "errors"]) {
      const answer = await server.ask(`/api/v1/${route}`);
      expect(answer.headers).toMatchObject({ "content-type": "application/problem+json", "retry-after": "5" });
      expect([answer.status, answer.json().code]).toEqual([503, "database"]);
    }
    expect((await server.ask("/metrics")).text).toContain("\nflakeproof_database_up 0\n");
    expect((await server.ask("/")).status).toBe(500);
  } finally {
    await postgres.start();
  }
  expect([(await server.ask("/api/v1/jobs")).status, (await server.ask("/")).status]).toEqual([200, 200]);
  expect(await server.stop()).toBe(0);
  expect(server.logs()).toContainEqual(
    expect.objectContaining({ level: "error", msg: expect.stringContaining("The database is not answering") }),
  );
});

test("the password in DATABASE_URL is kept out of the log, wherever it turns up", async () => {
  const server = await startServe();
  await server.ask(`/${new URL(process.env.DATABASE_URL).password}`);
  await expect.poll(server.logs, SOON).toMatchObject([{ path: "/[hidden]", msg: "GET /[hidden] 404" }]);
});

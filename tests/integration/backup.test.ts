import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Readable, Writable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { writeBackup } from "@/ingest/backup/backup";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { restoreBackup } from "@/ingest/backup/restore";
import { syncSources } from "@/ingest/sync/sync";
import { storeUpload } from "@/ingest/upload/store-upload";
import { loadConfig } from "@/lib/config";
import { database, disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { getJson, setConfig } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, newDatabaseUrl, POSTGRES_SERVER, ROOT, temporaryFolder } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { addHistory, junit, prowBucket } from "../support/prow-bucket";

const PRISMA = path.join(ROOT, "prisma");
const SCHEMA = readFileSync(path.join(PRISMA, "schema.prisma"), "utf8");
const MODELS = [...SCHEMA.matchAll(/^model (\w+)/gm)].map(([, name]) => name);
const tableOf = (model) => new RegExp(`^model ${model} {[^}]*@@map\\("(\\w+)"`, "m").exec(SCHEMA)?.[1] ?? model;
const CARRIED = MODELS.filter((name) => name !== "Lease").sort();
const DIALECTS = POSTGRES_SERVER ? ["SQLite", "PostgreSQL"] : ["SQLite"];
const PAIRS = DIALECTS.flatMap((from) => DIALECTS.map((to) => [from, to]));
const ODD_TEXT = `'"\\ \n\r\t\u2028 $1 ?1 \\u0041 🙂 ["x"]`;

async function pointAtEmpty(dialect) {
  await disconnect();
  process.env.DATABASE_URL =
    dialect === "SQLite" ? `file:${path.join(temporaryFolder(), "test.db")}` : await newDatabaseUrl();
}

/** `onWrite` holds the backup up until it resolves. */
async function backUp(prisma = PRISMA, onWrite = async () => {}) {
  const chunks = [];
  await writeBackup(
    prisma,
    new Writable({ write: (chunk, _, done) => onWrite(chunks.push(chunk)).then(() => done(), done) }),
  );
  return Buffer.concat(chunks);
}
const restore = (bytes, options, prisma = PRISMA) =>
  restoreBackup(prisma, { name: "my.gz", input: Readable.from([bytes]) }, options);
const edited = (bytes, edit) => gzipSync(edit(gunzipSync(bytes).toString()));
const query = async (sql) => (await database()).$queryRawUnsafe(sql);
const run = async (sql) => (await database()).$executeRawUnsafe(sql);
const sync = (bucket) => syncSources([{ url: bucket.folder, private: false, synthetic: false }], loadConfig());

/** Every row of every table, as Prisma reads it. */
async function allRows() {
  const db = await database();
  const keyOf = (row) => JSON.stringify(Object.values(row).slice(0, 3));
  const rowsOf = async (model) => (await db[model].findMany()).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return Object.fromEntries(await Promise.all(CARRIED.map(async (model) => [model, await rowsOf(model)])));
}

async function apiAnswers() {
  const lists = { jobs: "/jobs", errors: "/errors", tests: "/tests" };
  const addresses = [
    "/health",
    "/changes",
    "/changes/fix/runs",
    "/changes/fix/breakdown?job=ci-e2e",
    "/variants",
    ...Object.values(lists),
  ];
  for (const list of [lists.errors, lists.tests])
    addresses.push(...(await getJson(list)).items.map(({ id }) => `${list}/${id}`));
  for (const { name } of (await getJson("/jobs")).items) {
    addresses.push(
      ...["", "/changepoints", "/grid", "/runs?from=2026-03-01T04:00Z&to=2026-03-01T20:00Z"].map(
        (rest) => `/jobs/${name}${rest}`,
      ),
    );
    addresses.push(
      ...(await getJson(`/jobs/${name}/runs`)).items.map(({ buildId }) => `/jobs/${name}/runs/${buildId}`),
    );
  }
  const answers = {};
  for (const address of addresses) answers[address] = await getJson(address);
  return answers;
}

async function fill(runs) {
  const bucket = prowBucket(temporaryFolder(), "ci");
  addHistory(bucket, runs);
  await sync(bucket);
  const upload = {
    job: "up",
    build: "1",
    result: "failed",
    label: { zone: "é", os: "linux" },
    startedAt: Date.UTC(2026, 2, 1, 0, 0, 1, 7),
  };
  await storeUpload(upload, [{ name: "junit.xml", content: Buffer.from(junit({ boots: ODD_TEXT })) }], loadConfig());
  await (await database()).setting.create({ data: { key: ODD_TEXT, value: "" } });
  return bucket;
}

/** A later release: the shipped migrations, and one more for each of `steps`, which holds its SQL for both databases. */
function releaseWith(...steps) {
  const folder = temporaryFolder();
  cpSync(PRISMA, folder, { recursive: true });
  for (const [index, { sqlite, postgresql = sqlite }] of steps.entries()) {
    for (const [under, sql] of [
      ["", sqlite],
      ["postgresql", postgresql],
    ]) {
      const migration = path.join(folder, under, `migrations/9000000000000${index}_later`);
      mkdirSync(migration);
      writeFileSync(path.join(migration, "migration.sql"), sql);
    }
  }
  return folder;
}

beforeAll(() =>
  setConfig({ changes: [{ id: "fix", mergedAt: "2026-03-01T14:00Z", jobs: ["*-e2e"], error: "not ready" }] }),
);

describe.each(PAIRS)("from %s into %s", (from, to) => {
  test("every row and every answer is the same, and a sync goes on from there", async () => {
    await pointAtEmpty(from);
    await migrate(PRISMA);
    const bucket = await fill(28);
    const [rows, answers, backup] = [await allRows(), await apiAnswers(), await backUp()];
    expect(Object.keys(answers).length).toBeGreaterThan(50);

    await pointAtEmpty(to);
    const summary = await restore(backup);
    expect(Object.keys(summary.rows).sort()).toEqual(CARRIED.map(tableOf).sort());
    expect(await allRows()).toEqual(rows);
    expect(await apiAnswers()).toEqual(answers);

    bucket.addRun({
      job: "new",
      at: "2026-03-05",
      result: "FAILURE",
      files: { "artifacts/junit.xml": junit({ new: "a new error" }) },
    });
    await migrate(PRISMA);
    expect(await sync(bucket)).toMatchObject({ complete: true, added: 1, updated: 0, unchanged: 28 });
    await expect(run(`UPDATE "Failure" SET "runId" = 404`)).rejects.toThrow(/foreign key/i);
  });

  test("a later release's tables, types and IDs are carried, and a still later one migrates them", async () => {
    const added = {
      sqlite: `CREATE TABLE "Note" (id INTEGER PRIMARY KEY AUTOINCREMENT, big BIGINT, share REAL, flag BOOLEAN, doc JSONB, raw BLOB, origin TEXT);
        INSERT INTO "Note" (id) VALUES (0);`,
      postgresql: `CREATE TABLE "Note" (id SERIAL PRIMARY KEY, origin "Origin", big BIGINT, share DOUBLE PRECISION, flag BOOLEAN, doc JSONB, raw BYTEA);
        INSERT INTO "Note" (id) VALUES (0); ALTER TYPE "Origin" ADD VALUE 'later';`,
    };
    await pointAtEmpty(from);
    await migrate(releaseWith(added));
    await run(
      `INSERT INTO "Note" (big, share, flag, doc, raw, origin) VALUES (9007199254740993, 0.30000000000000004, false, 'null', '', 'later')`,
    );
    await run(`INSERT INTO "Note" (big) VALUES (2)`);
    await run(`DELETE FROM "Note" WHERE big = 2`);
    const backup = await backUp(releaseWith(added));

    await pointAtEmpty(to);
    await restore(backup, {}, releaseWith(added, { sqlite: `ALTER TABLE "Note" RENAME COLUMN big TO huge;` }));
    await run(`INSERT INTO "Note" (huge) VALUES (3)`);
    const holds = async (condition) =>
      (await query(`SELECT id FROM "Note" WHERE ${condition}`)).map(({ id }) => Number(id));
    expect(
      await holds(
        `huge = 9007199254740993 AND share = 0.30000000000000004 AND NOT flag AND doc = 'null' AND length(raw) = 0 AND origin = 'later'`,
      ),
    ).toEqual([1]);
    expect(await holds("huge IS NULL AND share IS NULL AND flag IS NULL AND doc IS NULL AND raw IS NULL")).toEqual([0]);
    expect(await holds("huge = 3")).toEqual([3]);
  });
});

test("both databases have migrations of the same names, by which a backup goes", () => {
  const [sqlite, postgresql] = ["", "postgresql"].map((under) => readdirSync(path.join(PRISMA, under, "migrations")));
  expect(sqlite).toEqual(postgresql);
});

test("a backup is of one moment, and a sync beside it does not wait", async () => {
  await freshDatabase();
  const bucket = await fill(8);
  // Too much to fit in the streams' buffers, and in a table that is read before the runs.
  const errors = Array.from({ length: 400 }, (_, id) => ({
    id: String(id),
    title: randomBytes(8000).toString("hex"),
    rulesVersion: 1,
  }));
  await (await database()).storedError.createMany({ data: errors });
  const before = await allRows();
  addHistory(bucket, 16);
  let beside;
  const backup = await backUp(PRISMA, () => (beside ??= sync(bucket)));
  expect(await beside).toMatchObject({ complete: true, added: 8 });
  await freshDatabase();
  await restore(backup);
  expect(await allRows()).toEqual(before);
});

describe("a restore", () => {
  let backup, held;
  beforeAll(async () => {
    await freshDatabase();
    await fill(12);
    backup = await backUp();
    await freshDatabase();
    await fill(3);
    held = await allRows();
  });
  const flipped = (bytes, place) => bytes.map((byte, index) => (index === place ? byte ^ 1 : byte));

  test.each([
    ["an empty file", () => Buffer.alloc(0), /my.gz is (not a flakeproof backup|cut short)/],
    ["a file that is not gzip", () => Buffer.from("SQLite format 3\0"), /my.gz is not a flakeproof backup/],
    ["gzip of something else", () => gzipSync('{"job":"e2e"}\n'), /not a flakeproof backup/],
    ["gzip with no end of line", () => gzipSync(Buffer.alloc(2 ** 22)), /not a flakeproof backup/],
    ["half a file", () => backup.subarray(0, backup.length / 2), /my.gz is cut short/],
    ["a file less its last byte", () => backup.subarray(0, -1), /cut short/],
    ["a wrong checksum", () => flipped(backup, backup.length - 6), /is damaged/],
    ["no last line", () => edited(backup, (text) => text.replace(/.*\n$/, "")), /cut short/],
    ["a row missing", () => edited(backup, (text) => text.replace(/\n\[.*(\n.*\n)$/, "$1")), /rows that it counts/],
    [
      "a table of its own",
      () => edited(backup, (text) => text.replace('"Setting"', '"Other"')),
      /table Other does not fit/,
    ],
    [
      "a column missing",
      () => edited(backup, (text) => text.replace(',{"name":"value","kind":"text"}', "")),
      /does not fit/,
    ],
    [
      "a row whose job is missing",
      () => edited(backup, (text) => text.replace(/("table":"Job".*\n\[)\d+/, "$1404")),
      /foreign key/,
    ],
    [
      "a newer format",
      () => edited(backup, (text) => text.replace('"version":1', '"version":2')),
      /newer flakeproof: it has format 2/,
    ],
    [
      "a newer migration",
      () => edited(backup, (text) => text.replace('"migrations":[', '$&"9_later",')),
      /newer flakeproof.*9_later/,
    ],
  ])("of %s names the cause and changes nothing, even when forced", async (_, file, cause) => {
    await expect(restore(file(), { force: true })).rejects.toThrow(cause);
    expect(await allRows()).toEqual(held);
  });

  test("is undone if a later migration fails", async () => {
    await expect(restore(backup, { force: true }, releaseWith({ sqlite: "NOT SQL" }))).rejects.toThrow(
      /Nothing in it was changed/,
    );
    expect(await allRows()).toEqual(held);
  });

  test("replaces data only if forced and no sync is running, and leaves another program's table", async () => {
    await run(`CREATE TABLE "Theirs" AS SELECT 'kept' AS value`);
    await expect(restore(backup)).rejects.toThrow(/already holds data. Add --force/);
    const syncUntil = async (time) => (await database()).source.updateMany({ data: { syncingUntil: new Date(time) } });
    await syncUntil(Date.now() + 60_000);
    await expect(restore(backup, { force: true })).rejects.toThrow(/A sync is writing/);
    await syncUntil(Date.now() - 1000);
    await restore(backup, { force: true });
    expect([(await dumpDatabase()).runs.length, await query(`SELECT * FROM "Theirs"`)]).toEqual([
      13,
      [{ value: "kept" }],
    ]);
    expect(gunzipSync(await backUp()).toString()).not.toContain("Theirs");
  });

  test("leaves a newer release's database alone, as does a backup", async () => {
    await migrate(releaseWith({ sqlite: "SELECT 1" }));
    await expect(restore(backup, { force: true })).rejects.toThrow(/This database has migration/);
    await expect(backUp()).rejects.toThrow(/This database has migration/);
  });
});

describe("a backup's file", () => {
  test("is not left, whole or in part, when there is no database or the backup is interrupted", async () => {
    const folder = temporaryFolder();
    process.env.DATABASE_URL = await newDatabaseUrl();
    await expect(backUpToFile(PRISMA, `${folder}/a.gz`)).rejects.toThrow(/nothing to back up/);
    await migrate(PRISMA);
    await expect(backUpToFile(PRISMA, `${folder}/a.gz`, { signal: AbortSignal.abort() })).rejects.toThrow(
      /interrupted/,
    );
    await expect(backUpToFile(PRISMA, `${folder}/no/a.gz`)).rejects.toThrow(/Could not write/);
    expect(readdirSync(folder)).toEqual([]);
  });

  test("is never the database itself, or a folder", async () => {
    await pointAtEmpty("SQLite");
    await migrate(PRISMA);
    const file = process.env.DATABASE_URL.slice("file:".length);
    await expect(backUpToFile(PRISMA, file, { force: true })).rejects.toThrow(/the database itself/);
    await expect(backUpToFile(PRISMA, path.dirname(file), { force: true })).rejects.toThrow(/not a plain file/);
  });

  test("is replaced by the command only if forced, and restores from standard input", async () => {
    await freshDatabase();
    await fill(3);
    const [rows, cwd] = [await allRows(), temporaryFolder()];
    const file = path.join(cwd, "a.gz");
    writeFileSync(file, "older");
    expect(await flakeproof(["backup", "a.gz"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--force"),
    });
    expect(readFileSync(file, "utf8")).toBe("older");
    expect(await flakeproof(["backup", "a.gz", "--force"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("4 runs of 4 jobs"),
    });
    expect(readdirSync(cwd)).toEqual(["a.gz"]);
    await pointAtEmpty(DIALECTS.at(-1));
    const input = readFileSync(file);
    expect(await flakeproof(["restore", "-"], { input: input.subarray(0, -20) })).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("cut short"),
    });
    expect(await flakeproof(["restore", "-"], { input })).toMatchObject({ status: 0, stderr: "" });
    expect(await allRows()).toEqual(rows);
  });
});

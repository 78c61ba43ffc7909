import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { Prisma } from "@/lib/generated/sqlite/client";
import { refreshJobs } from "@/ingest/store/refresh-jobs";
import { formatCount } from "@/lib/base/format";
import { HOUR } from "@/lib/base/time";
import { database, disconnect, writeTransaction } from "@/lib/db/client";
import { castCell, execute, jsonArrays, timeInJson } from "@/lib/db/sql";
import { startGcs } from "../tests/support/gcs-stand-in";
import { buildIdAt, prowBucket } from "../tests/support/prow-bucket";
import { inNewDatabase } from "./pages";
import type { Row } from "./row";
import { timedCommand } from "./timed-sync";

const JOBS = ["ci-plain", "ci-former"];
/** More than a listing goes back over, so that each job has a cursor. */
const IN_BUCKET = 510;
const FIRST_START = Date.UTC(2026, 0, 1);
const HISTORIES = [15_000, 150_000];
const ROUNDS = 5;
const FLAT = 1.25;
const CONFIG = { sources: [{ url: "gs://ci" }], aliases: { "ci-former": "ci-renamed" }, retentionDays: 36_500 };

/** Stores copies of each job's first run at earlier hours, as if the bucket had dropped them since. */
async function growTo(runs: number): Promise<void> {
  const db = await database();
  const [stored, originals] = [await db.run.count(), await db.run.findMany({ where: { at: new Date(FIRST_START) } })];
  const times = Array.from({ length: (runs - stored) / JOBS.length }, (_, index) => {
    const at = FIRST_START - (stored + index) * (HOUR / 4);
    return [buildIdAt(at), timeInJson(new Date(at))];
  });
  const copied = Object.keys(Prisma.RunScalarFieldEnum).filter((name) => !["id", "buildId", "at"].includes(name));
  await writeTransaction(async (tx) => {
    await execute(
      tx,
      `INSERT INTO "Run" ("buildId", at, ${copied.map((name) => `"${name}"`)})
       SELECT value->>0, ${castCell("value->>1", "timestamp")}, ${copied.map((name) => `"Run"."${name}"`)}
       FROM "Run" CROSS JOIN ${jsonArrays("$1")} WHERE "Run".id IN (${originals.map(({ id }) => id)})`,
      JSON.stringify(times),
    );
    await refreshJobs(
      tx,
      originals.map(({ jobId }) => jobId),
    );
    // PostgreSQL would have got round to this long ago. Nothing does it for SQLite.
    if (!process.env.DATABASE_URL!.startsWith("file:")) await execute(tx, "ANALYZE");
  });
}

/** The sync's own count of its time leaves out the start of Node, which would hide any growth. */
async function idleRow(name: string, url: string, config: string, gcsUrl: string): Promise<Row> {
  const sync = async () => (await timedCommand(["sync"], { database: url, config, gcsUrl })).printed;
  await sync();
  process.env.DATABASE_URL = url;
  const figures: number[] = [];
  for (const runs of HISTORIES) {
    await growTo(runs).finally(disconnect);
    await sync();
    const rounds: number[] = [];
    while (rounds.length < ROUNDS) {
      const { added, unchanged, seconds } = await sync();
      assert.deepEqual({ added, unchanged }, { added: 0, unchanged: runs });
      rounds.push(1000 * seconds);
    }
    figures.push(Math.min(...rounds));
  }
  const [few, many] = figures as [number, number];
  return {
    work: `An idle sync with ${formatCount(HISTORIES[1]!)} runs in ${name}`,
    measured: `${many.toFixed(0)} ms`,
    baseline: `${few.toFixed(0)} ms with a tenth`,
    target: `within ${FLAT} times`,
    met: many <= FLAT * few,
  };
}

export async function benchIdleSync(folder: string): Promise<Row[]> {
  const bucket = prowBucket(folder, "ci");
  for (const job of JOBS)
    for (let hour = 0; hour < IN_BUCKET; hour++) bucket.addRun({ job, at: FIRST_START + hour * HOUR });
  const config = path.join(folder, "flakeproof.yaml");
  writeFileSync(config, JSON.stringify(CONFIG));
  const gcs = await startGcs({ root: folder });
  const environment = { ...process.env };
  try {
    const rows = [await idleRow("SQLite", `file:${path.join(folder, "idle.db")}`, config, gcs.url)];
    const postgres = process.env.FLAKEPROOF_TEST_POSTGRES;
    if (postgres) rows.push(await inNewDatabase(postgres, (url) => idleRow("PostgreSQL", url, config, gcs.url)));
    return rows;
  } finally {
    await gcs.close();
    process.env = environment;
  }
}

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { HOUR } from "@/lib/base/time";
import { disconnect } from "@/lib/db/client";
import { findSources } from "@/lib/db/jobs";
import { migrate } from "@/lib/db/migrate";
import { writeNewRuns } from "./pages-bucket";
import { isAnalysed, repeatHistory, storeProject } from "./pages-database";
import { timeNewRuns } from "./pages-new-runs";
import { inventProject, type Project } from "./pages-project";
import { greediestCalls, routesOf, slowCallsOf } from "./pages-routes";
import { READERS, rowsOf, SLOW_READERS, type Idle, type Measurements } from "./pages-rows";
import { ROOT, startServer, type Server } from "./pages-server";
import { readAtOnce, timeHealthBeside, timePages } from "./pages-timing";
import type { Row } from "./row";

/** With fewer, a p95 is nearly the slowest call, and says more of the machine than of the page. */
const ROUNDS = 60;
/** Until the server's code has been loaded and compiled. These use other addresses than the measured rounds. */
const WARM_UP_ROUNDS = 3;
/** The sync has a low priority, so on a busy machine even these take minutes. */
const NEW_RUNS = 1500;

/** Measures the pages on SQLite, and on PostgreSQL if FLAKEPROOF_TEST_POSTGRES names a server. */
export async function benchPages(parent = tmpdir()): Promise<Row[]> {
  const folder = mkdtempSync(path.join(parent, "flakeproof-pages-"));
  const environment = { ...process.env };
  try {
    const project = inventProject(Date.now() - HOUR);
    const bucket = path.join(folder, "synthetic-logs");
    writeNewRuns(project, bucket, NEW_RUNS);
    process.env.FLAKEPROOF_CONFIG = path.join(folder, "flakeproof.yaml");
    const config = { ...project.config, sources: [{ url: bucket, synthetic: true }] };
    writeFileSync(process.env.FLAKEPROOF_CONFIG, JSON.stringify(config));

    const rows = rowsOf("SQLite", await measure(project, `file:${path.join(folder, "pages.db")}`));
    const postgres = process.env.FLAKEPROOF_TEST_POSTGRES;
    if (postgres) rows.push(...rowsOf("PostgreSQL", await inNewDatabase(postgres, (url) => measure(project, url))));
    return rows;
  } finally {
    for (const name of ["DATABASE_URL", "FLAKEPROOF_CONFIG"]) delete process.env[name];
    Object.assign(process.env, environment);
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function inNewDatabase<T>(server: string, work: (url: string) => Promise<T>): Promise<T> {
  const name = `bench_${randomUUID().replaceAll("-", "")}`;
  const client = new pg.Client(server);
  await client.connect();
  try {
    await client.query(`CREATE DATABASE ${name}`);
    return await work(new URL(name, server).href);
  } finally {
    await client.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`).finally(() => client.end());
  }
}

async function measure(project: Project, url: string): Promise<Measurements> {
  process.env.DATABASE_URL = url;
  try {
    await migrate(path.join(ROOT, "prisma"));
    await step("storing the project", () => storeProject(project));
    const idle = await measureIdle(project);
    const beside = await serving(["--no-sync"], (server) => step("timing health", () => timeBeside(server, project)));
    const syncing = await serving([], (server) => step("timing pages in a sync", () => timeSyncing(server, project)));
    await step("storing ten times the history", () => repeatHistory(project, 10));
    return { idle, beside, syncing, tenfold: await measureIdle(project) };
  } finally {
    await disconnect();
  }
}

async function step<T>(name: string, work: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await work();
  console.error(`  ${name}: ${Math.round((performance.now() - start) / 1000)} s`);
  return result;
}

async function serving<T>(flags: string[], work: (server: Server) => Promise<T>): Promise<T> {
  const server = await startServer(flags);
  return work(server).finally(server.stop);
}

const warmUp = (server: Server, project: Project) =>
  timePages(server, routesOf(project, 2), (round) => round < WARM_UP_ROUNDS);

async function measureIdle(project: Project): Promise<Idle> {
  const pages = await serving(["--no-sync"], (server) => step("timing pages", () => timeIdle(server, project)));
  return { ...pages, newRun: await step("timing new runs", () => timeNewRuns(project)) };
}

async function timeBeside(server: Server, project: Project) {
  await warmUp(server, project);
  const times: Record<string, number> = {};
  for (const [kind, addressOf] of Object.entries(slowCallsOf(project)))
    times[kind] = await timeHealthBeside(server, addressOf, SLOW_READERS.count, SLOW_READERS.seconds);
  return times;
}

async function timeIdle(server: Server, project: Project) {
  const first = await server.time("/api/v1/errors");
  await warmUp(server, project);
  const timings = await timePages(server, routesOf(project, 1), (round) => round < ROUNDS);
  let greediest = 0;
  for (const address of greediestCalls(project)) greediest = Math.max(greediest, await server.time(address));
  const readers = await readAtOnce(server, routesOf(project, 3), READERS.count, READERS.seconds);
  return { timings, first, greediest, readers };
}

/** From the first stored run until the last job has been analysed. */
async function timeSyncing(server: Server, project: Project) {
  async function progress() {
    const [source] = await findSources();
    if (source?.lastError) throw new Error(`The sync failed. ${source.lastError}`);
    return { hasBegun: Boolean(source?.runsDone), hasEnded: Boolean(source?.lastSyncAt) && (await isAnalysed()) };
  }
  await warmUp(server, project);
  while (!(await progress()).hasBegun) await sleep(100);
  if ((await progress()).hasEnded) throw new Error("The sync ended before it could be measured. Raise NEW_RUNS.");
  return timePages(server, routesOf(project, 1), async (round) => round === 0 || !(await progress()).hasEnded);
}

if (process.argv[1] === import.meta.filename) console.log(await benchPages());

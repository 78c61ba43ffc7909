import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import Sqlite from "libsql";
import type { SyncSummary } from "@/ingest/sync/sync";

const CLI = path.join(import.meta.dirname, "../dist/cli.js");
const NOWHERE = "http://127.0.0.1:1";

/** Prints what the process used, threads included. Linux's maxRSS starts at the parent's size, so VmHWM comes first. */
const PROBE = `
import { existsSync, readFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
if (isMainThread) process.on("exit", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  const peak = /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? maxRSS;
  console.error(JSON.stringify({ cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMib: peak / 1024 }));
});`;

export interface TimedSync {
  /** From starting the process to its exit. */
  seconds: number;
  cpuSeconds: number;
  peakMib: number;
}

interface Setting {
  /** A SQLite file, which is made if it is not there, or a database URL. */
  database: string;
  /** By default one with no sources, beside the SQLite file. */
  config?: string;
  gcsUrl?: string;
}

/** Runs a command that stores runs from the build, as a user does. */
export async function timedCommand(words: string[], { database, config, gcsUrl = NOWHERE }: Setting) {
  if (!config)
    writeFileSync((config = path.join(path.dirname(database), "flakeproof.yaml")), "sources: []\nissues: []\n");
  const env = {
    ...process.env,
    DATABASE_URL: path.isAbsolute(database) ? `file:${database}` : database,
    FLAKEPROOF_CONFIG: config,
    STORAGE_EMULATOR_HOST: gcsUrl,
    GITHUB_API_URL: NOWHERE,
  };
  const command = ["--import", `data:text/javascript,${encodeURIComponent(PROBE)}`, CLI, ...words, "--json"];
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { env });
  const seconds = (performance.now() - start) / 1000;
  const used: TimedSync = { seconds, ...JSON.parse(stderr.trim().split("\n").at(-1)!) };
  return { ...used, printed: JSON.parse(stdout) as Pick<SyncSummary, "added" | "unchanged" | "warnings" | "seconds"> };
}

/** `adds` is how many runs the sync must add for its figures to count. */
export async function timedSync({ source, adds, ...setting }: Setting & { source: string; adds: number }) {
  const { printed, ...used } = await timedCommand(["sync", source], setting);
  assert.deepEqual({ added: printed.added, warnings: printed.warnings }, { added: adds, warnings: [] });
  return used;
}

/** The testcase elements that a database has counted, and its size with every table and index. */
export function contentsOf(database: string): { passed: number; failed: number; skipped: number; bytes: number } {
  const file = new Sqlite(database);
  try {
    return file
      .prepare(
        `SELECT sum(value->>'passed') AS passed, sum(value->>'failed') AS failed, sum(value->>'skipped') AS skipped,
           (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS bytes
         FROM "RunDetail", json_each(reports)`,
      )
      .all()[0] as ReturnType<typeof contentsOf>;
  } finally {
    file.close();
  }
}

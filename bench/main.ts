import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import manifest from "../package.json";
import { benchAdvice } from "./advice";
import { benchBacktest } from "./backtest";
import { benchDoctor } from "./doctor";
import { pythonVersion } from "./element-tree";
import { benchErrors } from "./errors";
import { benchFirstSync } from "./first-sync";
import { benchFixes } from "./fixes";
import { benchGrid } from "./grid";
import { benchIdleSync } from "./idle-sync";
import { benchImport } from "./import";
import { benchIngest } from "./ingest";
import { benchMemory } from "./memory";
import { benchOnsets } from "./onsets";
import { benchPackage } from "./package";
import { benchPages } from "./pages";
import { benchPublish } from "./publish";
import { benchPulled } from "./pulled";
import type { Row } from "./row";
import { benchStorage } from "./storage";
import { benchSync } from "./sync";
import { tablesOf } from "./tables";
import { benchTestNames } from "./test-names";

/** Each group is given an empty folder, which is removed afterwards. */
const GROUPS: Record<string, (folder: string) => Promise<Row[]>> = {
  ingest: benchIngest,
  import: benchImport,
  sync: benchSync,
  "first-sync": benchFirstSync,
  "idle-sync": benchIdleSync,
  pulled: benchPulled,
  memory: benchMemory,
  storage: benchStorage,
  pages: benchPages,
  "test-names": benchTestNames,
  publish: benchPublish,
  backtest: benchBacktest,
  fixes: benchFixes,
  onsets: benchOnsets,
  advice: benchAdvice,
  errors: benchErrors,
  doctor: benchDoctor,
  grid: benchGrid,
  package: benchPackage,
};

function heading(load: number): string {
  const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model.trim() ?? "an unknown processor"}`;
  const machine = `${cores}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${os.type()} ${os.arch()}`;
  const versions = [`flakeproof ${manifest.version}`, `Node ${process.versions.node}`, pythonVersion() ?? "no Python"];
  return `${machine}. ${versions.join(", ")}. Load average at the start: ${load.toFixed(1)}.`;
}

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Name any of ${Object.keys(GROUPS).join(", ")}, or none for all.`);
  process.exit(2);
}

const loadAtStart = os.loadavg()[0]!;
const rows: Row[] = [];
for (const [name, measure] of Object.entries(GROUPS)) {
  if (named.length > 0 && !named.includes(name)) continue;
  console.error(`Measuring ${name}…`);
  const folder = mkdtempSync(path.join(os.tmpdir(), "flakeproof-bench-"));
  const cleanUp = () => rmSync(folder, { recursive: true, force: true });
  const onInterrupt = () => (cleanUp(), process.exit(130));
  process.once("SIGINT", onInterrupt);
  try {
    rows.push(...(await measure(folder)));
  } catch (error) {
    console.error(`${name} was not measured.`, error);
    process.exitCode = 1;
  } finally {
    process.off("SIGINT", onInterrupt);
    cleanUp();
  }
}
console.log(`${heading(loadAtStart)}\n\n${tablesOf(rows)}`);

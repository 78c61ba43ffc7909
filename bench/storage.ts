import { statSync } from "node:fs";
import path from "node:path";
import { writeConformanceRuns } from "./buckets";
import type { Row } from "./row";
import { contentsOf, timedSync } from "./timed-sync";

const RUNS = 150;
const LIMIT_BYTES = 8;

/** Skipped cases are only counted, and are 94% of the conformance file. The second line shows what passes cost. */
export async function benchStorage(folder: string): Promise<Row[]> {
  return [
    await measure(path.join(folder, "skips"), "94% skipped", true),
    await measure(path.join(folder, "no-skips"), "none skipped", false),
  ];
}

async function measure(source: string, what: string, skips: boolean): Promise<Row> {
  const files = writeConformanceRuns(source, RUNS, { skips });
  const database = `${source}.db`;
  await timedSync({ source, database, adds: RUNS });
  const { passed, skipped, bytes } = contentsOf(database);
  const each = (total: number) => total / (passed + skipped);
  return {
    work: `Storage for each case, ${what}`,
    measured: `${each(bytes).toFixed(2)} bytes`,
    baseline: `${each(files.reduce((sum, file) => sum + statSync(file).size, 0)).toFixed(0)} bytes as JUnit`,
    target: `under ${LIMIT_BYTES} bytes`,
    met: each(bytes) < LIMIT_BYTES,
  };
}

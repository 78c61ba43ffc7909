import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { seeded } from "@/ingest/demo/random";
import { formatCount } from "@/lib/base/format";
import { MINUTE } from "@/lib/base/time";
import { buildIdAt } from "../tests/support/prow-bucket";
import type { Row } from "./row";
import { timedCommand } from "./timed-sync";

const ROWS = 150_000;
const JOBS = 1500;
const TESTS = 4;
const FIRST_START = Date.UTC(2025, 0, 1);
const TIMES_PARSING = 150;
const LIMIT_MIB = 400;

/** Kettle's rows, oldest first, so that neighbours are of different jobs. One run in five fails a test. */
export function kettleRows(count: number, jobs = JOBS): string[] {
  const random = seeded(3);
  return Array.from({ length: count }, (_, index) => {
    const [job, at] = [`ci-synthetic-${index % jobs}`, FIRST_START + index * MINUTE];
    const failing = random.chance(0.2) ? random.whole(0, TESTS - 1) : -1;
    const failure = `pod "e2e-${random.suffix()}" ${random.pick(["is not ready", "was evicted", "timed out"])}`;
    return JSON.stringify({
      path: `gs://synthetic/logs/${job}/${buildIdAt(at)}`,
      job,
      number: buildIdAt(at),
      started: at / 1000,
      finished: at / 1000 + 1800,
      result: failing < 0 ? "SUCCESS" : "FAILURE",
      passed: failing < 0,
      repo_commit: index.toString(16).padStart(40, "a"),
      repos: JSON.stringify({ "synthetic/widget": "main" }),
      test: Array.from({ length: TESTS }, (_, test) => ({
        name: `e2e [It] passes step ${test} of ${job}`,
        time: Math.round(random.between(0, 60_000)) / 1000,
        ...(test === failing && { failed: true, failure_text: failure }),
      })),
    });
  });
}

function secondsToParse(file: string): number {
  const rows = readFileSync(file, "utf8").split("\n");
  const rounds = Array.from({ length: 3 }, () => {
    const start = performance.now();
    for (const row of rows) JSON.parse(row);
    return (performance.now() - start) / 1000;
  });
  return rounds.sort((a, b) => a - b)[1]!;
}

export async function benchImport(folder: string): Promise<Row[]> {
  async function importOf(rows: number) {
    const file = path.join(folder, `${rows}.json`);
    writeFileSync(file, kettleRows(rows).join("\n"));
    const { printed, ...used } = await timedCommand(["import", file], { database: path.join(folder, `${rows}.db`) });
    assert.equal(printed.added, rows);
    return { ...used, parsing: secondsToParse(file) };
  }
  const [few, many] = [await importOf(ROWS / 5), await importOf(ROWS)];
  const times = many.seconds / many.parsing;
  return [
    {
      work: `\`import\` of ${formatCount(ROWS)} rows of ${TESTS} tests`,
      measured: `${many.seconds.toFixed(1)} s, ${times.toFixed(0)} times`,
      baseline: `${many.parsing.toFixed(2)} s for \`JSON.parse\``,
      target: `within ${TIMES_PARSING} times`,
      met: times <= TIMES_PARSING,
    },
    {
      work: "Peak memory of that import",
      measured: `${many.peakMib.toFixed(0)} MiB`,
      baseline: `${few.peakMib.toFixed(0)} MiB for a fifth`,
      target: `under ${LIMIT_MIB} MiB, and flat`,
      met: many.peakMib < LIMIT_MIB && many.peakMib <= 1.25 * few.peakMib,
    },
  ];
}

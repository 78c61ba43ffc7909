import assert from "node:assert/strict";
import { statSync } from "node:fs";
import path from "node:path";
import { writeConformanceRuns } from "./buckets";
import { parseWithElementTree } from "./element-tree";
import type { Row } from "./row";
import { contentsOf, timedSync, type TimedSync } from "./timed-sync";

const RUNS = 150;
const ROUNDS = 3;

const medianOf = <T extends { seconds: number }>(rounds: T[]) =>
  rounds.sort((a, b) => a.seconds - b.seconds)[rounds.length >> 1]!;

export async function benchIngest(folder: string): Promise<Row[]> {
  const source = path.join(folder, "bucket");
  const files = writeConformanceRuns(source, RUNS);
  const megabytes = files.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6;
  const syncs: TimedSync[] = [];
  const parses: { seconds: number }[] = [];
  // They take turns, so that a busy spell on the machine falls on both.
  for (let round = 0; round < ROUNDS; round++) {
    const database = path.join(folder, `${round}.db`);
    syncs.push(await timedSync({ source, database, adds: RUNS }));
    const parse = parseWithElementTree(files);
    const { passed, failed, skipped } = contentsOf(database);
    assert.equal(passed + failed + skipped, parse.cases);
    parses.push(parse);
  }
  const [ours, theirs] = [medianOf(syncs), medianOf(parses)];
  const speed = theirs.seconds / ours.seconds;
  return [
    {
      work: `Ingest of ${RUNS} conformance runs, ${megabytes.toFixed(0)} MB`,
      measured: `${ours.seconds.toFixed(2)} s, ${speed.toFixed(2)} times as fast`,
      baseline: `${theirs.seconds.toFixed(2)} s for ElementTree`,
      target: "no slower",
      met: speed >= 1,
    },
  ];
}

import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { isJUnitPath } from "@/ingest/sources/bucket";
import { formatCount } from "@/lib/base/format";
import { startGcs, type GcsRequest } from "../tests/support/gcs-stand-in";
import { JOBS, writeSmallRuns, type WrittenRun } from "./buckets";
import type { Row } from "./row";
import { timedSync } from "./timed-sync";

const RUNS = 1000;
const SERIAL_RUNS = 40;
const LATENCY = 50;

const buildIdOf = ({ name }: GcsRequest) => /\d{19}/.exec(name)?.[0];
const isAliasOrJUnit = ({ kind, name }: GcsRequest) =>
  kind === "read" && (name.startsWith("pr-logs/directory/") || isJUnitPath(name));

export async function benchSync(folder: string): Promise<Row[]> {
  const runs = writeSmallRuns(path.join(folder, "whole"), RUNS);
  writeSmallRuns(path.join(folder, "sample"), SERIAL_RUNS);
  // Aliases that do not repeat their target in the listing cost the most requests.
  const gcs = await startGcs({ root: folder, linkKey: null, faults: () => sleep(LATENCY) });
  async function sync(bucket: string, adds: number) {
    const database = path.join(folder, `${bucket}.db`);
    const { seconds } = await timedSync({ source: `gs://${bucket}`, database, adds, gcsUrl: gcs.url });
    return { seconds, requests: gcs.requests.splice(0) };
  }
  try {
    const first = await sync("whole", RUNS);
    const second = await sync("whole", 0);

    const oneAtATime = pLimit(1);
    const answeredAt: number[] = [];
    gcs.options.faults = () => oneAtATime(async () => void answeredAt.push(await sleep(LATENCY).then(Date.now)));
    await sync("sample", SERIAL_RUNS);
    const secondsEach = (answeredAt.at(-1)! - answeredAt[0]!) / (answeredAt.length - 1) / 1000;

    return [
      speedRow(first.seconds, first.requests.length, secondsEach),
      budgetRow(first.requests, runs),
      nothingNewRow(second.requests, runs, first.requests.length),
    ];
  } finally {
    await gcs.close();
  }
}

function speedRow(seconds: number, requests: number, serialSecondsEach: number): Row {
  const serialSeconds = serialSecondsEach * requests;
  return {
    work: `First sync of ${formatCount(RUNS)} runs at ${LATENCY} ms a request`,
    measured: `${seconds.toFixed(1)} s, ${(serialSeconds / seconds).toFixed(1)} times as fast`,
    baseline: `${serialSeconds.toFixed(0)} s one at a time`,
    target: "20 times as fast",
    met: serialSeconds / seconds >= 20,
  };
}

function budgetRow(requests: readonly GcsRequest[], runs: readonly WrittenRun[]): Row {
  const counted = requests.filter((request) => !isAliasOrJUnit(request)).map(buildIdOf);
  const mostFor = (some: WrittenRun[]) =>
    Math.max(...some.map(({ buildId }) => counted.filter((id) => id === buildId).length));
  const passed = mostFor(runs.filter(({ result }) => result === "SUCCESS"));
  const other = mostFor(runs.filter(({ result }) => result !== "SUCCESS"));
  return {
    work: "Most requests for a passed run, and for any other",
    measured: `${passed} and ${other}`,
    baseline: "none",
    target: "at most 4 and 7",
    met: passed <= 4 && other <= 7,
  };
}

function nothingNewRow(requests: readonly GcsRequest[], runs: readonly WrittenRun[], atFirst: number): Row {
  const unfinished = new Set<string | undefined>(runs.flatMap(({ result, buildId }) => (result ? [] : buildId)));
  const forJobs = requests.filter((request) => !unfinished.has(buildIdOf(request))).length;
  return {
    work: "Requests a job, in a sync that finds nothing",
    measured: (forJobs / JOBS).toFixed(2),
    baseline: `${(atFirst / JOBS).toFixed(0)} in the first sync`,
    target: "at most 2",
    met: forJobs <= 2 * JOBS,
  };
}

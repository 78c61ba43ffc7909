import { linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { seeded, type Random } from "@/ingest/demo/random";
import { HOUR } from "@/lib/base/time";
import { ARTIFACTS } from "../tests/support/shared-data";

export const CONFORMANCE = path.join(ARTIFACTS, "junit/ginkgo-v2-k8s-conformance.xml");
const FIRST_START = Date.UTC(2024, 0, 1);
const SNOWFLAKE_EPOCH = 1288834974657;
const JUNIT = "artifacts/junit_01.xml";

export const JOBS = 20;

export interface WrittenRun {
  /** Relative to the bucket. */
  path: string;
  buildId: string;
  result: string | null;
}

function write(bucket: string, name: string, content: string | object): string {
  const file = path.join(bucket, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

/** Every file that Prow writes for a run, so that a sync has the choice of reading them. Runs are an hour apart. */
function writeRun(bucket: string, job: string, index: number, result: string | null, pull?: number): WrittenRun {
  const at = FIRST_START + index * HOUR;
  const buildId = String(BigInt(at - SNOWFLAKE_EPOCH) << 22n);
  const run = `${pull ? `pr-logs/pull/synthetic_widget/${pull}` : "logs"}/${job}/${buildId}`;
  const refs = { org: "synthetic", repo: "widget", base_ref: "main", pulls: pull ? [{ number: pull }] : [] };
  const files = {
    "started.json": { timestamp: at / 1000 },
    "finished.json": result && { timestamp: at / 1000 + 1800, passed: result === "SUCCESS", result },
    "prowjob.json": {
      // A periodic of a repo would need a commit, as Prow records one, and a sync would then ask GitHub about that.
      spec: pull ? { job, type: "presubmit", refs } : { job, type: "periodic" },
      status: { state: result?.toLowerCase() ?? "pending", build_id: buildId },
    },
    "podinfo.json": { pod: { status: {} } },
    "clone-records.json": [{ refs: pull && refs }],
    "build-log.txt": `${"A synthetic line of output\n".repeat(100)}exit status ${Number(result !== "SUCCESS")}\n`,
  };
  for (const [name, content] of Object.entries(files)) if (content) write(bucket, `${run}/${name}`, content);
  if (pull) write(bucket, `pr-logs/directory/${job}/${buildId}.txt`, `gs://${path.basename(bucket)}/${run}`);
  return { path: run, buildId, result };
}

function failure(random: Random): string {
  const message = `pod &#34;e2e-${random.suffix()}&#34; ${random.pick(["is not ready", "was evicted", "timed out"])}`;
  const steps = Array.from({ length: 40 }, () => `STEP: waiting for ${random.suffix(12)}&#xA;`).join("");
  return `<failure message="${message}">[FAILED] ${message}&#xA;</failure><system-err>${steps}</system-err>`;
}

/** Runs that each hold the real conformance file with new times, its specs shuffled as Ginkgo shuffles them, and
 * failures in about one run of three. `skips: false` has the skipped specs run too. */
export function writeConformanceRuns(bucket: string, count: number, { skips = true } = {}): string[] {
  const random = seeded(1);
  const xml = readFileSync(CONFORMANCE, "utf8");
  const cases = [...xml.matchAll(/ *<testcase .*?<\/testcase>\n/gs)];
  const [head, tail] = [xml.slice(0, cases[0]!.index), xml.slice(cases.at(-1)!.index + cases.at(-1)![0].length)];
  return Array.from({ length: count }, (_, index) => {
    const failureRate = random.chance(1 / 3) ? 0.005 : 0;
    const played = cases.map(([original]) => {
      if (skips && original.includes("<skipped")) return original;
      const [, start, seconds] = /^(.*) status="\w+" time="([^"]*)"/.exec(original)!;
      const time = ((Number(seconds) || 10) * random.between(0.5, 2)).toFixed(9);
      const [status, body] = random.chance(failureRate) ? ["failed", failure(random)] : ["passed", ""];
      return `${start} status="${status}" time="${time}">${body}</testcase>\n`;
    });
    const shuffled = played.map((text) => ({ text, place: random.between(0, 1) })).sort((a, b) => a.place - b.place);
    const content = head + shuffled.map(({ text }) => text).join("") + tail;
    const run = writeRun(bucket, "synthetic-conformance", index, content.includes("<failure") ? "FAILURE" : "SUCCESS");
    return write(bucket, `${run.path}/${JUNIT}`, content);
  });
}

/** Runs that take turns at holding `files`, as hard links, since copies would fill gigabytes. */
export function writeLinkedRuns(bucket: string, count: number, files: readonly string[]): void {
  const results = files.map((file) => (readFileSync(file).includes("<failure") ? "FAILURE" : "SUCCESS"));
  for (let index = 0; index < count; index++) {
    const run = writeRun(bucket, "synthetic-conformance", index, results[index % files.length]!);
    mkdirSync(path.join(bucket, run.path, "artifacts"));
    linkSync(files[index % files.length]!, path.join(bucket, run.path, JUNIT));
  }
}

/** Runs of 50 tests, over periodics and presubmits. Of each hundred, about 15 fail in a test, 5 fail outside any, 4
 * are aborted and 1 never finishes. */
export function writeSmallRuns(bucket: string, count: number): WrittenRun[] {
  const random = seeded(2);
  return Array.from({ length: count }, (_, index) => {
    const job = index % JOBS;
    const draw = random.between(0, 100);
    const result = draw < 20 ? "FAILURE" : draw < 24 ? "ABORTED" : draw < 25 ? null : "SUCCESS";
    const run =
      job % 2 === 0
        ? writeRun(bucket, `periodic-synthetic-${job}`, index, result)
        : writeRun(bucket, `pull-synthetic-${job}`, index, result, 1 + Math.floor(index / (2 * JOBS)));
    const failing = draw < 15 ? random.whole(0, 49) : -1;
    const cases = Array.from({ length: 50 }, (_, test) => {
      const attributes = `name="[It] passes step ${test}" classname="suite ${job}" time="${random.between(0, 60)}"`;
      return `<testcase ${attributes}>${test === failing ? failure(random) : ""}</testcase>\n`;
    });
    if (result) write(bucket, `${run.path}/${JUNIT}`, `<testsuite name="e2e">\n${cases.join("")}</testsuite>\n`);
    return run;
  });
}

import { linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { seeded } from "@/ingest/demo/random";
import { DAY, SECOND } from "@/lib/base/time";
import { buildIdAt, junit, prowBucket } from "../tests/support/prow-bucket";
import { CONFORMANCE } from "./buckets";

const NAME = "cluster-api-provider-azure";
const NEWEST = Date.UTC(2026, 9, 1);
const KEPT = 90 * DAY;
const PULLS = 250;
const ERRORS = ["not ready after 5m0s", "quota exceeded", "the node never joined", "the image could not be pulled"];

/** Nothing here was measured on the real bucket. Sizes are in bytes. */
export const KINDS = {
  conformance: { log: 2_000_000, fails: 0.3 },
  e2e: { log: 2_000_000, fails: 0.3, junit: 200_000 },
  verify: { log: 100_000, fails: 0.1 },
};

interface Job {
  name: string;
  kind: keyof typeof KINDS;
  runs: number;
  /** It has failed in every run for this long. */
  redFor?: number;
}

const many = (count: number, name: (index: number) => string, kind: Job["kind"], runs: number): Job[] =>
  Array.from({ length: count }, (_, index) => ({ name: name(index), kind, runs }));

/** 28 periodics with 1,000 runs, and 36 presubmits with 4,000. */
const JOBS: Job[] = [
  { name: `periodic-${NAME}-apiversion-upgrade-main`, kind: "e2e", runs: 40 },
  { name: `periodic-${NAME}-long-red-main`, kind: "e2e", runs: 40, redFor: 50 * DAY },
  { name: `periodic-${NAME}-just-red-main`, kind: "e2e", runs: 40, redFor: 6 * DAY },
  ...many(20, (index) => `periodic-${NAME}-e2e-${index}-main`, "e2e", 35),
  ...many(5, (index) => `periodic-${NAME}-conformance-${index}-main`, "conformance", 36),
  { name: `pull-${NAME}-apiversion-upgrade`, kind: "e2e", runs: 160 },
  ...many(4, (index) => `pull-${NAME}-e2e-${index}`, "e2e", 300),
  ...many(5, (index) => `pull-${NAME}-verify-${index}`, "verify", 424),
  ...many(23, (index) => `pull-${NAME}-optional-${index}`, "e2e", 20),
  ...many(3, (index) => `pull-${NAME}-conformance-${index}`, "conformance", 20),
];

/** Writes `root/kubernetes-ci-logs` with 90 days of as many jobs and runs as CAPZ has. Large files are hard links. */
export function writeCapzBucket(root: string) {
  const random = seeded(4);
  const bucket = prowBucket(root, "kubernetes-ci-logs");
  const originals = new Map<string, string>();
  function link(object: string, key: string, content: () => string) {
    if (!originals.has(key)) {
      originals.set(key, path.join(root, `original-${originals.size}`));
      writeFileSync(originals.get(key)!, content());
    }
    mkdirSync(path.dirname(path.join(bucket.folder, object)), { recursive: true });
    linkSync(originals.get(key)!, path.join(bucket.folder, object));
  }
  const output = (bytes: number) => "STEP: waiting for the workload cluster's machines\n".repeat(bytes / 50);

  function addRun({ name: job, kind, redFor = 0 }: Job, at: number) {
    const pull = job.startsWith("pull-") && 7000 - Math.round((PULLS * (NEWEST - at)) / KEPT) - random.whole(0, 8);
    const hasFailed = at > NEWEST - redFor || random.chance(KINDS[kind].fails);
    const hasStarted = !pull || random.chance(0.99);
    const result = !hasStarted ? "error" : hasFailed ? "FAILURE" : pull && random.chance(0.1) ? "ABORTED" : "SUCCESS";
    const refs = { org: "kubernetes-sigs", repo: NAME, base_ref: "main", pulls: pull ? [{ number: pull }] : [] };
    const spec = { job, type: pull ? "presubmit" : "periodic", refs, decoration_config: { timeout: "4h0m0s" } };
    const files = { "prowjob.json": { spec, status: { state: result.toLowerCase(), build_id: buildIdAt(at) } } };
    const under = pull ? `pr-logs/pull/kubernetes-sigs_${NAME}/${pull}` : "logs";
    const run = bucket.addRun({ job, at, under, result, alias: hasStarted, files });
    if (!hasStarted) return;

    const error = hasFailed ? random.pick(ERRORS) : null;
    const log = () => `${output(KINDS[kind].log)}${error ? `Error: ${error}\n` : ""}`;
    link(`${run.path}/build-log.txt`, `log ${kind} ${error}`, log);
    link(`${run.path}/podinfo.json`, "pod", () => JSON.stringify({ pod: { status: {} } }));
    link(`${run.path}/clone-records.json`, "clones", () => "[]");
    // Three failures in ten come before any test.
    if (kind === "verify" || (error && random.chance(0.3))) return;
    const padding = kind === "e2e" ? `<system-out>${output(KINDS.e2e.junit)}</system-out>` : "";
    const report = () => junit({ boots: null, upgrades: error }).replace("</testsuite>", `${padding}$&`);
    link(`${run.path}/artifacts/junit.e2e_suite.1.xml`, `junit ${kind} ${error}`, report);
    if (kind === "conformance")
      link(`${run.path}/artifacts/conformance/junit_01.xml`, kind, () => readFileSync(CONFORMANCE, "utf8"));
  }

  for (const job of JOBS) {
    for (let age = 0; age < job.runs; age++)
      addRun(job, NEWEST - Math.round((KEPT * (age + random.between(0, 1))) / job.runs / SECOND) * SECOND);
  }
  return { folder: bucket.folder, runs: JOBS.reduce((sum, { runs }) => sum + runs, 0) };
}

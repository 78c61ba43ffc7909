import { writeFileSync } from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { RunWriter } from "@/ingest/store/run-writer";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { loadConfig } from "@/lib/config";
import { UNKNOWN_REVISION } from "@/lib/domain/run/run";
import { withoutLabels } from "@/lib/domain/run/test-identity";
import { HOUR } from "@/lib/base/time";
import { temporaryFolder } from "./database";

export const START = Date.UTC(2026, 2, 1);

/** Puts a config in force, as if it were the user's file. */
export function setConfig(config) {
  const file = path.join(temporaryFolder(), "flakeproof.yaml");
  writeFileSync(file, JSON.stringify(config));
  vi.stubEnv("FLAKEPROOF_CONFIG", file);
}

/** `outcome` is `null` for a pass, the text of a failure, or `{ status, message, seconds }`. */
function testOf([name, outcome]) {
  const given = typeof outcome === "string" ? { status: "failed", message: outcome } : outcome;
  const passed = { status: "passed", seconds: 1, message: null };
  return { identity: withoutLabels(name), suite: "e2e", classname: "e2e", name, ...passed, ...given };
}

/** The run of a job that starts `hour` hours after START. It fails if one of its tests does. */
export function runAt(job, hour, { tests = {}, minutes = 30, ...rest } = {}) {
  const at = rest.at ?? START + hour * HOUR;
  const results = Object.entries(tests).map(testOf);
  const hasFailed = results.some(({ status }) => status === "failed");
  return {
    ...UNKNOWN_REVISION,
    job,
    buildId: String(hour),
    origin: "upload",
    type: rest.pull ? "presubmit" : "periodic",
    at,
    startedAt: at,
    finishedAt: rest.result === null ? null : at + minutes * 60_000,
    result: hasFailed || rest.failureText ? "failed" : "passed",
    failureKind: hasFailed ? "tests" : null,
    required: null,
    context: null,
    rerunCommand: null,
    timeoutSeconds: null,
    description: null,
    labels: {},
    url: null,
    synthetic: true,
    reports: [],
    warnings: [],
    tests: results,
    failureText: null,
    ...rest,
  };
}

/** Hourly runs of a job, each with what `describe` gives for its hour. */
export const hourly = (job, count, describe: (hour: number) => object = () => ({})) =>
  Array.from({ length: count }, (_, hour) => runAt(job, hour, describe(hour)));

/** Stores runs as a sync does once it has read them. */
export async function storeRuns(records, { tidy = true } = {}) {
  const refusals = [];
  const writer = new RunWriter(loadConfig(), (_, result) => result instanceof Error && refusals.push(result));
  for (const record of records) await writer.add(record);
  await writer.flush();
  if (refusals.length > 0) throw refusals[0];
  if (tidy) await tidyDatabase(loadConfig());
}

import fc from "fast-check";
import { expect, it } from "vitest";
import { howItFailed } from "@/ingest/parse/how-it-failed";
import { readProwJson, type ProwFileName } from "@/ingest/parse/prow-json";
import { describeProwRun } from "@/ingest/parse/prow-run";
import { parseProwPath } from "@/lib/domain/run/prow-path";
import { damaged, fileOf, withOneValueReplaced } from "../support/bytes";

const refs = { org: "o", repo: "r", base_ref: "main", base_sha: "abcdef1", pulls: [{ number: 7, sha: "abcdef2" }] };
const VALID = {
  "started.json": { timestamp: 1773843080, pull: "7", repos: { "o/r": "main:abcdef1,7:abcdef2", "o/x": "main" } },
  "finished.json": { timestamp: 1773850751, passed: false, result: "FAILURE", metadata: { repo: "o/r" } },
  "prowjob.json": {
    spec: { type: "presubmit", refs, extra_refs: [refs], context: "e2e", decoration_config: { timeout: "4h0m0s" } },
    status: { state: "failure", startTime: "2026-03-18T14:11:20Z" },
  },
  "clone-records.json": [{ refs, failed: true, commands: [{ command: "git", output: "CONFLICT", error: "1" }] }],
  "podinfo.json": { pod: { status: { containerStatuses: [{ state: { terminated: { reason: "OOMKilled" } } }] } } },
};

it.each(Object.keys(VALID))("gives a run that can be stored, however %s is damaged", async (name: ProwFileName) => {
  const contents = fc.oneof(damaged(JSON.stringify(VALID[name])), withOneValueReplaced(VALID[name]));
  const property = fc.asyncProperty(contents, async (bytes) => {
    const { content, warning } = await readProwJson(name, fileOf(name, bytes));
    expect(content === undefined).toBe(warning?.startsWith(name) ?? false);
    const files = { "finished.json": { result: "FAILURE" }, [name]: content };
    const run = describeProwRun("job", parseProwPath("logs/job/1"), files);
    const failure = howItFailed({ ...run, tests: [], reports: [] }, files);
    expect(JSON.stringify([run, failure]).replaceAll("\\\\", "")).not.toMatch(/\\u0000|\\ud[89a-f]/);
    for (const time of [run.startedAt, run.finishedAt]) expect(new Date(time).toISOString()).toMatch(/^\d{4}-/);
    for (const value of [run.pull, run.timeoutSeconds]) expect(value | 0).toBe(value ?? 0);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

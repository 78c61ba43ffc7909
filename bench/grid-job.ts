import assert from "node:assert/strict";
import { seeded } from "@/ingest/demo/random";
import { RunWriter } from "@/ingest/store/run-writer";
import { HOUR } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import type { TestResult } from "@/lib/domain/run/run-record";

/** As many tests as Kubernetes' conformance file lists, with none skipped. */
export const GRID = { job: "synthetic-conformance", tests: 7353, runs: 500 };
const WORDS = "should keep the volume of a pod when its node restarts and serve traffic from every endpoint".split(" ");

/** One run in three fails a few tests, so that few stretches fold. Names take one to three lines. */
export async function storeGridJob(): Promise<void> {
  const random = seeded(3);
  const passes = Array.from({ length: GRID.tests }, (_, index): TestResult => {
    const name = `Case ${index} ${Array.from({ length: random.whole(4, 24) }, () => random.pick(WORDS)).join(" ")}`;
    return { identity: name, name, suite: "e2e", classname: "e2e", status: "passed", seconds: 1, message: null };
  });
  let stored = 0;
  const writer = new RunWriter(loadConfig(), (_, result) => (stored += Number(result === "added")));
  for (let index = 0; index < GRID.runs; index++) {
    const at = Date.now() - (GRID.runs - index) * HOUR;
    const failing = new Set(Array.from({ length: random.chance(1 / 3) ? 8 : 0 }, () => random.pick(passes)));
    await writer.add({
      job: GRID.job,
      buildId: String(index + 1),
      origin: "upload",
      type: "periodic",
      at,
      startedAt: at,
      finishedAt: at + HOUR / 2,
      result: failing.size > 0 ? "failed" : "passed",
      failureKind: failing.size > 0 ? "tests" : null,
      tests: passes.map((test) => (failing.has(test) ? { ...test, status: "failed", message: "timed out" } : test)),
      ...{ repo: null, branch: null, commit: null, head: null, pull: null, url: null, timeoutSeconds: null },
      ...{ required: null, context: null, rerunCommand: null, description: null, failureText: null },
      ...{ batch: [], labels: {}, reports: [], warnings: [], synthetic: true },
    });
  }
  await writer.flush();
  assert.equal(stored, GRID.runs);
}

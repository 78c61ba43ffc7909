import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonRows } from "@/ingest/import/json-rows";
import { parseKettleRow } from "@/ingest/import/kettle-row";
import { isProblem } from "@/lib/base/problem";
import { RESULTS } from "@/lib/domain/run/run";
import { chunksOf, damaged, withOneValueReplaced } from "../support/bytes";

const ROW = {
  path: "gs://b/pr-logs/pull/o_r/7/job/1602362182819909633",
  job: "pr:job",
  number: "1602362182819909633",
  started: "2026-03-18 14:11:20 UTC",
  finished: 1773850751,
  result: "FAILURE",
  passed: "false",
  repos: '{"o/r":"main:abcdef1,7:abcdef2"}',
  metadata: [{ key: "repo", value: "o/r" }],
  test: [{ name: "e2e [It] é [x]", time: "1.5", failed: true, failure_text: "boom" }],
};
const LINES = `${JSON.stringify(ROW)}\n`.repeat(2);

/** Any error but a Problem that blames the input is thrown on, and fails the test. */
async function read(bytes) {
  const [runs, problems] = [[], []];
  function refuse(error) {
    if (!isProblem(error, "bad-input", "broken-file")) throw error;
    problems.push(error.message);
  }
  try {
    for await (const row of jsonRows(chunksOf(bytes))) {
      try {
        if ("value" in row) runs.push(parseKettleRow(row.value, () => "https://deck.example"));
        else problems.push(row.problem);
      } catch (error) {
        refuse(error);
      }
    }
  } catch (error) {
    refuse(error);
  }
  return { runs, problems };
}

it.each([
  ["lines", damaged(LINES)],
  ["gzipped lines", damaged(gzipSync(LINES))],
  ["an array", damaged(JSON.stringify([ROW, ROW], null, 1))],
  ["a value", withOneValueReplaced(ROW)],
  [
    "a path",
    fc
      .string({ unit: fc.constantFrom("\ud800", "\0", "é", "/", "%") })
      .map((odd) => JSON.stringify({ ...ROW, path: `gs://b${odd}/logs/j${odd}/1` })),
  ],
])("damage to %s gives runs or named problems", async (_, contents) => {
  let runsRead = 0;
  const property = fc.asyncProperty(contents, async (bytes) => {
    const { runs, problems } = await read(bytes);
    if (Buffer.from(bytes).toString().includes('"path"')) expect(runs.length + problems.length).toBeGreaterThan(0);
    for (const problem of problems) expect(problem).toMatch(/^\w+ \S/);
    for (const run of runs) {
      expect(run).toMatchObject({
        origin: "import",
        job: expect.stringMatching(/./),
        buildId: expect.stringMatching(/^\d+$/),
      });
      expect(RESULTS).toContain(run.result);
      expect(new Date(run.at).getUTCFullYear()).toBeGreaterThanOrEqual(1970);
      // PostgreSQL stores neither a NUL nor half of a surrogate pair.
      expect(JSON.stringify(run)).not.toMatch(/(?<!\\)\\u(0000|d[89a-f])/);
    }
    runsRead += runs.length;
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect(runsRead).toBeGreaterThan(50);
});

it("a damaged line costs no other", async () => {
  const line = JSON.stringify(ROW);
  const property = fc.asyncProperty(fc.integer({ min: 2, max: line.length - 1 }), async (length) => {
    const { runs, problems } = await read(`${line}\n${line.slice(0, length)}\n${line}\n`);
    const run = { job: "job", buildId: ROW.number, result: "failed", pull: 7, tests: [{ message: "boom" }] };
    expect(runs).toMatchObject([run, run]);
    expect(problems).toHaveLength(1);
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

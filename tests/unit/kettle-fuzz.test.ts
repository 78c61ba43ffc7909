import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonRows } from "@/ingest/import/json-rows";
import { parseKettleRow } from "@/ingest/import/kettle-row";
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
  const property = fc.asyncProperty(contents, async (bytes) => {
    try {
      for await (const row of jsonRows(chunksOf(bytes))) {
        if ("value" in row) parseKettleRow(row.value, () => "https://deck.example");
      }
    } catch (error) {
      expect(error).toMatchObject({ name: "Problem", code: expect.stringMatching(/^(bad-input|broken-file)$/) });
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { jsonRows } from "@/ingest/import/json-rows";
import { parseKettleRow } from "@/ingest/import/kettle-row";
import { chunksOf } from "../support/bytes";

const ID = "1602362182819909633";
const [BASE, HEAD] = ["a", "b"].map((digit) => digit.repeat(40));
const ROW = { path: `gs://b/logs/job/${ID}`, started: 1773843080, finished: 1773850751, result: "FAILURE" };
const parse = (columns) => parseKettleRow({ ...ROW, ...columns }, (bucket) => `https://deck.example/${bucket}`);

async function rowsIn(content, chunkSize?) {
  const rows = [];
  for await (const row of jsonRows(chunksOf(content, chunkSize))) rows.push(row);
  return rows;
}

describe("an export", () => {
  const text = `${"€".repeat(30_000)} "number": 12,`;
  const row = `{"repos":{"number":1},"number":${ID},"text":${JSON.stringify(text)}}`;
  const pretty = row.replace("{", "{\r\n  ");

  it.each([
    ["an array", `[${row},${row}]\n`],
    ["an indented array", `\n[\n  ${pretty},\n  ${pretty}\n]`],
    ["arrays one after another", `[${row}]\n[${row}]\n`],
    ["lines", `${row}\n${row}\n`],
    ["Windows lines with gaps", `\ufeff\r\n${row}\r\n\r\n${row}`],
    ["indented objects", `${pretty}\n${pretty}\n`],
  ])("written as %s keeps all 19 digits, gzipped or not", async (_, content) => {
    for (const bytes of [content, gzipSync(content)]) {
      for (const size of [101, 1e6]) {
        expect(await rowsIn(bytes, size)).toMatchObject(Array(2).fill({ value: { number: ID, text } }));
      }
    }
  });

  it.each(["", "\n", "[]", "[\n]\n"])("holding %j has no rows", async (content) => {
    expect(await rowsIn(content)).toEqual([]);
  });

  it("names a bad line, be it the first, and reads on", async () => {
    expect(await rowsIn('ed":true}\r\n{"a":1}\r\n{"a":\r\n{"a":2}')).toEqual([
      { where: "line 1", problem: expect.stringContaining("not valid JSON") },
      { where: "line 2", value: { a: 1 } },
      { where: "line 3", problem: expect.stringContaining("not valid JSON") },
      { where: "line 4", value: { a: 2 } },
    ]);
  });

  it("names bq's progress above an array, and reads the array", async () => {
    expect(await rowsIn('Waiting on bqjob_1 ... (0s)\n[{"a":1}]')).toMatchObject([
      { where: "line 1", problem: expect.any(String) },
      { value: { a: 1 } },
    ]);
  });

  it("counts a Windows line ending once when a chunk divides it", async () => {
    const line = `{"a":"${"x".repeat(2039)}"}`;
    const rows = await rowsIn(`${line}\r\n${"x".repeat(65_536 - 2049 - 1)}\r\n${line}`);
    expect(rows.map(({ where }) => where)).toEqual(["line 1", "line 2", "line 3"]);
  });

  it.each(['[{"a":1},{"a"', '[{"a":1},', '[{"a":1}', '[{"a":1},oops]'])(
    "cut or broken as in %s says so",
    async (content) => {
      expect(await rowsIn(content)).toMatchObject([
        { value: { a: 1 } },
        { where: "row 2", problem: expect.stringContaining("cut short") },
      ]);
    },
  );

  it("in CSV is refused once, with the remedy", async () => {
    await expect(rowsIn("path,job\ngs://b/logs/j/1,j\n")).rejects.toThrow(/starts with "path,job".*Export it as JSON/);
  });
});

describe("a row", () => {
  it.each([
    1773843080,
    "1773843080",
    "1.77384308E9",
    "2026-03-18 14:11:20",
    "2026-03-18 14:11:20 UTC",
    "2026-03-18 14:11:20.000000 UTC",
    "2026-03-18T14:11:20Z",
    "2026-03-18T15:11:20+01:00",
  ])("reads the time %j", (started) => {
    expect(parse({ started }).startedAt).toBe(Date.UTC(2026, 2, 18, 14, 11, 20));
  });

  it.each([
    [{ started: "03/04/2026" }, /bad started: "03\/04\/2026"/],
    [{ started: "20260318" }, /bad started/],
    [{ started: 1773843080000 }, /bad started/],
    [{ test: [{ name: "t", failed: "maybe" }] }, /bad test\[0\]\.failed/],
    [{ path: null, job: "job", number: Number(ID) }, /names no run/],
    [{ result: null }, /neither a result nor/],
    [{ result: "PENDING" }, /has not finished/],
    [{ path: "gs://b/logs/job/5", started: null, finished: null }, /neither a started nor/],
  ])("with %j is refused", (columns, why) => {
    expect(() => parse(columns)).toThrow(why);
  });

  it.each([
    [{ result: "success", passed: false }, "passed"],
    [{ result: "aborted", passed: "false" }, "aborted"],
    [{ result: "error", passed: false }, "error"],
    [{ result: null, passed: "true" }, "passed"],
    [{ result: null, passed: "false" }, "failed"],
  ])("with %j is %s", (columns, result) => {
    expect(parse(columns).result).toBe(result);
  });

  it("takes its identity from the path, not from a number that lost digits", () => {
    const path = `pr-logs/pull/org_repo/7/job/${ID}`;
    const repos = JSON.stringify({ "org/repo": `main:${BASE},7:${HEAD}` });
    expect(
      parse({ path: `gs://b/${path}`, job: "pr:job", number: Number(ID), repos, repo_commit: "c".repeat(40) }),
    ).toMatchObject({
      job: "job",
      buildId: ID,
      type: "presubmit",
      pull: 7,
      branch: "main",
      commit: BASE,
      head: HEAD,
      url: `https://deck.example/b/view/gs/b/${path}`,
    });
  });

  it("with no path loses the pr: before its job", () => {
    expect(parse({ path: null, job: "pr:job", number: ID })).toMatchObject({
      job: "job",
      buildId: ID,
      type: "presubmit",
      url: null,
    });
  });

  it("reads each spelling of a test's result", () => {
    const test = [
      { name: "a", time: "1.5" },
      { name: "b", failed: null },
      { name: "c", failed: "false" },
      { name: "d", failed: "true", failure_text: "\ufffd[1mboom" },
      { name: "e", failed: true, failure_text: "No Failure Message Found" },
    ];
    expect(parse({ test }).tests.map(({ status, seconds, message }) => [status, seconds, message])).toEqual([
      ["passed", 1.5, null],
      ["passed", null, null],
      ["passed", null, null],
      ["failed", null, "boom"],
      ["failed", null, ""],
    ]);
  });

  it.each([
    ["e2e [It] works", "e2e [It] works", ["flaky"]],
    ["e2e [SynchronizedBeforeSuite]", "e2e [SynchronizedBeforeSuite]", ["failed"]],
    ["e2e <unspecified>", "e2e <unspecified>", ["failed"]],
    ["e2e [It] works", "unit [It] works", ["failed", "passed"]],
  ])("in which %j fails and %j passes has %j", (first, second, statuses) => {
    const { tests } = parse({ test: [{ name: first, failed: true }, { name: second }] });
    expect(tests.map(({ status }) => status)).toEqual(statuses);
  });

  it("does not claim that a run failed outside its tests, since Kettle drops errors", () => {
    expect(parse({ test: [{ name: "a" }] }).failureKind).toBeNull();
  });
});

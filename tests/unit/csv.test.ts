import { expect, test } from "vitest";
import { toCsv } from "@/lib/render/csv";

const cell = (value) => toCsv([{ value }]).slice('\ufeff"value"\r\n'.length, -2);

test.each([
  "=1+1",
  "+1+1",
  "-1+1",
  "@SUM(A1)",
  "\t=1+1",
  "\r=1+1",
  "  =1+1",
  "＝1+1",
  "2061535087366770688",
  "007",
  "1234e56",
  "12-2",
])("%j is marked as text, with every character kept", (text) => expect(cell(text)).toBe(`"'${text}"`));

test.each([
  ["a plain name", "pull-e2e-1.20", '"pull-e2e-1.20"'],
  ["quotes, commas and lines", 'a,"b"\n=c', '"a,""b""\n=c"'],
  ["a semicolon, at which some spreadsheets split", "a;=1+1", '"a;=1+1"'],
  ["a time", "2026-06-18T01:04:46.000Z", '"2026-06-18T01:04:46.000Z"'],
  ["a number", 0.25, "0.25"],
  ["nothing", null, ""],
  ["labels", { infra: "capo", options: "ha,misc" }, '"infra=capo options=ha,misc"'],
  [
    "fields within fields",
    { pull: null, before: { hits: 2, runs: 6 }, days: [0, 1], jobs: [{ name: "e2e" }] },
    '"pull= before.hits=2 before.runs=6 days=0,1 jobs.0.name=e2e"',
  ],
  ["a list that starts with a formula", ["=1", "b"], `"'=1 b"`],
])("%s is one cell", (_, value, expected) => expect(cell(value)).toBe(expected));

test("a key that only a later row has gets its column", () => {
  expect(toCsv([{ a: 1 }, { a: 2, b: 3 }])).toBe('\ufeff"a","b"\r\n1,\r\n2,3\r\n');
});

test("long text is cut to fit a spreadsheet's cell, between characters", () => {
  const text = cell(`a${"🙂".repeat(20_000)}`);
  expect([text.length <= 32_767, text.isWellFormed()]).toEqual([true, true]);
});

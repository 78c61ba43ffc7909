import fc from "fast-check";
import { expect, test } from "vitest";
import { foldRuns } from "@/lib/domain/run/fold-runs";

const runsOf = (marks) =>
  [...marks].map((mark) => ({ outcome: mark === "F" ? "failed" : "passed", isFlaky: mark === "k" }));
const widthsOf = (marks) => foldRuns(runsOf(marks)).map(({ start, end }) => end - start);

test("runs that fit have a column each", () => expect(widthsOf(".".repeat(30))).toEqual(Array(30).fill(1)));

test("long stretches fold, but not the newest runs, a lone failure or a flake", () => {
  const marks = `${".".repeat(100)}F${".".repeat(50)}k${"F".repeat(60)}${".".repeat(45)}`;
  expect(widthsOf(marks)).toEqual([100, 1, 50, 1, 60, 40, 1, 1, 1, 1, 1]);
});

test("every run is in one column, and no column hides a failure among passes", () => {
  const stretch = fc.tuple(fc.constantFrom(".", "F", "k"), fc.integer({ min: 1, max: 40 }));
  const property = fc.property(fc.array(stretch), (stretches) => {
    const marks = stretches.map(([mark, length]) => mark.repeat(length)).join("");
    const columns = foldRuns(runsOf(marks)).map(({ start, end }) => marks.slice(start, end));
    expect(columns.join("")).toBe(marks);
    for (const column of columns) expect(column).toMatch(/^(\.+|F+|k)$/);
  });
  fc.assert(property, { seed: 3 });
});

import path from "node:path";
import { expect, test } from "vitest";
import { fileFailures, GROUPING_TARGETS, readLabelled, scoreGrouping } from "@/bench/grouping-score";
import { DATA, noData } from "../support/shared-data";

test("the score of a grouping that was worked out by hand", () => {
  const filed = [
    { group: "disk", errorId: "a", title: "The disk is full", keyword: "disk full" },
    { group: "disk", errorId: "b", title: "timed out", keyword: "disk full" },
    { group: "dns", errorId: "b", title: "timed out", keyword: null },
    { group: "dns", errorId: "b", title: "timed out", keyword: null },
  ];
  const { precision, recall, titles } = scoreGrouping(filed);
  expect(precision).toBeCloseTo((1 + 1 / 3 + 2 / 3 + 2 / 3) / 4);
  expect(recall).toBeCloseTo((1 / 2 + 1 / 2 + 1 + 1) / 4);
  expect(titles).toBe(1 / 2);
});

test("an assertion whose line moves is scored as one error, but only within one test of one repository", async () => {
  const at = (line, source, test) => ({ source, test, message: "", text: `cart_test.go:${line}: got 1, want 2` });
  const failures = [
    at(4, "a/shop#1", "TestA"),
    at(6, "a/shop#2", "TestA"),
    at(8, "a/shop#3", "TestB"),
    at(9, "b/shop#1", "TestA"),
  ];
  const linesOf = (filed) => filed.map(({ title }) => /:(\d)\)$/.exec(title)[1]).join("");
  expect(linesOf(await fileFailures(failures))).toBe("4489");
  expect(linesOf(await fileFailures(failures, false))).toBe("4689");
});

test.skipIf(noData)("real failures are grouped and titled as well as the manual promises", async () => {
  const score = scoreGrouping(await fileFailures(readLabelled(path.join(DATA, "failures.jsonl"))));
  for (const [measure, target] of Object.entries(GROUPING_TARGETS))
    expect(score[measure], measure).toBeGreaterThanOrEqual(target);
});

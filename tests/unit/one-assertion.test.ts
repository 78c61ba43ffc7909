import { expect, test } from "vitest";
import { areOneAssertion } from "@/lib/judge/life/edits";

test.each([
  ["Expected 0 to equal 1", "Expected 2 to equal 1", true],
  ["Expected 0 to equal 1", "Expected 1 to equal 0", false],
  ["Expected Draft to equal Paid", "Expected 0 to equal 2", false],
  ["got 1, want 2", "got 1, want 3", false],
  ["expected [64] but found [31]", "expected [64] but found [9]", true],
  ["expected [64] but found [31]", "expected [3] but found [31]", false],
  ["assert 1 == 2", "assert 1 == 3", false],
  ["Expected … to equal …", "Expected 1 to equal 0", true],
  ["Expected 1811000417 to equal 1811000418", "Expected 1700000001 to equal 1700000002", true],
])("whether %j may have become %j by an edit is %s", (one, other, isOne) => {
  const at = (line, words) => ({ masked: `… (at a.go:${line})`, shared: `${words} (at a.go:${line})` });
  expect(areOneAssertion(at(4, one), at(9, other))).toBe(isOne);
});

import { expect, test } from "vitest";
import { simulateFixes } from "@/bench/fixes-method";

test("fixes that did not work are called gone in under 3% of trials, and those that did are proven", () => {
  const { failed, proven, medianWait } = simulateFixes(80);
  expect(failed.reduce((sum, { calledGone }) => sum + calledGone, 0) / failed.length).toBeLessThan(0.03);
  expect(failed.filter(({ calledGone }) => calledGone > 0.08)).toEqual([]);
  expect(proven).toBeGreaterThan(0.9);
  expect(medianWait).toBeLessThan(10);
});

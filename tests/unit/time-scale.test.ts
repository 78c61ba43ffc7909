import { expect, test } from "vitest";
import { timeScale } from "@/lib/render/chart/time-scale";

test.each([
  ["one run", "2026-03-01T12:00Z", "2026-03-01T12:00Z", ["1 Mar 11:00 UTC", "1 Mar 11:15 UTC"]],
  ["a week", "2026-03-01", "2026-03-08", ["1 Mar", "2 Mar"]],
  ["half a year", "2026-01-15", "2026-07-15", ["1 Feb 2026", "1 Mar 2026"]],
])("the axis over %s starts on round times", (_, from, to, labels) => {
  const { ticks, tickFormatter } = timeScale([Date.parse(to), Date.parse(from)]);
  expect(ticks.slice(0, 2).map(tickFormatter)).toEqual(labels);
});

import { expect, test } from "vitest";
import { spanOf, timeScale } from "@/lib/render/chart/time-scale";

test.each([
  ["one run", "2026-03-01T12:00Z", "2026-03-01T12:00Z", ["1 Mar 11:00", "1 Mar 11:15"]],
  ["a week", "2026-03-01", "2026-03-08", ["1 Mar", "2 Mar"]],
  ["half a year", "2026-01-15", "2026-07-15", ["Feb 2026", "Mar 2026"]],
])("the axis over %s starts on round times", (_, from, to, labels) => {
  const { ticksAt } = timeScale(spanOf([Date.parse(to), Date.parse(from)]), 1000);
  expect(
    ticksAt(0)
      .slice(0, 2)
      .map(([{ text }]) => text),
  ).toEqual(labels);
});

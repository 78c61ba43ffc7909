import fc from "fast-check";
import { expect, test } from "vitest";
import { findStretches } from "@/lib/stats/shifts";
import { seededRandom } from "../support/random";

const series = (text) => [...text].map((mark) => mark === "P");

test.each([
  { name: "no runs", runs: "", starts: [] },
  { name: "one run", runs: "F", starts: [0] },
  { name: "a steady flake", runs: "PPFPFPPPFPPFPPPFPP", starts: [0] },
  { name: "a fix", runs: "F".repeat(12) + "P".repeat(12), starts: [0, 12] },
  { name: "an outage", runs: "P".repeat(30) + "F".repeat(10) + "P".repeat(30), starts: [0, 30, 40] },
])("$name", ({ runs, starts }) => {
  expect(findStretches(series(runs)).map(({ start }) => start)).toEqual(starts);
});

test("no partition scores better, trying every cut", () => {
  const logFactorial = (n) => (n < 2 ? 0 : Math.log(n) + logFactorial(n - 1));
  const score = (part) => {
    const passed = part.filter(Boolean).length;
    return logFactorial(passed) + logFactorial(part.length - passed) - logFactorial(part.length + 1);
  };
  const streaks = fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 12 })), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(streaks, (list) => {
      const runs = list.flatMap(([pass, length]) => Array(length).fill(pass));
      const cutCost = Math.log(runs.length) + 1;
      const best = [0];
      for (let end = 1; end <= runs.length; end++) {
        best.push(Math.max(...best.map((sofar, start) => sofar + score(runs.slice(start, end)) - cutCost)));
      }
      const found = findStretches(runs).reduce((sum, s) => sum + score(runs.slice(s.start, s.end)) - cutCost, 0);
      expect(found).toBeCloseTo(best.at(-1), 8);
    }),
    { seed: 4, numRuns: 150 },
  );
});

test.each([0.2, 0.35, 0.5, 0.65, 0.8, 0.95])(
  "under 1 in 50 jobs of 200 runs steady at %s get a false shift",
  (rate) => {
    const random = seededRandom(5);
    const jobs = Array.from({ length: 3000 }, () => Array.from({ length: 200 }, () => random() < rate));
    const fooled = jobs.filter((runs) => findStretches(runs).length > 1).length;
    console.info(`Steady at ${rate}: a false shift in ${fooled} of ${jobs.length} jobs.`);
    expect(fooled / jobs.length).toBeLessThan(0.02);
  },
);

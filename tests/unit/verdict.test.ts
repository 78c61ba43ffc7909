import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isReliable, wilsonInterval } from "@/lib/stats/counts";
import { compareCounts, decideVerdict, evidenceOfImprovement } from "@/lib/stats/verdict";
import { seededRandom } from "../support/random";

const of = (passed, runs) => ({ passed, failed: runs - passed });
const counts = fc.record({ passed: fc.nat(300), failed: fc.nat(300) });

describe("values from numerical integration", () => {
  const cases = JSON.parse(readFileSync(new URL("../fixtures/verdicts.json", import.meta.url), "utf8"));
  test.each(cases)("$before.passed/$before.failed then $after.passed/$after.failed is $verdict", (expected) => {
    const actual = compareCounts(expected.before, expected.after);
    expect(actual).toMatchObject({ verdict: expected.verdict, greensNeeded: expected.greensNeeded });
    for (const key of ["improved", "regressed"]) {
      expect(Math.abs(actual.evidence[key] - expected.evidence[key])).toBeLessThanOrEqual(
        expected.evidence[key] * 1e-6,
      );
    }
    for (const side of [expected.before, expected.after]) {
      expect(wilsonInterval(side)).toEqual(side.interval?.map((end) => expect.closeTo(end, 5)) ?? null);
    }
  });
});

test("an exact tie with a threshold counts as reaching it", () => {
  // With no pass after, the factor is 1 / (failures after + 1) whatever came before.
  for (let failedBefore = 1; failedBefore < 40; failedBefore++) {
    expect(decideVerdict(of(1, failedBefore + 1), of(0, 4))).toBe("not-improved");
    expect(decideVerdict(of(1, failedBefore + 1), of(0, 3))).toBe("inconclusive");
  }
});

test("overwhelming evidence is capped, so that JSON can carry it", () => {
  expect(compareCounts(of(0, 100_000), of(100_000, 100_000)).evidence).toEqual({ improved: 1e300, regressed: 0 });
});

test.each([-1, 1.5, NaN])("%s runs is refused", (passed) => {
  expect(() => compareCounts({ passed, failed: 1 }, of(1, 1))).toThrow(RangeError);
});

test("35 greens in a row are the fewest that are reliable at 90%", () => {
  // Wilson's lower end for n of n is n / (n + 3.84).
  expect([34, 35].map((runs) => isReliable(of(runs, runs), 0.9))).toEqual([false, true]);
});

test("greensNeeded is the first count that a plain search finds", () => {
  fc.assert(
    fc.property(counts, counts, (before, after) => {
      let expected = null;
      for (let greens = 0; greens <= 1000 && expected === null; greens++) {
        if (evidenceOfImprovement(before, { ...after, passed: after.passed + greens }) >= 20 - 2e-8) expected = greens;
      }
      expect(compareCounts(before, after).greensNeeded).toBe(expected);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("the closed form agrees with integrating the model on a grid", () => {
  const small = fc.record({ passed: fc.nat(12), failed: fc.integer({ min: 1, max: 12 }) });
  const grid = Array.from({ length: 300 }, (_, index) => (index + 0.5) / 300);
  const likelihood = ({ passed, failed }, failureRate) => failureRate ** failed * (1 - failureRate) ** passed;
  const mean = (of) => grid.reduce((sum, value) => sum + of(value), 0) / grid.length;
  fc.assert(
    fc.property(small, small, (before, after) => {
      const fixed = mean((rate) => likelihood(before, rate) * mean((kept) => likelihood(after, rate * kept)));
      const unchanged = mean((rate) => likelihood(before, rate) * likelihood(after, rate));
      expect(evidenceOfImprovement(before, after) / (fixed / unchanged)).toBeCloseTo(1, 2);
    }),
    { seed: 2, numRuns: 15 },
  );
});

test.each([0.2, 0.5, 0.64, 0.9])(
  "a job steady at %s is called improved in under 1 of 20 series of 200 looks",
  (rate) => {
    const random = seededRandom(3);
    const addRun = (side) => side[random() < rate ? "passed" : "failed"]++;
    const trials = 2000;
    let fooled = 0;
    for (let trial = 0; trial < trials; trial++) {
      const [before, after] = [of(0, 0), of(0, 0)];
      for (let run = 0; run < 50; run++) addRun(before);
      for (let look = 0; look < 200; look++) {
        addRun(after);
        if (decideVerdict(before, after) !== "improved") continue;
        fooled++;
        break;
      }
    }
    console.info(`Steady at ${rate}: called improved in ${fooled} of ${trials} series.`);
    expect(fooled / trials).toBeLessThan(0.05);
  },
);

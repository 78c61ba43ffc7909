import fc from "fast-check";
import { expect, test } from "vitest";
import { findSharedShifts } from "@/lib/stats/shared-shifts";
import { seededRandom } from "../support/random";

/** Jobs that take turns, each failing at the rate that `rateOf` gives for it and the round. */
function resultsOf(seed, jobs, rounds, rateOf) {
  const random = seededRandom(seed);
  return Array.from({ length: jobs * rounds }, (_, place) => {
    const job = place % jobs;
    return { job, passed: random() >= rateOf(job, Math.floor(place / jobs)) };
  });
}

const shareOf = (holds) => Array.from({ length: 100 }, (_, seed) => seed).filter(holds).length / 100;

test("stretches start at the first result and are in order, whatever the jobs are called", () => {
  const anyResults = fc.array(fc.record({ job: fc.nat(3), passed: fc.boolean() }), { minLength: 1, maxLength: 80 });
  fc.assert(
    fc.property(anyResults, (results) => {
      const starts = findSharedShifts(results);
      expect(starts[0]).toBe(0);
      expect(starts.every((start, index) => start > (starts[index - 1] ?? -1) && start < results.length)).toBe(true);
      expect(findSharedShifts(results.map(({ job, passed }) => ({ job: 7 - job, passed })))).toEqual(starts);
    }),
    { seed: 1 },
  );
});

test("jobs that keep their own rates seldom show a shift", () => {
  const isSteady = (seed) => findSharedShifts(resultsOf(seed, 3, 40, (job) => [0.05, 0.4, 0.8][job])).length === 1;
  expect(shareOf(isSteady)).toBeGreaterThan(0.9);
});

test("a job that takes over from another with a different rate is no shift", () => {
  const results = [...Array(30).fill({ job: 0, passed: true }), ...Array(30).fill({ job: 1, passed: false })];
  expect(findSharedShifts(results)).toEqual([0]);
});

test("a breakage in all the jobs is found to within two rounds", () => {
  const isFound = (seed) => {
    const starts = findSharedShifts(resultsOf(seed, 3, 30, (_, round) => (round < 24 ? 0.02 : 0.9)));
    return Math.abs(starts.at(-1) - 3 * 24) <= 6;
  };
  expect(shareOf(isFound)).toBeGreaterThan(0.9);
});

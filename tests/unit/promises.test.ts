import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeRuns } from "@/bench/invented-runs";
import { VERDICT_OF } from "@/lib/judge/verdict/answer";
import { compareJob } from "@/lib/reports/comparison/comparison";
import { compareCounts } from "@/lib/stats/verdict";
import { day, placedJob, series } from "../support/placed-runs";
import { seededRandom } from "../support/random";

/** Stretches of different rates, so that sides have shifts in them. */
const letters = (most) =>
  fc
    .array(fc.tuple(fc.integer({ min: 1, max: most }), fc.constantFrom(0, 0.1, 0.5, 0.8, 1), fc.nat()), {
      maxLength: 3,
    })
    .map((stretches) =>
      stretches
        .map(([length, rate, seed]) => {
          const random = seededRandom(seed);
          return Array.from({ length }, () => (random() < rate ? "F" : "P")).join("");
        })
        .join(""),
    );
const history = fc.record({
  before: letters(25).filter((before) => before.includes("F")),
  after: letters(12),
  every: fc.constantFrom(0.2, 3, 12),
  gap: fc.constantFrom(0, 100),
});
const runsOf = ({ before, after, every, gap }, greens = 0) => [
  ...series(-before.length * every, before, {}, every),
  ...series(gap, after + "P".repeat(greens), {}, every),
];
const clockOf = ({ after, every, gap }, greens = 0) => day(gap + (after.length + greens) * every);
const compare = (job, greens = 0) =>
  compareJob({ config: { target: 0.9 }, now: clockOf(job, greens) }, placedJob(runsOf(job, greens)));

test("whenever a job is promised N greens, N greens give improved", () => {
  const seen = { promised: 0, withheld: 0 };
  fc.assert(
    fc.property(history, (job) => {
      const { verdict, greensNeeded, closed, before, after } = compare(job);
      if (closed || verdict === "improved") return;
      if (greensNeeded === null) {
        if (verdict === "inconclusive" && compareCounts(before, after).greensNeeded !== null) seen.withheld++;
        return;
      }
      seen.promised++;
      expect(compare(job, greensNeeded).verdict).toBe("improved");
    }),
    { seed: 1, numRuns: 800 },
  );
  // Promising nothing would keep every promise too.
  expect(seen.promised).toBeGreaterThan(250);
  // None is made where the greens would be a late shift, which earns a change no credit.
  expect(seen.withheld).toBeLessThan(seen.promised / 5);
});

test.each(["jobs", "error"])("whenever a change to its %s is promised clean runs, they give improved", (subject) => {
  const judge = (jobs, greensOf) =>
    judgeRuns(
      jobs.map((job, index) => runsOf(job, greensOf(`job-${index}`))),
      { at: day(0) },
      subject === "error" ? "error" : undefined,
    );
  let promised = 0;
  fc.assert(
    fc.property(fc.array(history, { minLength: 1, maxLength: 3 }), fc.constantFrom(0.2, 3, 12), (any, every) => {
      const longest = Math.max(...any.map(({ after }) => after.length));
      const jobs = any.map((job) => ({ ...job, every, gap: longest * every - job.after.length * every }));
      const { plan } = judge(jobs, () => 0);
      if (!plan) return;
      promised++;
      expect(VERDICT_OF[judge(jobs, (name) => (plan.jobs.includes(name) ? plan.each : 0)).answer]).toBe("improved");
    }),
    { seed: 1, numRuns: 200 },
  );
  expect(promised).toBeGreaterThan(50);
});

test.each([1, 3, 10, 30])("an unchanged error in %i jobs is called improved under once in 20", (count) => {
  const [trials, runsASide, looks] = [count < 10 ? 300 : 100, 20, [2, 3, 5, 8, 12, 20]];
  const random = seededRandom(count);
  let called = 0;
  for (let trial = 0; trial < trials; trial++) {
    const jobs = Array.from({ length: count }, (_, index) => {
      const rate = 0.03 + 0.4 * random();
      const hits = Array.from({ length: 2 * runsASide }, () => random() < rate);
      // People make a change just after a failure, so the first job runs last, and has the error then.
      if (index === 0) hits[runsASide - 1] = true;
      return series(-runsASide + 0.9 - index / 100, hits.map((hit) => (hit ? "F" : "P")).join(""));
    });
    const verdictAfter = (runs) =>
      VERDICT_OF[
        judgeRuns(
          jobs.map((all) => all.slice(0, runsASide + runs)),
          { at: day(0) },
          "error",
        ).answer
      ];
    if (looks.some((runs) => verdictAfter(runs) === "improved")) called++;
  }
  expect(called / trials).toBeLessThan(0.05);
});

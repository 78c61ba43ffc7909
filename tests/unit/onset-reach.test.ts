import fc from "fast-check";
import { expect, test } from "vitest";
import { inventJob, inventRun, withTest } from "@/bench/invented-runs";
import { DAY } from "@/lib/base/time";
import { findStretch, reachOf } from "@/lib/judge/onset/trials";

const run = fc.record({
  day: fc.integer({ min: 1, max: 150 }),
  errorId: fc.constantFrom(null, null, null, "it", "other"),
  pull: fc.constantFrom(null, 1, 1, 2),
});
const runs = fc.uniqueArray(run, { selector: ({ day }) => day, maxLength: 70, size: "max" });

test("the runs beyond an onset's reach that did not have the error change nothing", () => {
  let narrowed = 0;
  fc.assert(
    fc.property(fc.array(runs, { minLength: 1, maxLength: 3 }), (lists) => {
      const jobs = lists.map((own, job) =>
        inventJob(
          `job-${job}`,
          own
            .toSorted((a, b) => a.day - b.day)
            .map(({ day, errorId, pull }) => inventRun(day * DAY + job, { pull, ...withTest(errorId) })),
        ),
      );
      const isHit = ({ errorIds }) => errorIds.includes("it");
      const { from, to } = reachOf(jobs.flatMap((job) => job.runs).filter(isHit), null);
      const near = jobs.map((job) => ({
        ...job,
        runs: job.runs.filter((one) => isHit(one) || (one.at >= from && one.at <= to)),
      }));
      if (to < Infinity) narrowed++;
      expect(findStretch("it", near, null)).toEqual(findStretch("it", jobs, null));
    }),
    { seed: 11 },
  );
  expect(narrowed).toBeGreaterThan(20);
});

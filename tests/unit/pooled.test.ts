import fc from "fast-check";
import { expect, test } from "vitest";
import { weighPooledEvidence } from "@/lib/stats/pooled";
import references from "../fixtures/pooled.json";

const jobOf = ([hitsBefore, runsBefore, hitsAfter, runsAfter]) => ({
  before: { failed: hitsBefore, passed: runsBefore - hitsBefore },
  after: { failed: hitsAfter, passed: runsAfter - hitsAfter },
});

test.each(references)("$jobs matches its reference", ({ jobs, improved, regressed }) => {
  const evidence = weighPooledEvidence(jobs.map(jobOf));
  expect(evidence.improved / improved).toBeCloseTo(1, 5);
  expect(evidence.regressed / regressed).toBeCloseTo(1, 5);
});

// With one hit, which came before, R(θ) = (n0 + n1) / (n0 + n1 θ), whose mean is a logarithm.
test("one hit gives its closed form, however lopsided the sides are", () => {
  const size = fc.integer({ min: 1, max: 200_000 });
  fc.assert(
    fc.property(size, size, (n0, n1) => {
      const expected = ((n0 + n1) / n0 + ((n0 + n1) / n1) * Math.log1p(n1 / n0)) / 2;
      expect(weighPooledEvidence([jobOf([1, n0, 0, n1])]).improved / expected).toBeCloseTo(1, 6);
    }),
    { seed: 1 },
  );
});

test("a narrow peak near zero is not missed, and nothing overflows", () => {
  // The real outage of promote-release. By chance, all but one of its 87 failures fall before less than once in 10^100.
  expect(weighPooledEvidence([jobOf([86, 88, 1, 568])]).improved).toBeGreaterThan(1e90);
  expect(weighPooledEvidence([jobOf([9000, 10_000, 0, 10_000])]).improved).toBe(1e300);
});

test("a clean run never weakens the evidence", () => {
  const side = fc.tuple(fc.nat(15), fc.nat(30)).map(([hits, rest]) => [hits, hits + rest]);
  const job = fc.tuple(side, side).map((sides) => sides.flat());
  fc.assert(
    fc.property(fc.array(job, { minLength: 1, maxLength: 5 }), ([first, ...rest]) => {
      const evidenceWith = (more) => weighPooledEvidence([first.with(3, first[3] + more), ...rest].map(jobOf)).improved;
      expect(evidenceWith(1)).toBeGreaterThanOrEqual(evidenceWith(0) * (1 - 1e-7));
    }),
    { seed: 1 },
  );
});

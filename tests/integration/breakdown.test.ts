import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { breakdownSchema } from "@/lib/contracts/breakdown";
import { HOUR, toIso } from "@/lib/base/time";
import { findJobs } from "@/lib/db/jobs";
import { isCounted } from "@/lib/domain/run/run";
import { loadHistory } from "@/lib/history";
import { counterOf, withTests } from "@/lib/judge/verdict/counts-as";
import { getChangeBreakdown, getComparisonBreakdown } from "@/lib/reports/comparison/breakdown";
import { listChangePoints } from "@/lib/reports/job/shifts";
import { freshDatabase } from "../support/database";
import { hourly, START, storeRuns, setConfig } from "../support/stored-runs";

/** The change merges just before the run of this hour. */
const MERGE = 60;
const breakdown = async (window = {}) =>
  breakdownSchema.parse(await getChangeBreakdown(currentContext(), { id: "fix", job: "ci-e2e", ...window }));
const WHOLE = { from: START, to: START + 1000 * HOUR };
const FLAKY = { status: "flaky", message: "slow registry" };
const trendsOf = (rows) => Object.fromEntries(rows.map(({ title, trend }) => [title, trend]));

beforeEach(async () => {
  await freshDatabase();
  const mergedAt = toIso(START + MERGE * HOUR);
  setConfig({ changes: [{ id: "fix", mergedAt, jobs: ["ci-e2e", "ci-twin"], error: "lease" }] });
});

test("each error and test has its own verdict, with the declared error first", async () => {
  const testsAt = (hour) => {
    const every = (before, after, message) => (hour % (hour < MERGE ? before : after) === 1 ? message : null);
    return {
      renews: every(5, 1, "lease lost"),
      pulls: every(2, 20, "slow registry"),
      boots: hour % 5 ? "no quota" : null,
      joins: every(1, 3, "bad token"),
      drains: every(30, 2, "stuck pod"),
      [hour < MERGE ? "[It] scales [aks]" : "[It] scales [aks, ha]"]: every(3, 1, "too few nodes"),
      ...(hour < MERGE ? { upgrades: every(2, 1, "old version") } : { migrates: every(1, 6, "bad schema") }),
    };
  };
  await storeRuns(hourly("ci-e2e", 120, (hour) => ({ tests: testsAt(hour) })));
  const { errors, tests } = await breakdown(WHOLE);
  expect(errors[0]).toMatchObject({
    title: "lease lost",
    declared: true,
    before: { hit: 12, runs: 60 },
    after: { hit: 0, runs: 60 },
  });
  expect(trendsOf(errors)).toEqual({
    "lease lost": "gone",
    "slow registry": "reduced",
    "no quota": "unchanged",
    "bad token": "new",
    "stuck pod": "increased",
    "too few nodes": "gone",
    "old version": "no-longer-run",
    "bad schema": "new",
  });
  expect(trendsOf(tests)).toEqual({
    renews: "gone",
    pulls: "reduced",
    boots: "unchanged",
    joins: "new",
    drains: "increased",
    "[It] scales [aks, ha]": "gone",
    upgrades: "no-longer-run",
    migrates: "newly-run",
  });
  expect(errors.find(({ trend }) => trend === "no-longer-run").verdict).not.toBe("improved");
});

test.each([
  {
    name: "passed runs that list no tests are no sign that a test stopped",
    after: (hour) => ({
      tests: hour % 25 === 0 ? { other: "no quota" } : {},
      result: hour === 75 ? "failed" : "passed",
    }),
    error: "unclear",
    test: "no-data",
  },
  {
    name: "nor are failed runs that were cut short",
    after: (hour) => ({ tests: hour < 117 ? { other: null, renews: null } : { other: "no quota" } }),
    error: "gone",
    test: "gone",
  },
  {
    name: "a test that no run gets as far as is not fixed",
    after: () => ({ tests: { other: "no quota" } }),
    error: "no-longer-run",
    test: "no-longer-run",
  },
  {
    name: "nor is one whose job now skips every test",
    after: () => ({ reports: [{ path: "junit.xml", passed: 0, failed: 0, skipped: 2, problem: null }] }),
    error: "no-longer-run",
    test: "no-longer-run",
  },
  {
    name: "a test that passed for a while and was then dropped is no longer run, though its error had gone by then",
    after: (hour) => ({ tests: hour < 90 ? { other: null, renews: null } : { other: null } }),
    error: "gone",
    test: "no-longer-run",
  },
])("$name", async ({ after, error, test }) => {
  const before = (hour) => ({ tests: { other: null, renews: hour % 2 ? "lease lost" : null } });
  await storeRuns(hourly("ci-e2e", 120, (hour) => (hour < MERGE ? before(hour) : after(hour))));
  const { errors, tests } = await breakdown(WHOLE);
  expect({ error: trendsOf(errors)["lease lost"], test: trendsOf(tests).renews }).toEqual({ error, test });
});

test("the repo's other jobs, the job's own drift and its durations stand beside the verdict", async () => {
  const job = (name, repo, fails) =>
    hourly(name, 120, (hour) => ({
      repo,
      result: fails(hour) ? "failed" : "passed",
      minutes: fails(hour) ? 5 : hour < MERGE ? 30 : 45,
    }));
  const isFixed = (hour) => hour < MERGE && hour % 2 === 0;
  await storeRuns([
    ...job("ci-e2e", "acme/widget", isFixed),
    ...job("ci-twin", "acme/widget", isFixed),
    ...job("ci-moved-too", "Acme/Widget", isFixed),
    ...job("ci-steady", "acme/widget", (hour) => hour % 5 > 0),
    ...job("ci-elsewhere", "acme/gadget", isFixed),
  ]);
  const { otherJobs, drift, durations } = await breakdown();
  expect(otherJobs).toMatchObject([
    { job: "ci-moved-too", verdict: "improved", before: { passed: 30, failed: 30 }, after: { passed: 60 } },
    { job: "ci-steady", verdict: "not-improved" },
  ]);
  expect(durations).toEqual({ before: { runs: 30, medianSeconds: 1800 }, after: { runs: 60, medianSeconds: 2700 } });
  expect(drift).toMatchObject({ asStrong: 0, decisive: 0 });
  expect(drift.splits).toBeGreaterThan(20);
});

test("a job that swings by itself has splits as strong as a weak change's", async () => {
  await storeRuns(hourly("ci-e2e", 240, (hour) => ({ result: (hour + 8) % 32 < 16 ? "failed" : "passed" })));
  const { drift } = await breakdown();
  expect(drift.decisive).toBeGreaterThan(0);
  expect(drift.asStrong).toBeGreaterThanOrEqual(drift.decisive);
});

test.each([true, false])(
  "a change point has the rate either side and the commits between (stored: %s)",
  async (tidy) => {
    const describe = (hour) => ({
      repo: "acme/widget",
      synthetic: false,
      commit: hour < 30 ? "aaaaaaa" : "bbbbbbb",
      result: hour === 29 ? "aborted" : hour < 30 ? "passed" : "failed",
    });
    await storeRuns(hourly("ci-e2e", 29, describe));
    await storeRuns(hourly("ci-e2e", 50, describe), { tidy });
    expect((await listChangePoints(currentContext(), { job: "ci-e2e", limit: 10 })).items).toMatchObject([
      {
        buildId: "30",
        before: { passed: 29, failed: 0, excluded: { aborted: 1 } },
        after: { passed: 0, failed: 20 },
        commits: { url: "https://github.com/acme/widget/compare/aaaaaaa...bbbbbbb" },
      },
    ]);
  },
);

test("an error's row counts the runs as the judge does when it looks at each", async () => {
  const result = fc.constantFrom(null, null, null, undefined, "no quota", "bad token", FLAKY);
  const run = fc.record({
    results: fc.tuple(result, result, result),
    labels: fc.constantFrom({ os: "linux" }, { os: "linux" }, { os: "windows" }),
    ending: fc.constantFrom({}, {}, {}, { result: "aborted" }, { result: "failed", failureText: "no cluster" }),
  });
  const drawn = fc.sample(run, { seed: 1, numRuns: 2 * MERGE });
  await storeRuns(
    hourly("ci-e2e", drawn.length, (hour) => {
      const { results, labels, ending } = drawn[hour];
      // Only one leg can have the error "no quota".
      const listed = results.map((one) => (one === "no quota" && labels.os === "windows" ? null : one));
      const tests = listed.flatMap((one, index) => (one === undefined ? [] : [[`test ${"abc"[index]}`, one]]));
      return { labels, ...ending, tests: ending.failureText ? {} : Object.fromEntries(tests) };
    }),
  );
  const jobs = await findJobs();
  const { runs } = (await loadHistory(currentContext(), jobs, { from: 0 })).ofJob(jobs[0]);
  const { errors } = await getComparisonBreakdown(currentContext(), {
    job: "ci-e2e",
    at: START + MERGE * HOUR,
    ...WHOLE,
  });
  expect(errors).toHaveLength(4);
  const counted = runs.filter(isCounted);
  for (const { id, before, after } of errors) {
    const countsAs = counterOf(withTests({ errorIds: [id], failures: [] }, counted), counted);
    const [earlier, later] = [false, true].map((isAfter) => {
      const kinds = counted.filter(({ at }) => at >= START + MERGE * HOUR === isAfter).map(countsAs);
      return {
        hit: kinds.filter((kind) => kind === "hit").length,
        runs: kinds.filter((kind) => kind !== "unreached").length,
      };
    });
    expect({ before, after }).toEqual({ before: earlier, after: later });
  }
});

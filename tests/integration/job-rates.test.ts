import { beforeEach, describe, expect, test } from "vitest";
import { DAY, HOUR, toIso } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { getJobBadge } from "@/lib/reports/board/badges";
import { getJob, listJobs, requireJob } from "@/lib/reports/job/jobs";
import { getJobSignals } from "@/lib/reports/rates/signals";
import { jobInWords } from "@/lib/render/words/job-words";
import { freshDatabase } from "../support/database";
import { hourly, runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const contextAt = (now) => ({ config: loadConfig(), now });
const at = (hour) => toIso(START + hour * HOUR);
const resultOf = (hasFailed) => ({ result: hasFailed ? "failed" : "passed" });

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

describe("an outage that failed hours 10 to 19", () => {
  const outage = { from: at(9), to: at(19), text: "No quota", jobs: ["ci-a"] };
  const context = () => contextAt(START + 60 * HOUR);
  beforeEach(() =>
    storeRuns([
      ...hourly("ci-a", 60, (hour) => resultOf(hour >= 10 && hour < 20)),
      ...hourly("ci-b", 60, (hour) => resultOf(hour >= 10 && hour < 15)),
    ]),
  );

  test("counts until it is declared", async () => {
    const { items } = await listJobs(context(), { limit: 10 });
    expect(items[0]).toMatchObject({ name: "ci-a", window: { passed: 50, failed: 10 }, outages: [] });
  });

  test("then leaves the rate, rank and badge of the jobs that it names, and is listed", async () => {
    setConfig({ outages: [outage, { ...outage, text: "Declared twice" }] });
    const { items } = await listJobs(context(), { limit: 10 });
    expect(items).toMatchObject([
      { name: "ci-b", window: { passed: 55, failed: 5 }, outages: [] },
      { name: "ci-a", window: { passed: 49, failed: 0 }, reliable: true },
    ]);
    expect(items[1].outages).toEqual([{ from: at(9), to: at(19), text: "No quota", passed: 1, failed: 10 }]);
    expect(jobInWords(items[1], 0.9).summary).toContain("Not counted: 11 runs in a declared outage.");
    expect((await getJobBadge(context(), { job: "ci-a" })).message).toBe("100% (49 of 49)");
    const part = await getJob(context(), { job: "ci-a", from: START + 15 * HOUR, to: START + 24 * HOUR });
    expect(part).toMatchObject({ window: { passed: 5, failed: 0 }, outages: [{ passed: 0, failed: 5 }] });
  });
});

test.each([
  { name: "is reliable by its steady history", runs: 60, fails: () => false, reliable: true, steady: 60 },
  { name: "is not while that is short", runs: 25, fails: () => false, reliable: false, steady: 25 },
  { name: "is not if it was mended only lately", runs: 60, fails: (run) => run < 40, reliable: false, steady: 20 },
  {
    name: "is not if this month misses the target",
    runs: 150,
    fails: (run) => run === 140 || run === 145,
    reliable: false,
  },
])("a job that runs every other day $name", async ({ runs, fails, reliable, steady }) => {
  await storeRuns(hourly("ci-slow", runs, (run) => ({ at: START + run * 2 * DAY, ...resultOf(fails(run)) })));
  const job = await getJob(contextAt(START + runs * 2 * DAY), { job: "ci-slow" });
  expect([job.reliable, job.steady?.passed, job.pulls]).toEqual([reliable, steady, null]);
});

describe("a presubmit", () => {
  const onPull = (hour, pull, head, error, rest = {}) =>
    runAt("pull-e2e", hour, { repo: "acme/widget", pull, head, tests: { boots: error }, ...rest });
  const context = () => contextAt(START + 100 * HOUR);
  async function readiness() {
    const [stored, job] = [await requireJob(context(), "pull-e2e"), await getJob(context(), { job: "pull-e2e" })];
    return (await getJobSignals(context(), stored, job, {})).readiness;
  }

  test("counts each revision's first result, and the runs that its failure led to", async () => {
    await storeRuns([
      onPull(0, 1, "a", "no quota"),
      onPull(1, 1, "a", "no quota"),
      onPull(2, 1, "a", null),
      onPull(3, 1, "a", null),
      onPull(4, 2, "b", null, { result: "aborted" }),
      onPull(5, 2, "b", "bad import"),
      onPull(6, 2, "c", null),
      onPull(7, 3, "d", "no quota"),
      onPull(8, null, null, null, { type: "presubmit", batch: [2, 3] }),
    ]);
    const { pulls } = await getJob(context(), { job: "pull-e2e" });
    expect(pulls).toEqual({ count: 3, firstAttempts: { passed: 1, failed: 3 }, retests: 2 });
    const later = await getJob(context(), { job: "pull-e2e", from: START + HOUR });
    expect(later.pulls.firstAttempts).toEqual({ passed: 1, failed: 2 });
    expect(await readiness()).toMatchObject({
      answer: "no",
      cured: 1,
      errors: [
        { title: "no quota", failed: 2, pulls: 2, cured: 1 },
        { title: "bad import", failed: 1, pulls: 1, cured: 0 },
      ],
    });
  });

  test.each([
    { error: "no quota", rest: {}, reason: /98%\. But it is failing now\.$/ },
    { error: null, rest: { result: "error" }, reason: /100%\. But its latest runs have no result\.$/ },
  ])("cannot become required while it would block every PR ($error)", async ({ error, rest, reason }) => {
    await storeRuns(
      Array.from({ length: 205 }, (_, run) =>
        run < 200 ? onPull(run / 4, run + 1, "a", null) : onPull(run / 4, run + 1, "a", error, rest),
      ),
    );
    expect(await readiness()).toMatchObject({ answer: "not-yet", reason: expect.stringMatching(reason) });
  });

  // With no failure, Wilson's lower bound is n / (n + 3.84), which reaches 90% at 35.
  test.each([
    { runs: 30, answer: "not-yet", reason: /^30 of 30 first attempts passed, or 100%. 5 more passes in a row/ },
    { runs: 35, answer: "yes", reason: /reaches the target of 90%/ },
  ])("with $runs passes over two months is a $answer", async ({ runs, answer, reason }) => {
    await storeRuns(Array.from({ length: runs }, (_, run) => onPull(48 * run, run + 1, `head${run}`, null)));
    expect(await readiness()).toMatchObject({ answer, reason: expect.stringMatching(reason), isLonger: true });
  });
});

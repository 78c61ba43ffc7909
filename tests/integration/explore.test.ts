import { beforeAll, describe, expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { labelsOf } from "@/lib/domain/run/labels";
import { MINUTE } from "@/lib/base/time";
import { listDurations } from "@/lib/reports/job/durations";
import { getPattern } from "@/lib/reports/failure/pattern";
import { getRunDetail } from "@/lib/reports/job/run-detail";
import { search } from "@/lib/reports/failure/search";
import { getVariants, listVariantRuns } from "@/lib/reports/job/variants";
import { freshDatabase } from "../support/database";
import { hourly, runAt, storeRuns, setConfig } from "../support/stored-runs";

async function given(runs, config = {}) {
  await freshDatabase();
  setConfig(config);
  await storeRuns(runs);
}

describe("is it a pattern?", () => {
  const TESTS = [{ boots: "no quota", scales: "lease lost" }, { boots: "no quota" }, { boots: "bad token" }];
  const runs = [...TESTS, { drains: "stuck pod" }, { boots: null }, { boots: null }];
  beforeAll(() => given(hourly("ci/e2e", runs.length, (hour) => ({ tests: runs[hour] }))));
  const pattern = (...hours) => getPattern(currentContext(), { run: hours.map((hour) => `ci/e2e/${hour}`) });

  test.each([
    [[0, 1], "A pattern: both runs share 1 error and 1 failed test."],
    [[0, 1, 2], "Partly: 2 of the 3 runs share an error, but none is in all of them."],
    [[1, 2], "Perhaps: both runs share 1 failed test, but with different errors."],
    [[2, 3], "No pattern: no two of these runs share an error."],
    [[4, 5], "Nothing to compare: these runs record no failed test, and no log says why."],
  ])("runs %j: %s", async (hours, summary) => expect((await pattern(...hours)).summary).toBe(summary));

  test("what is shared comes first, with the runs oldest first", async () => {
    expect((await pattern(1, 0)).errors).toMatchObject([
      { title: "no quota", inRuns: [true, true] },
      { title: "lease lost", inRuns: [true, false] },
    ]);
    await expect(pattern(0, 99)).rejects.toMatchObject({ code: "not-found" });
  });
});

describe("variants", () => {
  const ofOs = (os) =>
    hourly(`ci-${os}`, 40, (hour) => ({
      labels: labelsOf([["suite", hour % 2 ? "unit" : hour % 4 ? "ha,misc" : "misc, ha"]]),
      tests: { "upgrades from old": os === "windows" && hour % 2 ? "it broke" : null, "upgrades from new": null },
    }));
  const variants = [{ job: "^ci-(?<os>\\w+)$" }, { test: "from (?<from>\\w+)" }];
  const aborted = runAt("ci-linux", 40, { result: "aborted" });
  beforeAll(() => given([...["linux", "mac", "windows"].flatMap(ofOs), aborted], { variants }));
  const inWords = ({ value, passed, failed, standsApart }) => `${value} ${passed}:${failed} ${standsApart}`;

  test("each label has a rate for each value, and the bad value stands apart", async () => {
    const { labels } = await getVariants(currentContext(), {});
    expect(labels.map(({ label, unit, values }) => [label, unit, ...values.map(inWords)])).toEqual([
      ["from", "test results", "old 100:20 worse", "new 120:0 null"],
      ["os", "runs", "windows 20:20 worse", "linux 40:0 null", "mac 40:0 null"],
      ["suite", "runs", "unit 40:20 worse", "ha,misc 60:0 null"],
    ]);
  });

  test.each([
    { columns: "suite", unit: "runs", cell: { row: "windows", column: "unit", passed: 0, failed: 20 } },
    { columns: "from", unit: "test results", cell: { row: "windows", column: "old", passed: 20, failed: 20 } },
  ])("os by $columns is a matrix of $unit", async ({ columns, unit, cell }) => {
    const { matrix } = await getVariants(currentContext(), { rows: "os", columns });
    expect(matrix).toMatchObject({ unit, cells: { length: 6 } });
    expect(matrix.cells.filter(({ failed }) => failed > 0)).toMatchObject([cell]);
  });

  test("a glob narrows the jobs, and an unknown label is refused", async () => {
    const { labels } = await getVariants(currentContext(), { job: "*-{mac,linux}" });
    expect(labels[1].values.map(inWords)).toEqual(["linux 40:0 null", "mac 40:0 null"]);
    await expect(getVariants(currentContext(), { rows: "arch" })).rejects.toThrow("There are from, os, suite.");
  });

  test.each([
    { label: ["os=mac", "suite=misc,ha"], runs: 20 },
    { label: ["os=mac", "from=old"], runs: 40 },
    { label: ["os=beos"], runs: 0 },
  ])("$label leads to $runs runs", async ({ label, runs }) => {
    expect((await listVariantRuns(currentContext(), { label, limit: 100 })).items).toHaveLength(runs);
  });
});

describe("search", () => {
  const message = "lease lost\nheld by Node_7 at 100% load";
  beforeAll(() =>
    given([
      runAt("ci-e2e", 5001, {
        tests: { "Boots Quickly": message, "Étend le pool": "Échec du quota", drains: "pod web-x7k2p is lost" },
      }),
      runAt("pull-widget", 5002, { repo: "acme/widget", pull: 42, head: "a" }),
      runAt("pull-gadget", 5003, { repo: "acme/gadget", pull: 42, head: "b" }),
    ]),
  );

  test.each([
    ["LEASE lost", ["lease lost"]],
    ["node_7 at 100%", ["lease lost"]],
    ["lease lost\n  held by Node_7", ["lease lost"]],
    ["pod web-bq4zn is lost", ["pod web-* is lost"]],
    ["Échec", ["Échec du quota"]],
    ["le_se", []],
    ["'; --", []],
    ["\0", []],
    ["boots q", ["Boots Quickly"]],
    ["PULL-W", ["pull-widget"]],
    ["5001", ["5001"]],
    ["#42", ["5003", "5002"]],
    ["acme/widget#42", ["5002"]],
    ["https://github.com/acme/gadget/pull/42/files", ["5003"]],
    ["99999999999999999999", []],
    ["https://prow.k8s.io/view/gs/ci/logs/ci-e2e/5001", ["/jobs/ci-e2e/runs/5001"]],
    ["https://prow.k8s.io/job-history/gs/ci/logs/ci-e2e", ["/jobs/ci-e2e"]],
  ])("%j finds %j", async (q, expected) => {
    const { page, jobs, errors, tests, runs } = await search(currentContext(), { q });
    const titles = [...errors, ...tests].map(({ title }) => title);
    expect([page ?? [], jobs, titles, runs.map(({ buildId }) => buildId)].flat()).toEqual(expected);
  });
});

describe("slow runs", () => {
  const timed = (minutes, seconds = 600) => ({ minutes, tests: { boots: { seconds: 60 }, scales: { seconds } } });
  beforeAll(() =>
    given([
      ...hourly("ci-e2e", 12, (hour) => (hour === 3 || hour === 11 ? timed(50, 1800) : timed(30))),
      runAt("ci-e2e", 12, { ...timed(32), timeoutSeconds: 7200 }),
      runAt("ci-e2e", 13, { result: null }),
      runAt("ci-e2e", 14, { result: null, at: Date.now() - 90 * MINUTE }),
    ]),
  );

  test("a run is judged against the passes before it, also while it runs, and a lost one is not", async () => {
    const { items } = await listDurations(currentContext(), { job: "ci-e2e", from: 0, limit: 100 });
    expect(items.filter(({ outlier }) => outlier)).toMatchObject([
      { buildId: "14", outcome: "running", summary: "1 h 30 min: longer than all 13 recent passes (median 30 min)" },
      { buildId: "11", summary: "50 min: longer than 10 of 11 recent passes (median 30 min)" },
    ]);
    expect(items[1]).toMatchObject({ buildId: "12", seconds: 1920, timeoutSeconds: 7200 });
  });

  test("a slow run names the tests that took the extra time", async () => {
    expect((await getRunDetail(currentContext(), { job: "ci-e2e", buildId: "11" })).duration).toMatchObject({
      outlier: true,
      slowTests: [{ name: "scales", seconds: 1800, medianSeconds: 600 }],
    });
  });
});

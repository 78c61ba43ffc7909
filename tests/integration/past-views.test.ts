import { beforeEach, expect, test } from "vitest";
import { HOUR, toIso } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { hrefAsOf } from "@/lib/contracts/as-of";
import { jobRangeAsOf } from "@/lib/reports/job/as-of";
import { getJobView } from "@/lib/reports/job/job-view";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { hourly, runAt, START, storeRuns } from "../support/stored-runs";

const timeAt = (hour) => toIso(START + hour * HOUR);
const jobAt = async (hour) =>
  getJobView(
    currentContext(),
    await jobRangeAsOf(currentContext(), { job: "ci-e2e", asOf: START + hour * HOUR, limit: 100 }),
  );

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("a job's page tells only of the runs that were known by then", async () => {
  await storeRuns([0, 1, 20, 21].map((day) => runAt("ci-e2e", day * 24, { tests: { boots: "no quota" } })));
  const { job, errors } = await jobAt(30);
  expect(job).toMatchObject({ runs: 2, newestAt: timeAt(24), stale: false });
  expect(errors.items).toMatchObject([{ trend: { days: [...Array(28).fill(0), 1, 1] } }]);
});

test("a shift is found and counted in the runs that were known by then", async () => {
  await storeRuns(hourly("ci-e2e", 90, (hour) => ({ tests: { boots: hour < 30 ? null : "no quota" } })));
  const shiftsAt = async (hour) => [
    (await jobAt(hour)).changePoints,
    (await getJson(`/digest?asOf=${timeAt(hour)}`)).shifts,
    (await getJson(`/digest?asOf=${timeAt(hour)}&to=${timeAt(89)}`)).shifts,
  ];
  expect(await shiftsAt(30.9)).toEqual([[], [], []]);
  expect(await shiftsAt(39.9)).toMatchObject(Array(3).fill([{ at: timeAt(30), after: { passed: 0, failed: 10 } }]));
  expect(await getJson(`/digest?asOf=${timeAt(39.9)}&to=${timeAt(89)}`)).toMatchObject({ passed: 30, failed: 10 });
  expect((await getJson(`/jobs/ci-e2e?asOf=${timeAt(39.9)}`)).recent).toHaveLength(30);
});

test("an error's jobs are those that had had it by then", async () => {
  const runsOf = (job, hitAt) => hourly(job, 4, (hour) => ({ tests: { boots: hour === hitAt ? "no quota" : null } }));
  await storeRuns([...runsOf("ci-e2e", 0), ...runsOf("ci-later", 3)]);
  const [{ id }] = (await getJson("/errors")).items;
  const jobsAt = async (hour) =>
    (await getJson(`/errors/${id}?asOf=${timeAt(hour)}`)).byJob.map(({ job }) => job).sort();
  expect([await jobsAt(2), await jobsAt(5)]).toEqual([["ci-e2e"], ["ci-e2e", "ci-later"]]);
});

test("a link to one job of a change outlives that job's name", async () => {
  await storeRuns(hourly("ci-new", 4, () => ({ tests: { boots: null } })));
  setConfig({ aliases: { "ci-old": "ci-new" }, changes: [{ id: "fix", jobs: ["ci-old"], mergedAt: timeAt(2) }] });
  expect((await getJson("/changes/fix/runs?job=ci-old")).items).toHaveLength(4);
});

test("the list of errors has each job's last 30 days by then, as today's has", async () => {
  await storeRuns([
    runAt("ci-old", 0, { tests: { boots: "no quota" } }),
    runAt("ci-e2e", 24 * 50, { tests: { boots: "lease lost" } }),
  ]);
  const titlesAt = async (query) => (await getJson(`/errors${query}`)).items.map(({ title }) => title).sort();
  expect([await titlesAt(""), await titlesAt(`?asOf=${timeAt(24 * 90)}`)]).toEqual(
    Array(2).fill(["lease lost", "no quota"]),
  );
  expect(await titlesAt(`?asOf=${timeAt(24 * 40)}`)).toEqual(["no quota"]);
});

test("a run that was still going counts nowhere, though later ones had finished", async () => {
  const failing = { tests: { boots: "no quota" } };
  await storeRuns([
    ...hourly("ci-e2e", 50, (hour) => ({ ...(hour >= 30 && failing), minutes: hour === 35 ? 600 : 30 })),
    ...hourly("ci-slow", 3, (hour) => (hour === 1 ? { ...failing, minutes: 6000 } : { tests: { boots: null } })),
  ]);
  const { job, changePoints, errors } = await jobAt(39.9);
  expect(job).toMatchObject({ runs: 39, newestAt: timeAt(39) });
  expect(changePoints).toMatchObject([{ after: { passed: 0, failed: 9 } }]);
  const { byJob } = await getJson(`/errors/${errors.items[0].id}?asOf=${timeAt(39.9)}`);
  expect(byJob).toMatchObject([{ job: "ci-e2e", hit: 9, runs: 39 }]);
});

test("tests, variants and runs show at a past moment what they showed then", async () => {
  setConfig({ variants: [{ job: "ci-(?<os>linux|windows)" }] });
  const run = (job, hour, boots, minutes = 30) => runAt(job, hour, { tests: { boots }, minutes });
  await storeRuns([0, 1, 2, 4, 5].map((hour) => run("ci-linux", hour, hour > 0 ? "no quota" : null)));
  await storeRuns([run("ci-windows", 0, null)]);
  const [{ id }] = (await getJson("/tests")).items;
  const paths = ["/tests?", `/tests/${id}?`, `/tests/${id}?recent=all&`, `/tests/${id}/runs?`, "/variants?"];
  paths.push("/variants/runs?label=os=linux&", ...[2, 5].map((build) => `/jobs/ci-linux/runs/${build}?`));
  const answers = (query) => Promise.all(paths.map((path) => getJson(path + query)));
  const then = await answers("");
  expect(then[1]).toMatchObject({ kind: "broken-in-job", failed: 4, brokenSince: { buildId: "1" } });

  await storeRuns([run("ci-linux", 3, null, 600), run("ci-linux", 7, "no quota"), run("ci-linux", 24 * 90, null)]);
  expect(await answers(`asOf=${timeAt(6)}`)).toEqual(then);
  expect(await getJson(`/tests/${id}?recent=live&asOf=${timeAt(6)}`)).toEqual(then[2]);
  expect((await callApi(`/jobs/ci-linux/runs/3?asOf=${timeAt(6)}`)).status).toBe(404);
});

test("a test that passed after a run that was still going is not broken", async () => {
  await storeRuns(
    hourly("ci-e2e", 6, (hour) => ({ tests: { boots: hour < 4 ? "no quota" : null }, minutes: hour === 3 ? 600 : 30 })),
  );
  expect((await getJson(`/tests?asOf=${timeAt(6)}`)).items).toMatchObject([
    { kind: "recovered", failed: 3, passed: 2 },
  ]);
});

test("a run with no result was running soon after its start, and lost a day later", async () => {
  await storeRuns([runAt("ci-e2e", 0, { branch: "main" }), runAt("ci-e2e", 1, { branch: "main", result: null })]);
  const at = (path, hour) => getJson(`${path}?asOf=${timeAt(hour)}`);
  expect(await at("/jobs/ci-e2e/runs/1", 1.5)).toMatchObject({ outcome: "running", seconds: 1800 });
  expect((await at("/jobs/ci-e2e", 1.5)).window.excluded).toMatchObject({ running: 1, lost: 0 });
  expect((await at("/branches/main", 1.5)).jobs[0].latest.outcome).not.toBe("lost");
  expect(await at("/jobs/ci-e2e/runs/1", 25)).toMatchObject({ outcome: "lost" });
});

test("Markdown states its moment, and each of its links keeps it", async () => {
  setConfig({ publicUrl: "https://ci.example" });
  await storeRuns(hourly("ci-e2e", 6, () => ({ branch: "main", tests: { boots: "no quota" } })));
  const [[error], [boots]] = [(await getJson("/errors")).items, (await getJson("/tests")).items];
  const paths = ["/tests", `/tests/${boots.id}`, "/errors", `/errors/${error.id}`, "/board", "/branches/main"];
  for (const path of [...paths, "/digest", "/jobs/ci-e2e/runs/1"]) {
    const text = await (await callApi(`${path}?format=markdown&asOf=${timeAt(4)}`)).text();
    expect(text, path).toContain("\n\nAs it stood on 1 Mar 2026, 04:00 UTC.\n");
    const links = text.match(/(?<=\()https:\/\/ci.example[^)]*/g);
    expect(new Set(links.map((link) => new URL(link).searchParams.getAll("asOf").join())), path).toEqual(
      new Set([timeAt(4)]),
    );
    expect(await (await callApi(`${path}?format=markdown`)).text()).not.toContain("As it stood");
  }
});

test("the files of a past job and run keep to their page's moment", async () => {
  await storeRuns(hourly("ci-e2e", 3, (hour) => ({ minutes: hour === 1 ? 600 : 30 })));
  const fileAt = (path) => callApi(hrefAsOf(`/api/v1${path}?format=csv`, timeAt(3)).slice("/api/v1".length));
  expect((await (await fileAt("/jobs/ci-e2e/runs")).text()).match(/(?<=^"?ci-e2e"?,\D*)\d/gm)).toEqual(["2", "0"]);
  expect((await fileAt("/jobs/ci-e2e/runs/1")).status).toBe(404);
});

test("an error that had not shown yet names what to leave out", async () => {
  await storeRuns([runAt("ci-e2e", 5, { tests: { boots: "no quota" } })]);
  const [{ id }] = (await getJson("/errors")).items;
  const refusal = async (query) => (await callApi(`/errors/${id}?asOf=${timeAt(1)}${query}`)).text();
  expect(await refusal("")).toContain("Leave out asOf.");
  expect(await refusal("&job=ci-e2e")).toContain("Leave out job and asOf.");
});

test("variants as Markdown have each value's counts and rate, and each pair's", async () => {
  setConfig({ variants: [{ job: "ci-(?<os>linux|windows)-(?<cpu>arm|x86)" }] });
  const jobs = ["ci-linux-arm", "ci-linux-x86", "ci-windows-arm", "ci-windows-x86"];
  await storeRuns(jobs.map((job, index) => runAt(job, 0, { tests: { boots: index ? null : "no quota" } })));
  const text = await (await callApi("/variants?format=markdown")).text();
  expect(text).toContain("| linux | 1 of 2 | 50% | 9–91% |");
  expect(text).toContain("| arm, linux | 0 of 1 | 0% | 0–79% |");
});

test("a test is flaky only by the passes that were known by then", async () => {
  const onPull = (hour, pull, commit, fails, more = {}) =>
    runAt("pull-e2e", hour, {
      pull,
      commit,
      head: `head of ${pull}`,
      tests: { boots: fails ? "no quota" : null },
      ...more,
    });
  await storeRuns([
    onPull(0, 1, "a", true),
    onPull(1, 2, "a", false),
    onPull(3, 1, "b", false, { minutes: 180 }),
    onPull(4, 3, "b", false),
    onPull(8, 1, "a", false),
  ]);
  const [{ id }] = (await getJson("/tests")).items;
  async function kindsAt(hour) {
    const [one, { items }] = [
      await getJson(`/tests/${id}?asOf=${timeAt(hour)}`),
      await getJson(`/tests?asOf=${timeAt(hour)}`),
    ];
    expect(items).toMatchObject([{ kind: one.kind }]);
    return [one.kind, one.evidence];
  }
  expect([await kindsAt(2), await kindsAt(5), await kindsAt(7), await kindsAt(9)]).toEqual([
    ["rare", null],
    ["rare", null],
    ["flaky", "same-head"],
    ["flaky", "same-revision"],
  ]);
});

test.each([
  { name: "three of four tests", failing: 3, all: 4, marks: "F.", commits: "ab" },
  { name: "ten of fifty tests that pass on the same code", failing: 10, all: 50, marks: ".F.", commits: "abb" },
])("a run in which $name failed has collapsed only once they have passed", async ({ failing, all, marks, commits }) => {
  const testsOf = (mark) =>
    Array.from({ length: all }, (_, index) => [`test ${index}`, mark === "F" && index < failing ? "no quota" : null]);
  await storeRuns(
    hourly("ci-e2e", marks.length, (hour) => ({
      commit: commits[hour],
      tests: Object.fromEntries(testsOf(marks[hour])),
    })),
  );
  const collapsedAt = async (hour) => (await getJson(`/tests?asOf=${timeAt(hour)}`)).items.map((one) => one.collapsed);
  const last = marks.length - 1;
  expect(await collapsedAt(last + 0.25)).toEqual(Array(failing).fill(0));
  expect(await collapsedAt(last + 0.75)).toEqual(Array(failing).fill(1));
});

import { beforeEach, expect, test } from "vitest";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, storeRuns } from "../support/stored-runs";

/** A run a day: `p` passes, and `f` fails with an error that is named after the job. */
const daily = (job, results, more = {}) =>
  [...results].map((result, day) =>
    runAt(job, 24 * day, { tests: { boots: result === "f" ? `the ${job} disk is full` : null }, ...more }),
  );

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("an error that the board calls new is new in the week, though its job is too", async () => {
  await storeRuns([...daily("young", "pppf"), ...daily("broken", "ffff")]);
  for (const path of ["/board", "/digest"])
    expect((await getJson(path)).newErrors).toMatchObject([{ title: "the young disk is full" }]);
});

test("a fortnight has the recoveries of its first week", async () => {
  await storeRuns(daily("ci", `ppppfff${"p".repeat(11)}`));
  expect((await getJson("/digest?days=14")).news).toMatchObject([{ title: "ci recovered" }]);
  expect((await getJson("/digest")).news).toEqual([]);
});

test("a shift names its branch, since the job's other branches may not have it", async () => {
  const onRelease = daily("ci", `${"p".repeat(20)}fffff`, { branch: "release-1" });
  await storeRuns([
    ...daily("ci", "p".repeat(25), { branch: "main" }),
    ...onRelease.map((run) => ({ ...run, buildId: `r${run.buildId}`, type: "postsubmit" })),
  ]);
  expect(await (await callApi("/digest?format=markdown")).text()).toMatch(
    / on release-1 went from 100% \(20 of 20\) to 0%/,
  );
});

test("a job that recovered twice is told once, by its latest recovery, and not if it is failing again", async () => {
  await storeRuns([...daily("twice", "pffpffpp"), ...daily("again", "pffppppf")]);
  expect((await getJson("/digest")).news).toMatchObject([
    { title: "again is failing" },
    { title: "twice recovered", detail: expect.stringMatching(/^It passed on 7 Mar/) },
  ]);
});

test("a recovery is doubted only for the tests that its own branch dropped", async () => {
  const onBranch = (branch, testsAfter) =>
    [..."ppppffpppp"].map((result, day) =>
      runAt("ci", 24 * day, {
        ...{ branch, buildId: `${branch}-${day}`, type: "postsubmit" },
        tests: day < 6 ? { boots: null, drains: result === "f" ? "it hangs" : null } : testsAfter,
      }),
    );
  await storeRuns([...onBranch("main", { boots: null, drains: null }), ...onBranch("release-1", { boots: null })]);
  expect((await getJson("/digest")).news).toMatchObject([
    { title: "ci on main recovered", detail: expect.not.stringContaining("stopped") },
    { title: "ci on release-1 recovered", detail: expect.stringContaining("But 1 failing test has stopped running.") },
  ]);
});

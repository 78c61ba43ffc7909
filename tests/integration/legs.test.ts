import { beforeAll, expect, test } from "vitest";
import { getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { hourly, runAt, storeRuns } from "../support/stored-runs";

const MAIN = { repo: "acme/widget", branch: "main" };
const BROKEN = { tests: { boots: "the disk is full" } };

/** In its last two hours, two of the matrix's legs fail, and one has no result. */
beforeAll(async () => {
  await freshDatabase();
  setConfig({ groups: [{ name: "gate", jobs: ["matrix"], blocking: true }] });
  const endings = { linux: BROKEN, bsd: {}, mac: { result: "error" }, windows: BROKEN };
  const legs = Object.entries(endings).flatMap(([os, ending]) =>
    Array.from({ length: 50 }, (_, hour) =>
      runAt("matrix", hour, {
        ...{ ...MAIN, buildId: `${hour}-${os}`, labels: { os } },
        minutes: os === "windows" ? 40 : os === "bsd" && hour === 45 ? 30 : 10,
        ...(hour >= 48 && ending),
      }),
    ),
  );
  await storeRuns([...legs, ...hourly("lint", 50, () => MAIN)]);
});

test("a matrix is one job, on the board and on its branch", async () => {
  expect((await getJson("/board")).summary).toBe("The one blocking job is failing.");
  expect((await getJson("/branches/main")).summary).toBe(
    "The one blocking job on main is failing. 1 of 2 jobs on main is failing. 1 error is open.",
  );
});

test("a run is slow only beside the passes of its own leg", async () => {
  const slow = { summary: "30 min: longer than all 30 recent passes (median 10 min)", outlier: true };
  for (const limit of [25, 1000]) {
    const { items } = await getJson(`/jobs/matrix/durations?limit=${limit}`);
    expect(items.filter(({ outlier }) => outlier)).toMatchObject([{ buildId: "45-bsd", ...slow }]);
  }
  expect((await getJson("/jobs/matrix/runs/45-bsd")).duration).toMatchObject(slow);
  expect((await getJson("/jobs/matrix/runs/45-windows")).duration).toMatchObject({
    outlier: false,
    medianSeconds: 2400,
  });
});

test("a run's page and the list agree on a leg that has never passed", async () => {
  const leg = (os, hour, rest) => runAt("ported", hour, { ...MAIN, buildId: `${hour}-${os}`, labels: { os }, ...rest });
  const hours = Array.from({ length: 12 }, (_, hour) => hour);
  await storeRuns(
    hours.flatMap((hour) => [leg("linux", hour, { minutes: 10 }), leg("windows", hour, { minutes: 40, ...BROKEN })]),
  );
  expect((await getJson("/jobs/ported/durations")).items.filter(({ outlier }) => outlier)).toEqual([]);
  expect((await getJson("/jobs/ported/runs/11-windows")).duration).toMatchObject({ outlier: false });
});

test("a version under test makes no leg, though it stays the same on another branch", async () => {
  await storeRuns(
    Array.from({ length: 24 }, (_, hour) =>
      runAt("nightly", hour, {
        ...{ ...MAIN, buildId: `${hour}`, minutes: hour === 22 ? 40 : 10 },
        ...(hour % 2 ? { branch: "release-1.0", labels: { version: "1.0" } } : { labels: { version: `2.${hour}` } }),
      }),
    ),
  );
  const { items } = await getJson("/jobs/nightly/durations");
  expect(items.filter(({ outlier }) => outlier)).toMatchObject([{ buildId: "22" }]);
  expect((await getJson("/jobs/nightly/runs/22")).duration).toMatchObject({ outlier: true });
});

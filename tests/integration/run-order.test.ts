import { beforeEach, expect, test } from "vitest";
import { saveRuns } from "@/ingest/store/save-runs";
import { CaseCatalogue } from "@/ingest/store/test-cases";
import { DAY, HOUR } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { writeTransaction } from "@/lib/db/client";
import { findJobs } from "@/lib/db/jobs";
import { findNewestRuns, findRuns } from "@/lib/db/runs";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const buildIds = (runs) => runs.map(({ buildId }) => buildId);

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("runs with equal starts have one order in every list, cursor and neighbour", async () => {
  const order = ["9", "B", "a", "10", "11", "100"];
  await storeRuns(order.toSorted().map((buildId) => runAt("ci", 0, { buildId, failureText: "no quota" })));
  const paged = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await getJson(`/jobs/ci/runs?limit=1${cursor && `&cursor=${cursor}`}`);
    paged.unshift(...page.items);
    cursor = page.nextCursor;
  }
  expect(buildIds(paged)).toEqual(order);
  expect(buildIds((await getJson("/jobs/ci")).recent)).toEqual(order);
  expect(buildIds((await getJson("/jobs/ci/grid?runs=3")).runs)).toEqual(order.slice(3));
  const [error] = (await getJson("/errors")).items;
  expect(buildIds((await getJson(`/errors/${error.id}/runs`)).items)).toEqual(order.toReversed());
  for (const [index, buildId] of order.entries()) {
    const neighbours = { previous: order[index - 1] ?? null, next: order[index + 1] ?? null };
    expect(await getJson(`/jobs/ci/runs/${buildId}`)).toMatchObject(neighbours);
  }
});

test("the caller's time alone decides whether a run is running or lost", async () => {
  await storeRuns([runAt("ci", 0, { result: null })]);
  const [job] = await findJobs();
  for (const [age, outcome] of [
    [2 * DAY, "lost"],
    [HOUR, "running"],
    [DAY, "lost"],
  ]) {
    const clock = { now: START + age };
    expect(await findRuns(clock, job.id)).toMatchObject([{ outcome }]);
    expect(await findNewestRuns(clock, { outcome }, 5)).toMatchObject([{ outcome }]);
  }
});

test("a run is stamped when it gets its result, and keeps the stamp when it is read again", async () => {
  const storedAt = async () => (await findRuns({ now: START }, (await findJobs())[0].id))[0].storedAt;
  await storeRuns([runAt("ci", 0, { result: null })]);
  const before = Date.now();
  await storeRuns([runAt("ci", 0)]);
  const stamp = await storedAt();
  expect(stamp).toBeGreaterThanOrEqual(before);
  expect(stamp).toBeLessThanOrEqual(Date.now());
  await storeRuns([runAt("ci", 0, { tests: { boots: null } })]);
  expect(await storedAt()).toBe(stamp);
});

test("runs that share a new test are stored in one transaction", async () => {
  const records = [0, 1].map((hour) => runAt("ci", hour, { tests: { boots: null } }));
  const results = await writeTransaction((db) => saveRuns(db, records, loadConfig(), new CaseCatalogue()));
  expect([...results.values()]).toEqual(["added", "added"]);
  expect((await getJson("/jobs/ci/grid?rows=all")).tests).toMatchObject([{ name: "boots", cells: "p2" }]);
});

import { beforeEach, expect, test } from "vitest";
import { getJson, setConfig } from "../support/api";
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

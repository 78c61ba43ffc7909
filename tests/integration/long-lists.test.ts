import { beforeAll, expect, test } from "vitest";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, storeRuns } from "../support/stored-runs";

const MAIN = { repo: "acme/widget", branch: "main" };
const WORDS = "red blue green brown black white grey pink teal plum gold".split(" ");
const VALVES = WORDS.flatMap((first) => WORDS.map((second) => `the ${first} and ${second} valve`));
const markdownOf = async (path) => (await callApi(`${path}?format=markdown`)).text();

/** After a pass, ten days on, 121 runs each fail with an error of its own. */
beforeAll(async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([
    runAt("ci", 0, { ...MAIN, tests: { boots: null } }),
    ...VALVES.map((valve, hour) => runAt("ci", 240 + hour, { ...MAIN, tests: { [valve]: `${valve} is stuck` } })),
    runAt("ci", 361, { ...MAIN, tests: { boots: null } }),
  ]);
});

test("a branch counts the open errors that it does not list", async () => {
  const { summary, errors, totals } = await getJson("/branches/main");
  expect(summary).toContain("121 errors are open.");
  expect([errors.length, totals.errors]).toEqual([100, 121]);
  expect(await markdownOf("/branches/main")).toContain("And 101 more.");
});

test("the week counts the new errors that it does not list", async () => {
  expect(await markdownOf("/digest")).toContain("And 111 more new errors.");
  expect((await getJson("/digest")).totals).toEqual({ newErrors: 121 });
});

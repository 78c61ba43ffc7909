import { beforeEach, expect, test } from "vitest";
import { DAY, toIso } from "@/lib/base/time";
import { findJudgedInputs } from "@/lib/db/derived/judgements";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const [PASS, HIT] = [{ boots: null }, { boots: "the disk is full" }];
const onDay = (day, tests, rest = {}) => runAt("ci", 24 * day, { tests, ...rest });

// The error begins on day 5, so the runs up to day 35 bear on its onset.
beforeEach(async () => {
  await freshDatabase();
  setConfig({ sources: [] });
  await storeRuns(Array.from({ length: 60 }, (_, day) => onDay(day, day > 0 && day % 5 === 0 ? HIT : PASS)));
});

test.each([
  { name: "a new pass", run: onDay(60, PASS), isJudged: false, lastClean: "96" },
  { name: "a new run with another error", run: onDay(60, { boots: "no quota" }), isJudged: false, lastClean: "96" },
  { name: "a new hit", run: onDay(60, HIT), isJudged: true, lastClean: "96" },
  { name: "a pass that is stored late", run: onDay(4.5, PASS), isJudged: true, lastClean: "108" },
  { name: "a hit that is stored late", run: onDay(2.5, HIT), isJudged: true, lastClean: "48" },
  {
    name: "a run that is read again without its test",
    run: onDay(4, { other: null }),
    isJudged: true,
    lastClean: "72",
  },
])("an old onset after $name", async ({ run, isJudged, lastClean }) => {
  const [{ id }] = (await getJson("/errors")).items;
  const before = (await findJudgedInputs("onset")).get(id);
  expect((await getJson(`/errors/${id}`)).onset.lastClean.buildId).toBe("96");

  await storeRuns([run]);
  expect((await findJudgedInputs("onset")).get(id) !== before).toBe(isJudged);
  const { onset } = await getJson(`/errors/${id}`);
  expect(onset.lastClean.buildId).toBe(lastClean);
  // No answer is stored for the past.
  expect(onset).toEqual((await getJson(`/errors/${id}?asOf=${toIso(START + 70 * DAY)}`)).onset);
});

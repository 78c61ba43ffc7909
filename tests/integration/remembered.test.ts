import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { beforeEach, expect, test } from "vitest";
import { findJudgement } from "@/lib/answers/stored";
import { asOneAnswer, oncePerAnswer } from "@/lib/base/one-answer";
import { DAY, HOUR } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { getBoard } from "@/lib/reports/board/board";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { hourly, runAt, setConfig, START, storeRuns } from "../support/stored-runs";

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

const failingAt = async (now) => (await getBoard({ ...currentContext(), now })).failing;

test("the board follows the clock, though no run is stored", async () => {
  await storeRuns(hourly("ci", 5, (hour) => (hour < 3 ? {} : { result: null })));
  const bothLost = START + 4 * HOUR + DAY;
  expect(await failingAt(START + 5 * HOUR)).toEqual([]);
  expect(await failingAt(bothLost - 1)).toEqual([]);
  expect(await failingAt(bothLost)).toMatchObject([{ job: "ci", kind: "no-result", streak: 2 }]);
  expect(await failingAt(bothLost - 1)).toEqual([]);
});

test("the board follows an edit of the config, though no run is stored", async () => {
  await storeRuns([runAt("ci", 0, { failureText: "no quota" })]);
  expect(await failingAt(START + HOUR)).toMatchObject([{ blocking: false }]);
  setConfig({ groups: [{ name: "gate", jobs: ["ci"], blocking: true }] });
  expect(await failingAt(START + HOUR)).toMatchObject([{ blocking: true }]);
});

test("a job's label is counted against the runs of the test, and not those of another that has a label", async () => {
  setConfig({ variants: [{ job: "ci-(?<os>\\w+)" }, { test: "from (?<from>\\w+)" }] });
  const boots = (hour) => (hour < 4 ? { boots: hour === 0 ? "no quota" : null } : {});
  await storeRuns(hourly("ci-linux", 10, (hour) => ({ tests: { "upgrades from old": null, ...boots(hour) } })));
  const [{ id }] = (await getJson("/tests")).items;
  expect((await getJson(`/tests/${id}`)).variants).toEqual([{ label: "os", value: "linux", hit: 1, runs: 4 }]);
});

test("neither a remembered judgement nor a timer keeps alive what its request had read", async () => {
  const read = oncePerAnswer(async () => ({ runs: [] }));
  const asked = { subject: "change", inputs: "runs", judge: () => ({ answer: "gone" }) };
  const { seen, timer } = await asOneAnswer(async () => {
    await findJudgement("verdict", asked);
    return { seen: new WeakRef(await read()), timer: setTimeout(() => {}, HOUR) };
  });
  await nextTurn();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  expect(seen.deref()).toBeUndefined();
  clearTimeout(timer);
  expect(await findJudgement("verdict", { ...asked, judge: () => null })).toEqual({ answer: "gone" });
});

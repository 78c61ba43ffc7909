import { describe, expect, test } from "vitest";

import { runChecks } from "@/lib/reports/comparison/checks";
import { day, placeWithin, run, series } from "../support/placed-runs";

const MERGED = { at: day(0), repo: "acme/widget", pull: 7, branch: "main" };
const OPEN = { ...MERGED, at: null };

/** Each run's side if it is within its limits, and else the reason why not. */
const places = (runs, split) =>
  placeWithin(runs, split).runs.map(({ side, included, reason }) => (included ? side : reason));
const tally = (runs, split) =>
  places(runs, split).reduce((sums, key) => ({ ...sums, [key]: (sums[key] ?? 0) + 1 }), {});

describe("a run's side", () => {
  test.each([
    ["goes by its start, not its finish", [run(-0.05), run(0), run(1)], MERGED, ["before", "after", "after"]],
    ["is after on the change's own PR", [run(-2, { pull: 7 }), run(-1, { pull: 8 })], MERGED, ["after", "before"]],
    [
      "is after in a batch that holds the PR",
      [run(-2, { batch: [6, 7] }), run(-1, { batch: [6, 8] })],
      MERGED,
      ["after", "before"],
    ],
    [
      "is not after for the same number in another repo",
      [run(-2), run(-1, { pull: 7, repo: "acme/other" })],
      MERGED,
      ["before", "before"],
    ],
    ["ignores the case of the repo", [run(-1, { pull: 7, repo: "Acme/Widget" })], MERGED, ["after"]],
    [
      "is before for all others while the PR is open",
      [run(-1), run(0, { pull: 7 }), run(5, { pull: 8 })],
      OPEN,
      ["before", "after", "before"],
    ],
    [
      "is none on another branch",
      [run(-1), run(1, { branch: "release-1" }), run(2, { branch: null })],
      MERGED,
      ["before", "other-branch", "after"],
    ],
    [
      "keeps to one branch when none is named",
      [run(-2), run(-1, { branch: "release-1" }), run(1)],
      { at: day(0) },
      ["before", "other-branch", "after"],
    ],
  ])("%s", (_, runs, split, expected) => expect(places(runs, split)).toEqual(expected));

  test("comes with its reason", () => {
    const runs = [run(-3), run(-2, { pull: 7 }), run(1), run(2, { outcome: "aborted" })];
    const reasons = (split) => placeWithin(runs, split).runs.map(({ reason }) => reason);
    expect(reasons(MERGED)).toEqual(["started-before", "own-pull", "started-after", "no-result"]);
    expect(reasons(OPEN)).toEqual(["not-merged", "own-pull", "not-merged", "no-result"]);
  });
});

describe("a side's limits", () => {
  const FAR = [run(-90.01), run(-90), run(-0.001), run(0), run(90), run(90.01)];
  const NEAR = [run(-20), run(-5), ...series(1, "PPP"), run(20)];
  const others = (fields) => ({
    ...MERGED,
    otherChanges: [-10, 10].map((days) => ({ id: `day-${days}`, at: day(days), ...fields })),
  });
  const AFTER = ["after", "after", "after"];

  test.each([
    [
      "are 90 days from its own nearest run",
      [run(-291), run(-290), run(-200)],
      MERGED,
      ["too-far", "before", "before"],
    ],
    [
      "are the same after, with nothing to compare",
      [run(200), run(290), run(291)],
      MERGED,
      ["after", "after", "too-far"],
    ],
    ["reach further after, while the verdict is open", FAR, MERGED, ["too-far", "before", "before", ...AFTER]],
    [
      "end after 90 days, once it is decided",
      [...series(-9, "F".repeat(9)), ...series(0, "PPPP", {}, 31)],
      MERGED,
      [...Array(9).fill("before"), ...AFTER, "too-far"],
    ],
    [
      "leave out a declared outage",
      [run(-2), run(-1), run(1)],
      { ...MERGED, outages: [{ from: day(-1), to: day(0) }] },
      ["before", "outage", "after"],
    ],
    [
      "stop at a later change, and pass an earlier one",
      NEAR,
      others({}),
      ["before", "before", ...AFTER, "other-change"],
    ],
    [
      "pass a later change that is judged with this one",
      NEAR.toSpliced(2, 1),
      others({}),
      ["before", "before", ...AFTER],
    ],
    [
      "stop at a revert, however soon",
      [run(-1), run(1), run(2)],
      { ...MERGED, revert: { id: "revert", at: day(1.5) } },
      ["before", "after", "other-change"],
    ],
    ["pass a change on another branch", NEAR, others({ branch: "release-1" }), ["before", "before", ...AFTER, "after"]],
    ["give way to from", FAR, { ...MERGED, from: day(-100) }, ["before", "before", "before", ...AFTER]],
    ["give way to to", NEAR, { ...others({}), to: day(30) }, ["before", "before", ...AFTER, "after"]],
    [
      "include from and to themselves",
      NEAR,
      { ...MERGED, from: day(-5), to: day(3) },
      ["out-of-range", "before", ...AFTER, "out-of-range"],
    ],
  ])("%s", (_, runs, split, expected) => expect(places(runs, split)).toEqual(expected));
});

describe("a shift", () => {
  const OUTAGE_THEN_CALM = series(-40, "F".repeat(20) + "P".repeat(30));
  const RELAPSE = series(-20, "F".repeat(20) + "P".repeat(20) + "F".repeat(15));

  test.each([
    ["keeps an old outage out of before", OUTAGE_THEN_CALM, MERGED, { shift: 20, before: 20, after: 10 }],
    ["keeps a relapse out of after", RELAPSE, MERGED, { before: 20, after: 20, shift: 15 }],
    ["is not found across the change itself", series(-20, "F".repeat(20) + "PP"), MERGED, { before: 20, after: 2 }],
    ["is not found in steady flakiness", series(-30, "PPF".repeat(20)), MERGED, { before: 30, after: 30 }],
    ["is not made of aborted runs", series(-40, "A".repeat(20) + "P".repeat(20)), MERGED, { before: 40 }],
    ["gives way to from", OUTAGE_THEN_CALM, { ...MERGED, from: day(-40) }, { before: 40, after: 10 }],
    ["gives way to to", RELAPSE, { ...MERGED, to: day(40) }, { before: 20, after: 35 }],
    [
      "after stands when only from is given",
      RELAPSE,
      { ...MERGED, from: day(-40) },
      { before: 20, after: 20, shift: 15 },
    ],
  ])("%s", (_, runs, split, expected) => expect(tally(runs, split)).toEqual(expected));

  test("can be ignored", () => {
    const { before, after } = runChecks(placeWithin(OUTAGE_THEN_CALM, MERGED), "improved").find(
      ({ check }) => check === "ignoring-shifts",
    );
    expect([before.passed + before.failed, after.passed + after.failed]).toEqual([40, 10]);
  });
});

describe("asOf", () => {
  test("keeps runs that had finished, or started if no finish is known", () => {
    const runs = [run(0.8), run(0.94), run(0.95, { finishedAt: null }), run(2)];
    expect(placeWithin(runs, { ...MERGED, asOf: day(1) }).runs.map(({ run }) => run)).toEqual([runs[0], runs[2]]);
  });

  test("shows what was seen then, although the PR has merged since", () => {
    const then = [run(-95), run(-12), run(-10, { pull: 7 })];
    expect(places([...then, run(3)], { ...MERGED, asOf: day(-5) })).toEqual(["before", "before", "after"]);
  });
});

test("a job's runs on PRs are never pooled with its runs on the branch", () => {
  const onPull = (days, pull) => run(days, { type: "presubmit", pull });
  const runs = [...series(-5, "PPP", { type: "postsubmit" }), onPull(-2, 8), onPull(-1, 7)];
  expect(places(runs, OPEN)).toEqual(["other-branch", "other-branch", "other-branch", "before", "after"]);
  expect(places(runs, MERGED)).toEqual(["before", "before", "before", "other-branch", "after"]);
});

test("a Prow periodic is one series, whatever it clones, and another system's schedule is not", () => {
  const moved = (origin) =>
    [run(-1), run(1, { branch: "release-1" }), run(2, { repo: "acme/tools", branch: "master" })].map((one) => ({
      ...one,
      type: "periodic",
      origin,
    }));
  expect(places(moved("bucket"), MERGED)).toEqual(["before", "after", "after"]);
  expect(places(moved("upload"), MERGED)).toEqual(["before", "other-branch", "other-branch"]);
});

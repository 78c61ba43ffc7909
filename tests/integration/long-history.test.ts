import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { inventRun } from "@/bench/invented-runs";
import { DAY, HOUR, toIso } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { findJobs } from "@/lib/db/jobs";
import { findRuns } from "@/lib/db/runs";
import { countOutcomes } from "@/lib/domain/run/run";
import { runsOn } from "@/lib/judge/verdict/placement";
import { getHome } from "@/lib/reports/board/home";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { placeWithin } from "../support/placed-runs";
import { runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const RUNS = 3200;
const PER_DAY = 8;
const timeOf = (run) => START - 400 * DAY + (run * DAY) / PER_DAY;
const MERGED = 3100;
const repo = "acme/widgets";

/** Every fourth run of main fails until the merge, at first with an error of its own. */
const onMain = Array.from({ length: RUNS }, (_, run) =>
  runAt("busy", run, {
    ...{ at: timeOf(run), repo, branch: "main", type: "postsubmit" },
    failureText: run % 4 === 0 && run < MERGED ? (run < 40 ? "the disk is full" : "no quota") : null,
  }),
);
/** The release branch failed six times long ago, and has passed twice since the merge. */
const onRelease = [10, 20, 30, 40, 50, 60, MERGED + 1, MERGED + 2].map((run) =>
  runAt("busy", run, {
    ...{ buildId: `r${run}`, at: timeOf(run) + HOUR, repo, branch: "release", type: "postsubmit" },
    failureText: run < MERGED ? "no quota" : null,
  }),
);
const onQuiet = { ...onRelease[0], buildId: "q", branch: "quiet" };
const change = (id, more) => ({ id, repo, branch: "main", jobs: ["busy"], mergedAt: toIso(timeOf(MERGED)), ...more });

beforeAll(async () => {
  await freshDatabase();
  setConfig({
    changes: [
      change("fix"),
      change("pick", { branch: "release" }),
      change("old", { error: "the disk is full" }),
      change("quiet", { branch: "quiet" }),
    ],
  });
  await storeRuns([...onMain, ...onRelease, onQuiet]);
});

test("a busy job's side before holds its 90 days, and the years before them are not read", async () => {
  const [{ before, after }] = (await getJson("/changes/fix")).comparisons;
  expect(before).toMatchObject({ passed: 541, failed: 180 });
  expect(after).toMatchObject({ passed: RUNS - MERGED, failed: 0 });
  const leftOut = (await getJson("/changes/fix/runs?side=left-out&limit=1000")).items;
  expect(leftOut.length).toBeGreaterThan(1000 - 721);
  expect(leftOut.length).toBeLessThan(1000 - 721 + 2 * PER_DAY);
});

test("a branch that last ran long ago still has its side before", async () => {
  const [{ before, after, gap }] = (await getJson("/changes/pick")).comparisons;
  expect(before).toMatchObject({ passed: 0, failed: 6 });
  expect(after).toMatchObject({ passed: 2, failed: 0 });
  expect(gap.from).toBe(toIso(timeOf(60) + HOUR));
});

test("a branch that has not run since long before its change is not taken for another branch", async () => {
  const [quiet] = (await getJson("/changes/quiet")).comparisons;
  expect(quiet).toMatchObject({ obstacle: null, verdict: "no-data", before: { passed: 0, failed: 1 } });
});

test("an error that is only in runs that were not read is not said to be in no stored run", async () => {
  const [{ now }] = (await getJson("/changes/old")).comparisons;
  expect(now.summary).toMatch(/The error is in none of the \d+ latest runs that could have had it\.$/);
});

test("any split gives the sides that the job's whole past gives", async () => {
  setConfig({});
  const all = (await findRuns({ now: START }, (await findJobs())[0].id)).map((run) => inventRun(run.at, run));
  const moment = fc.integer({ min: -100, max: RUNS + 1000 }).map(timeOf);
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const splits = fc.record({ at: moment, back: optional(fc.integer({ min: 1, max: 400 })), asOf: optional(moment) });
  await fc.assert(
    fc.asyncProperty(splits, fc.constantFrom("main", "release"), async ({ at, back, asOf }, branch) => {
      const from = back && at - back * DAY;
      const times = Object.entries({ at, from, asOf }).flatMap(([key, time]) => (time ? `${key}=${toIso(time)}` : []));
      const answer = await getJson(`/compare?job=busy&branch=${branch}&${times.join("&")}`);
      const { runs } = placeWithin(all, { at, from, asOf, branch, onlyBranch: true });
      for (const side of ["before", "after"]) {
        const { passed, failed } = countOutcomes(runsOn(side, runs));
        expect(answer[side]).toMatchObject({ passed, failed });
      }
    }),
    { seed: 18, numRuns: 40 },
  );
});

test("the board's remembered errors and verdicts follow a new run", async () => {
  setConfig({ changes: [change("fix")] });
  const look = async () => {
    const { failing, errors, changes } = await getHome(currentContext(), { limit: 10 });
    return { failing: failing.length, runs: errors[0].runs, after: changes[0].overall.after };
  };
  const before = await look();
  expect(before).toMatchObject({ failing: 0, after: { hits: 0, runs: RUNS - MERGED } });
  expect(await look()).toEqual(before);
  await storeRuns([{ ...onMain[MERGED - 4], buildId: "new", at: timeOf(RUNS - 1) + 1 }]);
  expect(await look()).toEqual({
    failing: 1,
    runs: before.runs + 1,
    after: { hits: 1, runs: RUNS - MERGED + 1, unreached: 0 },
  });
});

test("a job that runs on both PRs and its branch is judged on the kind that has more runs near the change", async () => {
  const runs = Array.from({ length: RUNS }, (_, run) =>
    runAt("mixed", run, { at: timeOf(run), ...(run >= 2000 && run % 4 > 0 && { pull: run, failureText: "no quota" }) }),
  );
  await storeRuns(runs, { tidy: false });
  const { before } = await getJson(`/compare?job=mixed&at=${toIso(timeOf(MERGED))}`);
  expect(before).toMatchObject({ passed: 0, failed: 541 });
});

import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { inventRun, withTest } from "@/bench/invented-runs";
import { DAY, HOUR } from "@/lib/base/time";
import { searchedSeriesOf } from "@/lib/judge/outage/events";
import { judgeOutages } from "@/lib/judge/outage/judge-outages";
import { seededRandom } from "../support/random";
import { DATA, noData } from "../support/shared-data";

const outagesIn = (all) => judgeOutages(all.map((series) => searchedSeriesOf(series, 0)));

const MONTH = 30 * DAY;
const OUTAGE = { from: 15 * DAY, to: 15 * DAY + 6 * HOUR };
const isInOutage = (at) => at >= OUTAGE.from && at <= OUTAGE.to;

/** `errorAt` gives the error of the run that starts at a time, or nothing for a pass. */
function seriesOf(job, starts, errorAt, { repo = "org/a", pullAt = undefined } = {}) {
  const runs = starts.map((at, runId) => {
    const error = errorAt(at, runId);
    return inventRun(at, { id: runId, pull: pullAt?.(at) ?? null, ...withTest(error || null) });
  });
  return { job, repo, branch: "main", labels: {}, isOfPulls: Boolean(pullAt), runs };
}

/** A month of jobs that each fail at a rate of their own, up to 30%, with one of 8 errors. */
function project(seed, { jobs, every, planted = () => null, optionsOf = () => ({}) }) {
  const random = seededRandom(seed);
  return Array.from({ length: jobs }, (_, job) => {
    const [rate, offset] = [0.3 * random(), every * random()];
    const starts = Array.from({ length: Math.floor(MONTH / every) }, (_, run) => offset + run * every);
    const ordinary = () => random() < rate && `flake ${Math.floor(8 * random())}`;
    return seriesOf(`job-${job}`, starts, (at) => planted(job, at) ?? ordinary(), optionsOf(job));
  });
}

const shareOf = (months, holds) =>
  Array.from({ length: months }, (_, seed) => holds(seed)).filter(Boolean).length / months;

describe("coincidences", () => {
  test.each([
    { jobs: 10, every: 2 * DAY, months: 300 },
    { jobs: 40, every: DAY, months: 100 },
    { jobs: 30, every: 3 * HOUR, months: 40 },
  ])("among $jobs independent jobs, at most one month in ten has a false outage", ({ months, ...shape }) => {
    expect(shareOf(months, (seed) => outagesIn(project(seed, shape)).length > 0)).toBeLessThanOrEqual(0.1);
  });

  test.skipIf(noData)("nor do real jobs, once each is moved in time so that they share nothing", () => {
    const histories = readFileSync(path.join(DATA, "histories.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const hasOutage = (seed) => {
      const random = seededRandom(seed);
      const all = histories.map(({ job, starts, passed }) => {
        const shift = random() * MONTH;
        const runs = starts
          .map((start, index) => ({ at: (start - starts[0]) * 1000, hasFailed: Number(passed[index]) === 0 }))
          .filter(({ at }) => at < MONTH)
          .map((run) => ({ ...run, at: (run.at + shift) % MONTH }))
          .sort((a, b) => a.at - b.at);
        return seriesOf(
          job,
          runs.map(({ at }) => at),
          (_, index) => runs[index].hasFailed && "failed",
        );
      });
      return outagesIn(all).length > 0;
    };
    expect(shareOf(30, hasOutage)).toBeLessThanOrEqual(0.1);
  });
});

describe("a burst", () => {
  const hourly = { jobs: 12, every: HOUR };
  const quota = (_job, at) => (isInOutage(at) ? "quota" : null);

  test("that fails every job for six hours is one outage, to within two runs", () => {
    const isFound = (seed) => {
      const found = outagesIn(project(seed, { ...hourly, planted: quota })).filter(
        ({ from, to }) => from < OUTAGE.to && to > OUTAGE.from,
      );
      return (
        found.length === 1 &&
        Math.abs(found[0].from - OUTAGE.from) < 2 * HOUR &&
        Math.abs(found[0].to - OUTAGE.to) < 2 * HOUR
      );
    };
    expect(shareOf(20, isFound)).toBeGreaterThanOrEqual(0.9);
  });

  test("in one repo is found among the passes of nine others", () => {
    const planted = (job, at) => (job < 8 ? quota(job, at) : null);
    const all = project(1, {
      jobs: 80,
      every: 4 * HOUR,
      planted,
      optionsOf: (job) => ({ repo: `org/${job >> 3}` }),
    });
    const [outage, ...others] = outagesIn(all);
    const hit = outage.failures.filter(({ errorIds }) => errorIds[0] === "quota").map(({ job }) => job);
    expect([new Set(hit).size, others.length]).toEqual([8, 0]);
  });

  test("of one error in three jobs is found while the others pass, once it is over", () => {
    const gallery = (job, at) => (job < 3 && at > 15 * DAY && at < 18 * DAY ? "image missing" : null);
    const all = project(2, { jobs: 12, every: 12 * HOUR, planted: gallery });
    const daysOf = (some) => outagesIn(some).map(({ from, to }) => [Math.floor(from / DAY), Math.floor(to / DAY)]);
    expect(daysOf(all)).toEqual([[15, 17]]);
    expect(daysOf(all.map((series) => ({ ...series, runs: series.runs.filter(({ at }) => at < 17 * DAY) })))).toEqual(
      [],
    );
  });

  test.each([
    {
      name: "one PR fails every job",
      planted: quota,
      optionsOf: () => ({ pullAt: (at) => (isInOutage(at) ? 1 : at) }),
    },
    { name: "only two jobs fail", planted: (job, at) => (job < 2 ? quota(job, at) : false) },
    { name: "the jobs stay broken", planted: (_job, at) => (at > OUTAGE.from ? "does not compile" : null) },
  ])("is no outage if $name", ({ planted, optionsOf }) => {
    expect(outagesIn(project(1, { ...hourly, planted, optionsOf })).map(({ from }) => from / DAY)).toEqual([]);
  });
});

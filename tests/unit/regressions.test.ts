import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { judgeRegressions, tallyTests } from "@/lib/judge/regression/judge-regressions";
import { jobShortenerOf } from "@/lib/render/words/job-names";
import { seededRandom } from "../support/random";
import { DATA, noData } from "../support/shared-data";

const regressionsIn = (all, end) => judgeRegressions(all.flatMap((series) => tallyTests(series, end)));

describe.skipIf(noData)("three weeks of OpenShift 4.7", () => {
  let series, end;

  beforeAll(() => {
    const jobs = JSON.parse(gunzipSync(readFileSync(path.join(DATA, "release/openshift-4.7.json.gz"))).toString());
    let id = 0;
    series = jobs.map(({ job, starts, marks, tests }) => {
      const marksOf = new Map(tests.map((one) => [one.name, one.marks]));
      const failing = tests.filter((one) => one.marks.includes("x"));
      const runs = starts.map((start, place) => ({
        ...{
          id: ++id,
          at: start * 1000,
          pull: null,
          listing: "p",
          outcome: marks[place] === "." ? "passed" : "failed",
        },
        failures: failing.flatMap(({ name, marks }) => (marks[place] === "x" ? { testId: name, errorId: name } : [])),
        hasListed: (name) => marksOf.get(name)[place] !== " ",
      }));
      return { job, runs };
    });
    end = Math.max(...series.map(({ runs }) => runs.at(-1).at));
  });

  test("five tests got worse, as two items", () => {
    const items = regressionsIn(series, end);
    expect(items.map(({ testIds }) => testIds)).toEqual([
      Array(2).fill(expect.stringContaining("hive ownership")),
      Array(3).fill(expect.stringContaining("azure-arcconformance")),
    ]);
    expect(items[1]).toMatchObject({ before: { failed: 0, passed: 38 }, recent: { failed: 11, passed: 19 } });
  });

  test("with each job's runs shuffled in time, under one does on average", () => {
    const random = seededRandom(1);
    const shuffle = ({ job, runs }) => {
      const order = runs.map((run) => [random(), run]).sort(([a], [b]) => a - b);
      return { job, runs: order.map(([, run], place) => ({ ...run, at: runs[place].at })) };
    };
    const found = Array.from({ length: 8 }, () => regressionsIn(series.map(shuffle), end));
    expect(found.flat().length).toBeLessThan(found.length);
  }, 60_000);

  test("its jobs' short names differ, and keep what tells them apart", () => {
    const names = series.map(({ job }) => job);
    const shorten = jobShortenerOf(names);
    expect(new Set(names.map(shorten)).size).toBe(names.length);
    expect(shorten("periodic-ci-openshift-release-master-ocp-4.7-e2e-metal-ipi")).toMatch(
      /^periodic-(e2e-)?metal-ipi$/,
    );
    expect(shorten("release-openshift-origin-installer-e2e-aws-serial-4.7")).toMatch(
      /^release-origin-(e2e-)?aws-serial(-4\.7)?$/,
    );
  });
});

test("no two of any names look alike", () => {
  const random = seededRandom(2);
  const words = ["periodic", "release", "continuous", "integration", "e2e", "aws"];
  const word = () => words[Math.floor(random() * words.length)];
  for (let round = 0; round < 300; round++) {
    const names = [
      ...new Set(Array.from({ length: 12 }, () => Array.from({ length: 1 + random() * 7 }, word).join("-"))),
    ];
    expect(new Set(names.map(jobShortenerOf(names))).size).toBe(names.length);
  }
});

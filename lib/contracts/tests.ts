import { z } from "zod";
import { OUTCOMES } from "@/lib/domain/run/run";
import { FLAKE_EVIDENCE, TEST_KINDS } from "@/lib/domain/failure/test-history";
import { count, name, pageQuery, rangeQuery, time, wholeNumber } from "./common";
import { scopeQuery } from "./errors";
import { costSchema, spreadSchema } from "./spread";

const MAX_GRID_RUNS = 500;

export const stoppedTestSchema = z
  .object({
    job: z.string(),
    id: z.string(),
    name: z.string(),
    since: time.meta({ description: "The start of the first run without it." }),
    wasFailing: z
      .boolean()
      .meta({ description: "It failed the last time that it ran; in a verdict, before the change." }),
  })
  .meta({ id: "StoppedTest", description: "A test that a job used to run, and now skips or lacks." });

export const testSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    classname: z.string(),
    kind: z.enum(TEST_KINDS).nullable().meta({ description: "Null if it never failed." }),
    evidence: z
      .enum(FLAKE_EVIDENCE)
      .nullable()
      .meta({ description: "Why it is flaky. same-head is weaker: the base differed." }),
    brokenSince: z.object({ job: z.string(), buildId: z.string(), at: time }).nullable(),
    passed: count,
    failed: count,
    flaky: count,
    collapsed: count.meta({
      description: "Of the failed, those in runs that collapsed, which are no sign of a flake.",
    }),
    jobRuns: count.meta({
      description: "Counted runs of the jobs that have it. Some tests are reported only when they fail.",
    }),
    firstSeen: time.nullable().meta({ description: "Its first failure." }),
    lastSeen: time.nullable(),
    jobs: z.array(z.string()).meta({ description: "Those in which it failed." }),
    ...costSchema.shape,
  })
  .meta({ id: "Test" });

export const testDetailSchema = z
  .object({
    ...testSchema.shape,
    ...spreadSchema.shape,
    stopped: z.array(stoppedTestSchema).meta({ description: "One for each job that no longer runs it." }),
    otherNames: z.array(z.string()),
    errors: z.array(z.object({ id: z.string(), title: z.string(), hit: count })),
  })
  .meta({ id: "TestDetail" });

export const gridSchema = z
  .object({
    runs: z.array(
      z.object({
        buildId: z.string(),
        at: time,
        outcome: z.enum(OUTCOMES),
        commit: z.string().nullable(),
        pull: z.int().nullable(),
      }),
    ),
    olderRuns: count.meta({ description: "Runs in the range that did not fit." }),
    passingTests: count.meta({ description: "Tests that never failed. They are listed only with rows=all." }),
    tests: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        cells: z.string().meta({
          description: "Oldest first, as a letter and a length: p passed, f failed, k flaky, n not run.",
          example: "p12f1p3",
        }),
      }),
    ),
  })
  .meta({ id: "Grid" });

export const testsQuery = z.object({ ...scopeQuery, kind: z.enum(TEST_KINDS).optional(), ...pageQuery });
export const gridQuery = z.object({
  job: name,
  ...rangeQuery,
  rows: z.enum(["failing", "all"]).default("failing"),
  runs: wholeNumber(1, MAX_GRID_RUNS).default(MAX_GRID_RUNS),
});

export type StoppedTestReport = z.infer<typeof stoppedTestSchema>;
export type TestReport = z.infer<typeof testSchema>;
export type TestDetail = z.infer<typeof testDetailSchema>;
export type Grid = z.infer<typeof gridSchema>;
export type TestsQuery = z.output<typeof testsQuery>;
export type GridQuery = z.output<typeof gridQuery>;

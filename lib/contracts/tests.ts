import { z } from "zod";
import { OUTCOMES } from "@/lib/domain/run/run";
import { FLAKE_EVIDENCE, TEST_KINDS } from "@/lib/domain/failure/test-history";
import { count, crossJobPageOf, name, pageQuery, rangeQuery, time, wholeNumber } from "./common";
import { outageRuns, scopeQuery } from "./errors";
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

const testSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    classname: z.string(),
    owner: z.string().nullable(),
    kind: z.enum(TEST_KINDS).nullable().meta({
      description: "Null if it never failed. broken-in-job: broken, but in no more than half of the jobs that run it.",
    }),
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

export const testsSchema = crossJobPageOf(testSchema).extend({
  synthetic: z.boolean(),
  owners: z
    .array(z.object({ owner: z.string(), tests: count, failures: count, failedRuns: count }))
    .meta({ description: "The sums of the failing tests that job, group, q and the dates leave. Costliest first." }),
});

export const testDetailSchema = z
  .object({
    ...testSchema.shape,
    ...spreadSchema.shape,
    stopped: z.array(stoppedTestSchema).meta({ description: "One for each job that no longer runs it." }),
    otherNames: z.array(z.string()),
    errors: z.array(z.object({ id: z.string(), title: z.string(), hit: count })),
    outageRuns,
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
        labels: z.record(z.string(), z.string()),
      }),
    ),
    legs: z.array(z.string()).meta({ description: "Those of a matrix, each as its labels: bootstrap=kubeadm." }),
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

export const testsQuery = z.object({
  ...scopeQuery,
  kind: z.enum(TEST_KINDS).optional(),
  q: name.optional().meta({ description: "Words of the name, in any order." }),
  owner: name.optional().meta({ description: "Such as sig-network." }),
  ...pageQuery,
});
export const gridQuery = z.object({
  job: name,
  ...rangeQuery,
  leg: name.optional().meta({ description: "One leg of a matrix, as legs names it." }),
  rows: z.enum(["failing", "all"]).default("failing"),
  runs: wholeNumber(1, MAX_GRID_RUNS).default(MAX_GRID_RUNS),
});

export type StoppedTestReport = z.infer<typeof stoppedTestSchema>;
export type TestReport = z.infer<typeof testSchema>;
export type Tests = z.infer<typeof testsSchema>;
export type TestDetail = z.infer<typeof testDetailSchema>;
export type Grid = z.infer<typeof gridSchema>;
export type TestsQuery = z.output<typeof testsQuery>;
export type GridQuery = z.output<typeof gridQuery>;

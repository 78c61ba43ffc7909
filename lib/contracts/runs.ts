import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { ROOT_SIGNS } from "@/lib/domain/run/likeliest-root";
import { FAILURE_KINDS, OUTCOMES, TEST_STATUSES } from "@/lib/domain/run/run";
import { asOfQuery, count, name, pageQuery, rangeQuery, time, wholeNumber } from "./common";

export const runSchema = z
  .object({
    job: z.string(),
    buildId: z.string().meta({ description: "A string, since Prow's IDs exceed 2^53." }),
    outcome: z.enum(OUTCOMES),
    failureKind: z.enum(FAILURE_KINDS).nullable(),
    at: time.meta({ description: "What orders runs: the start, else the time in the build ID, else the finish." }),
    startedAt: time.nullable(),
    finishedAt: time.nullable(),
    seconds: z.number().nullable(),
    repo: z.string().nullable(),
    branch: z.string().nullable(),
    pull: z.int().nullable(),
    batch: z.array(z.int()).meta({ description: "The PRs of a batch, which has no single pull." }),
    commit: z.string().nullable().meta({ description: "For a presubmit, its base." }),
    head: z.string().nullable(),
    url: z.string().nullable(),
    labels: z.record(z.string(), z.string()),
    synthetic: z.boolean(),
  })
  .meta({ id: "Run" });

export const runTestSchema = z.object({
  id: z.string(),
  name: z.string(),
  classname: z.string(),
  status: z.enum(TEST_STATUSES),
  seconds: z.number().nullable(),
  errorId: z.string().nullable(),
  message: z.string().nullable(),
  suite: z
    .string()
    .nullable()
    .meta({ description: "Its suite and host, where the test has several results in the run." }),
  source: z
    .string()
    .nullable()
    .meta({ description: "The file and line where it failed.", example: "test/e2e/aks.go:175" }),
  sourceUrl: z.string().nullable().meta({ description: "That line at the tested commit, if it is in the run's repo." }),
});

export const runErrorSchema = z.object({
  id: z.string(),
  title: z.string(),
  issue: z.string().nullable(),
  otherRuns: count,
  failed: count.meta({ description: "The tests that failed with it in this run." }),
  flaky: count,
  rootSign: z
    .enum(ROOT_SIGNS)
    .nullable()
    .meta({ description: "Why the first of several errors may have set off the rest." }),
});

export const runsQuery = z.object({
  job: name,
  outcome: z.enum(OUTCOMES).optional(),
  pull: wholeNumber(1, MAX_INT).optional(),
  ...rangeQuery,
  ...asOfQuery,
  ...pageQuery,
});
export const runQuery = z.object({ job: name, buildId: name, ...asOfQuery, cursor: pageQuery.cursor });

export type RunReport = z.infer<typeof runSchema>;
export type RunTest = z.infer<typeof runTestSchema>;
export type RunsQuery = z.output<typeof runsQuery>;
